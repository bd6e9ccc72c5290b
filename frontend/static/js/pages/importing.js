/** An import's preview. Every button first sends the corrections that the page shows, so none is dropped. */
import { api } from "../lib/api.js";
import { element } from "../lib/dom.js";
import { valuesOf } from "../lib/forms.js";

const NO_COLUMN = "\u2205";

/**
 * A form's fields as import options. A field called "columns:text" goes into the mapping `columns`.
 * An empty text is sent too, since it may undo an option of the whole import.
 * @param {HTMLFormElement} form
 */
export function optionsOf(form) {
  /** @type {Record<string, any>} */
  const options = {};
  for (const [name, value] of Object.entries(valuesOf(form))) {
    const [, mapping, key] = name.match(/^(\w+):(.*)$/s) ?? [];
    if (mapping) {
      options[mapping] ??= {};
      if (value) options[mapping][key] = value === NO_COLUMN ? "" : value;
    } else if (name === "no_header") options.header = !value;
    else if (name === "people")
      options.people = Object.fromEntries(value.split(",").filter(Boolean).map(parseRenaming));
    else options[name] = value;
  }
  return options;
}

/** @param {string} text */
function parseRenaming(text) {
  const [theirs, ours = ""] = text.split("=").map((part) => part.trim());
  if (!theirs || !ours) throw new Error("Rename annotators as theirs=ours, with commas between them.");
  return [theirs, ours];
}

/** @param {HTMLFormElement} form */
function isEdited(form) {
  const original = /** @type {HTMLFormElement} */ (form.cloneNode(true));
  original.reset();
  return JSON.stringify(valuesOf(form)) !== JSON.stringify(valuesOf(original));
}

/** @param {HTMLFormElement} form */
async function sendCorrection(form) {
  const { alike, ...options } = optionsOf(form);
  const header = /** @type {HTMLInputElement | null} */ (form.querySelector("[name=no_header]"));
  // With the header switched on or off, the columns have other names.
  if (header && header.checked !== header.defaultChecked) options.columns = {};
  const kept = JSON.parse(form.dataset.kept ?? "{}");
  await api("PATCH", form.dataset.correct ?? "", { options: { ...kept, ...options }, alike });
}

/** @param {HTMLFormElement} form @param {unknown} error */
function showError(form, error) {
  const notice = element(
    "p",
    { class: "notice error", role: "alert", "data-outcome": "" },
    /** @type {Error} */ (error).message,
  );
  form.append(notice);
  form.closest("details")?.setAttribute("open", "");
  notice.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLFormElement} form */
function appliesToOthers(form) {
  return Number(Boolean(valuesOf(form).alike));
}

let isBusy = false;
// Back may restore the page as it was before its files were imported.
addEventListener("pageshow", (event) => event.persisted && isBusy && location.reload());

/** Send the corrections, leave out the file that `pressed` names if any, and start its job. @param {HTMLFormElement} pressed */
async function act(pressed) {
  const { drop, start = "", next } = pressed.dataset;
  const corrections = [.../** @type {NodeListOf<HTMLFormElement>} */ (document.querySelectorAll("form[data-correct]"))]
    .filter((form) => form.dataset.correct !== drop && (form === pressed || isEdited(form)))
    .sort((a, b) => appliesToOthers(a) - appliesToOthers(b));
  if (isBusy || !corrections.every((form) => form.reportValidity())) return;
  isBusy = true;
  document.querySelector("[data-outcome]")?.remove();
  let current = pressed;
  try {
    for (current of corrections) await sendCorrection(current);
    current = pressed;
    if (drop) await api("DELETE", drop);
    if (start) await api("POST", start);
    if (next) location.assign(next);
    else location.reload();
  } catch (error) {
    showError(current, error);
    isBusy = false;
  }
}

for (const form of /** @type {NodeListOf<HTMLFormElement>} */ (document.querySelectorAll("form[data-start]"))) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act(form);
  });
}
