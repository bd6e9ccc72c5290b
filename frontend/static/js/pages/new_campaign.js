/** Show and send the fields of a team's own labels exactly when they are chosen, with a row for each label. */
import { element } from "../lib/dom.js";

const scheme = /** @type {HTMLSelectElement | null} */ (document.querySelector("[name=scheme]"));
const ownSets = /** @type {NodeListOf<HTMLFieldSetElement>} */ (document.querySelectorAll("fieldset[data-own]"));

/** @param {string} name @param {boolean} asksIfAligned */
function labelRow(name, asksIfAligned) {
  const description = element("input", { name: "descriptions", "data-key": name, maxlength: "500", dir: "auto" });
  const title = element("span", {}, "What “", element("bdi", {}, name), "” means");
  const tick = element("input", { type: "checkbox", name: "aligned", value: name, "data-list": "" });
  const aligned = asksIfAligned ? element("label", { class: "choice" }, tick, "Counts as aligned") : "";
  const field = element("label", { class: "field wide" }, title, description);
  return element("div", { class: "fields", "data-label": name }, field, aligned);
}

/** What has been typed for a label stays while others are added. @param {HTMLFieldSetElement} set */
function showLabelRows(set) {
  const [typed, list] = [set.querySelector("input")?.value ?? "", set.querySelector("[data-rows]")];
  const names = new Set(typed.split(",").map((name) => name.trim()).filter(Boolean));
  const rows = new Map([...list?.children ?? []].map((row) => [row.getAttribute("data-label"), row]));
  list?.replaceChildren(...[...names].map((name) => rows.get(name) ?? labelRow(name, set.dataset.own === "labels")));
}

function showOwnLabels() {
  for (const set of ownSets) {
    set.hidden = set.disabled = scheme?.selectedOptions[0].dataset.own !== set.dataset.own;
    showLabelRows(set);
  }
}

scheme?.addEventListener("change", showOwnLabels);
for (const set of ownSets) set.querySelector("input")?.addEventListener("input", () => showLabelRows(set));
// After Back, the browser puts the earlier choice back without a "change" event.
addEventListener("pageshow", showOwnLabels);
