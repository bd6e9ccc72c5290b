/** The ratings page. The file is not stored, so it stays chosen here while its columns are corrected. */
import { element } from "../lib/dom.js";

const form = /** @type {HTMLFormElement} */ (document.querySelector("#ratings"));

// Another file has other columns.
form.querySelector("[name=file]")?.addEventListener(
  "change",
  () => document.querySelector("#columns")?.replaceChildren(),
);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  try {
    const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!page.querySelector("#outcome")) throw new Error("There is no report in the answer.");
    for (const part of ["h1", "#columns", "#outcome"])
      document.querySelector(part)?.replaceChildren(...(page.querySelector(part)?.childNodes ?? []));
  } catch {
    const message = "The file could not be sent. If it has changed, choose it again. Otherwise reload this page.";
    document.querySelector("#outcome")?.replaceChildren(
      element("p", { class: "notice error", role: "alert" }, message),
    );
  } finally {
    form.ariaBusy = "false";
  }
});
