/** A preset's plan: start the scoring unasked, and keep the hours in step with the choices. */
import { submit } from "../lib/forms.js";

const scoring = document.querySelector("form#score");
if (scoring instanceof HTMLFormElement) submit(scoring);

const form = /** @type {HTMLFormElement | null} */ (document.querySelector("form#open"));
let latestRequest = 0;

async function replan() {
  if (!form) return;
  const request = ++latestRequest;
  const fields = /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[data-replans], [name=preset]"));
  const query = new URLSearchParams([...fields].map((field) => [field.name, field.value]));
  const html = await fetch(`?${query}`).then((response) => response.text(), () => "");
  if (request !== latestRequest) return;
  const plan = new DOMParser().parseFromString(html, "text/html").getElementById("plan");
  const fallback = ["The hours for this choice could not be worked out. Reload the page."];
  document.getElementById("plan")?.replaceChildren(...plan?.childNodes ?? fallback);
}

for (const field of form?.querySelectorAll("[data-replans]") ?? []) field.addEventListener("input", replan);
// After Back, the browser puts earlier choices back without an "input" event.
addEventListener("pageshow", (event) => {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (event.persisted) location.reload();
  else if (visit?.type !== "navigate") replan();
});
