/** The guidelines' editor: add and remove worked examples, and hand them to the form as JSON. */
import { find } from "../lib/dom.js";

const form = find("#editor");
const list = find("#examples");
const add = find("#add-example");

add.addEventListener("click", () => {
  list.append(/** @type {HTMLTemplateElement} */ (find("#blank-example")).content.cloneNode(true));
  find("[data-example]:last-of-type textarea", list).focus();
});

list.addEventListener("click", (event) => {
  const example = /** @type {Element} */ (event.target).closest("[data-remove]")?.closest("[data-example]");
  if (!example) return;
  example.remove();
  add.focus();
});

// This runs before the document's own listener, which sends the form.
form.addEventListener("submit", () => {
  const examples = [...list.querySelectorAll("[data-example]")].map((example) => {
    const fields = /** @type {HTMLInputElement[]} */ ([...example.querySelectorAll("[data-key]")]);
    return Object.fromEntries(fields.map((field) => [field.dataset.key, field.value]));
  });
  /** @type {HTMLInputElement} */ (find("[name=examples]", form)).value = JSON.stringify(examples);
});
