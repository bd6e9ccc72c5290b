/** A key presses the first visible control whose `aria-keyshortcuts` names it, so keys and clicks share one path. */

/** Whether a key press is one of the browser's own shortcuts. @param {KeyboardEvent} event */
export const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

/** The key's name, also where digits need Shift or letters are not Latin. @param {KeyboardEvent} event */
function nameOf({ key, code }) {
  const place = code.match(/^(?:Digit|Key)(.)$/)?.[1];
  if (place && key !== "?" && !/^[a-z0-9]$/i.test(key)) return place;
  return key.length === 1 ? key.toUpperCase() : key;
}

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (hasModifier(event) || event.isComposing || target.closest("input, textarea")) return;
  // A select needs its keys. One marked `data-passes-keys` keeps only those that open it and move in it.
  if (target.closest("select") && !(target.matches("[data-passes-keys]") && /^\S$/u.test(event.key))) return;
  if (["Enter", " "].includes(event.key) && target.closest("a, button, summary")) {
    if (event.repeat) event.preventDefault();
    return;
  }
  const name = nameOf(event);
  const scope = document.querySelector("dialog[open]") ?? document;
  const names = event.shiftKey ? [`Shift+${name}`, name] : [name];
  const controls = names.flatMap((one) => [...scope.querySelectorAll(`[aria-keyshortcuts~="${CSS.escape(one)}"]`)]);
  const control = controls.find((found) => !found.closest("[hidden], dialog:not([open])"));
  if (!(control instanceof HTMLElement)) return;
  event.preventDefault();
  if (!event.repeat || "repeats" in control.dataset) control.click();
});

// A clicked button must not take the focus, or Enter would press it again.
document.addEventListener("mousedown", (event) => {
  if (!(/** @type {Element} */ (event.target).closest("button[aria-keyshortcuts]"))) return;
  event.preventDefault();
  if (document.activeElement?.matches("input, button")) /** @type {HTMLElement} */ (document.activeElement).blur();
});
