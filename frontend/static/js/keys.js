/** A key presses the shown control whose `aria-keyshortcuts` names it, so keys, mouse and touch share one path. */

/** The key's name, also on layouts whose digits need Shift or whose letters are not Latin. @param {KeyboardEvent} event */
function nameOf({ key, code }) {
  const place = code.match(/^(?:Digit|Key)(.)$/)?.[1];
  if (place && key !== "?" && !/^[a-z0-9]$/i.test(key)) return place;
  return key.length === 1 ? key.toUpperCase() : key;
}

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.closest("input, textarea, select")) return;
  if (["Enter", " "].includes(event.key) && target.closest("a, button, summary")) {
    if (event.repeat) event.preventDefault();
    return;
  }
  const name = nameOf(event);
  const controls = (document.querySelector("dialog[open]") ?? document).querySelectorAll("[aria-keyshortcuts]");
  const control = [...controls].find(
    (found) => found.getAttribute("aria-keyshortcuts")?.split(" ").includes(name) && !found.closest("[hidden], dialog:not([open])"),
  );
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
