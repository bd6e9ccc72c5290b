/** What runs on every page. */
import { setDirections } from "../lib/direction.js";
import { submit } from "../lib/forms.js";
import { trackJob } from "../lib/job_progress.js";

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.dataset.api === undefined || event.defaultPrevented) return;
  event.preventDefault();
  submit(form);
});

setDirections(document);
for (const box of document.querySelectorAll("[data-job]")) trackJob(/** @type {HTMLElement} */ (box));

// A table that scrolls sideways must be reachable by keyboard.
for (const box of document.querySelectorAll(".scroll")) {
  if (box.scrollWidth > box.clientWidth) box.setAttribute("tabindex", "0");
}
