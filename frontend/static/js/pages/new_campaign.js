/** Show the fields of a team's own scale only when it is chosen. */
const scheme = /** @type {HTMLSelectElement | null} */ (document.querySelector("[name=scheme]"));
const own = /** @type {HTMLFieldSetElement} */ (document.querySelector("#own-scale"));

scheme?.addEventListener("change", () => {
  own.hidden = own.disabled = !("own" in scheme.selectedOptions[0].dataset);
});

export {};
