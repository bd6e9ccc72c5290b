/** Show only the options that the chosen data set format takes. */
const form = /** @type {HTMLFormElement} */ (document.querySelector("#dataset"));
const format = /** @type {HTMLSelectElement} */ (form.querySelector("select[name=format]"));

function showOptions() {
  const taken = format.selectedOptions[0].dataset.options?.split(" ") ?? [];
  for (const input of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("label input"))) {
    input.disabled = !taken.includes(input.name);
    /** @type {HTMLElement} */ (input.closest("label")).hidden = input.disabled;
  }
}

format.addEventListener("change", showOptions);
// Going back to the page restores the choice without a change event.
addEventListener("pageshow", showOptions);
showOptions();
