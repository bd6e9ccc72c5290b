/** An import's preview: send a correction, then have the files read again. */
import { api } from "../lib/api.js";
import { element } from "../lib/dom.js";
import { valuesOf } from "../lib/forms.js";

const NO_COLUMN = "\u2205";

/**
 * A form's filled fields as import options. A field called "columns:text" goes into the mapping `columns`.
 * @param {HTMLFormElement} form
 */
export function optionsOf(form) {
  /** @type {Record<string, any>} */
  const options = {};
  for (const [name, value] of Object.entries(valuesOf(form))) {
    if (!value || value.length === 0) continue;
    const [, mapping, key] = name.match(/^(\w+):(.*)$/s) ?? [];
    if (mapping) options[mapping] = { ...options[mapping], [key]: value === NO_COLUMN ? "" : value };
    else if (name === "no_header") options.header = false;
    else if (name === "people") options.people = Object.fromEntries(value.split(",").map(parseRenaming));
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

for (const form of /** @type {NodeListOf<HTMLFormElement>} */ (document.querySelectorAll("form[data-correct]"))) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    form.querySelector(".notice")?.remove();
    try {
      const { alike, ...options } = optionsOf(form);
      const header = /** @type {HTMLInputElement | null} */ (form.querySelector("[name=no_header]"));
      // With the header switched on or off, the columns have other names.
      if (header && header.checked !== header.defaultChecked) delete options.columns;
      await api("PATCH", form.dataset.correct ?? "", { options, alike });
      await api("POST", form.dataset.preview ?? "");
      location.reload();
    } catch (error) {
      form.append(element("p", { class: "notice error", role: "alert" }, /** @type {Error} */ (error).message));
    }
  });
}
