/**
 * Send a form to the API, so that each change has one implementation.
 *
 *   data-api      the route            data-method   POST unless given
 *   data-confirm  a question to ask first
 *   data-next     where to go after; "{key}" or "__key__" is filled from the answer. Without it the page reloads
 *   data-reveal   a key of the answer to show once, such as a link or a token, with data-reveal-note above it
 *
 * Number inputs send numbers and a lone checkbox sends a boolean. On a field, data-list collects the checked
 * boxes of one name (or splits a text at commas and line breaks), data-json parses the value, data-times multiplies it,
 * and data-null sends null for an empty value, which is otherwise left out unless it is a text.
 * A field with data-unsent only fills data-next.
 * Fields of one name that have a data-key are sent as one object.
 * On a fieldset, data-none-ticked is the error to show if none of its boxes is ticked.
 * A form with a file input is sent as multipart.
 */
import { api } from "./api.js";
import { element } from "./dom.js";

/** @param {HTMLFormElement} form */
export function valuesOf(form) {
  /** @type {Record<string, any>} */
  const values = {};
  for (const field of /** @type {HTMLInputElement[]} */ ([...form.elements])) {
    const { name, type, value, dataset } = field;
    if (!name || "unsent" in dataset || field.matches(":disabled") || (type === "radio" && !field.checked)) continue;
    if (dataset.key !== undefined) values[name] = { ...values[name], [dataset.key]: value };
    else if (type === "checkbox" && "list" in dataset)
      values[name] = [...(values[name] ?? []), ...(field.checked ? [value] : [])];
    else if (type === "checkbox") values[name] = field.checked;
    else if (value === "" && "null" in dataset) values[name] = null;
    else if ("list" in dataset) values[name] = value.split(/[,\n]/).map((item) => item.trim()).filter(Boolean);
    else if (type !== "number" && type !== "range" && !("json" in dataset)) values[name] = value;
    else if (value === "") continue;
    else if ("json" in dataset) values[name] = JSON.parse(value);
    else values[name] = Number((Number(value) * Number(dataset.times ?? 1)).toPrecision(12));
  }
  return values;
}

/** @param {HTMLFormElement} form @param {HTMLElement} notice */
function showOutcome(form, notice) {
  notice.dataset.outcome = "";
  form.append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLFormElement} form @param {string} secret */
function showSecret(form, secret) {
  const input = element("input", { readonly: "", value: secret, "aria-label": "Copy this now" });
  const copy = element("button", { type: "button" }, "Copy");
  copy.addEventListener("click", async () => {
    input.select();
    // The clipboard API exists only on https and localhost.
    await (navigator.clipboard?.writeText(secret) ?? document.execCommand("copy"));
    copy.textContent = "Copied";
  });
  const note = form.dataset.revealNote ?? "Copy this now. It is not shown again.";
  const field = element("div", { class: "secret" }, input, copy);
  showOutcome(form, element("div", { class: "notice good", role: "status" }, note, field));
  input.focus();
  input.select();
}

/** @param {string} url @param {Record<string, any> | null} answer */
function fillPlaceholders(url, answer) {
  return url.replace(/\{(\w+)\}|__([a-z_]+?)__/g, (whole, braced, underscored) => {
    const value = answer?.[braced ?? underscored];
    return value === undefined ? whole : encodeURIComponent(value);
  });
}

/** @param {HTMLFormElement} form */
export async function submit(form) {
  const { api: url = "", method = "POST", confirm: question, next, reveal: secretKey } = form.dataset;
  if (form.ariaBusy === "true" || (question && !confirm(question))) return;
  form.ariaBusy = "true";
  form.querySelector("[data-outcome]")?.remove();
  try {
    const unticked = form.querySelector("[data-none-ticked]:not(:has(:checked))");
    if (unticked) throw new Error(unticked.getAttribute("data-none-ticked") ?? "");
    const body = form.querySelector("input[type=file]") ? new FormData(form) : valuesOf(form);
    const answer = await api(method, url, method === "DELETE" ? undefined : body);
    if (secretKey) showSecret(form, answer[secretKey]);
    else if (!next) location.reload();
    else location.assign(fillPlaceholders(next, { ...Object.fromEntries(new FormData(form)), ...answer }));
  } catch (error) {
    showOutcome(form, element("p", { class: "notice error", role: "alert" }, /** @type {Error} */ (error).message));
  } finally {
    form.ariaBusy = "false";
  }
}
