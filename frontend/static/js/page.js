/** What runs on every page. */
import { submit } from "./forms.js";
import { follow } from "./jobs.js";

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.dataset.api === undefined || event.defaultPrevented) return;
  event.preventDefault();
  submit(form);
});

for (const box of document.querySelectorAll("[data-job]")) follow(/** @type {HTMLElement} */ (box));

// A table that scrolls sideways must be reachable by keyboard.
for (const box of document.querySelectorAll(".scroll")) {
  if (box.scrollWidth > box.clientWidth) box.setAttribute("tabindex", "0");
}
