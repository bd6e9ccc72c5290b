/** The forms of the Methods tab: one source of gold at a time, and only the options that apply. */
import { find } from "../lib/dom.js";

const form = /** @type {HTMLFormElement} */ (find("main form"));
const campaign = /** @type {HTMLSelectElement} */ (find("[name=campaign]", form));
const file = /** @type {HTMLInputElement} */ (find("[name=gold]", form));

/** A field with data-when="method svsm vsm" applies while the field "method" has one of those values. */
function showWhatApplies() {
  const values = new FormData(form);
  for (const field of form.querySelectorAll("[data-when]")) {
    const [name = "", ...wanted] = (field.getAttribute("data-when") ?? "").split(" ");
    const applies = wanted.includes(String(values.get(name)));
    field.toggleAttribute("hidden", !applies);
    find("input, select", field).toggleAttribute("disabled", !applies);
  }
}

file.addEventListener("change", () => file.value && (campaign.value = ""));
campaign.addEventListener("change", () => campaign.value && (file.value = ""));
form.addEventListener("change", showWhatApplies);
showWhatApplies();
