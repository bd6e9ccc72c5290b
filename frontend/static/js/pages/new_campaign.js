/** Show and send the fields of a team's own scale exactly when it is chosen. */
const scheme = /** @type {HTMLSelectElement | null} */ (document.querySelector("[name=scheme]"));
const own = /** @type {HTMLFieldSetElement} */ (document.querySelector("#own-scale"));

function showOwnScale() {
  if (scheme) own.hidden = own.disabled = !("own" in scheme.selectedOptions[0].dataset);
}

scheme?.addEventListener("change", showOwnScale);
// After Back, the browser puts the earlier choice back without a "change" event.
addEventListener("pageshow", showOwnScale);

export {};
