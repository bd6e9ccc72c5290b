/** The page's outbox, and what it shows in labelling/saving.html and labelling/unsaved.html. */
import { element, find } from "./dom.js";
import { Outbox } from "./outbox.js";

const badge = find("#saving");
const stalled = find("#stalled");
const refusals = find("#refusals");
let shownRefusals = "";

export const outbox = new Outbox(badge.dataset.owner ?? "");

/** `nearly_similar` as "Nearly similar". @param {string} label */
export function labelTitle(label) {
  return label.replaceAll("_", " ").replace(/^./u, (first) => first.toUpperCase());
}

/** Rewriting the same text would cost a layout, and a screen reader would repeat it. @param {Element} target @param {string} text */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** A link that comes back here. It keeps this page open if that holds the only copy of a label. */
export function loginLink() {
  const href = `${badge.dataset.login}?next=${encodeURIComponent(location.pathname + location.search)}`;
  return element("a", { href, target: outbox.isDurable ? "_self" : "_blank" }, "Log in again");
}

/** @param {string} text @param {() => void} action */
function button(text, action) {
  const made = element("button", { type: "button", class: "small" }, text);
  made.addEventListener("click", action);
  return made;
}

/** @param {import("./outbox.js").Entry} entry */
function refusalNotice(entry) {
  const { code, message, details } = /** @type {import("./outbox.js").Refusal} */ (entry.refusal);
  const isStale = code === "stale_revision";
  const saved = isStale && typeof details.label === "string" ? ` The saved label is ${labelTitle(details.label)}.` : "";
  const words = element("span", {}, element("strong", {}, "Not saved: "), element("bdi", {}, entry.summary), ` ${message}${saved}`);
  const again = code === "labels_changed" ? [] : [button(isStale ? "Save this one instead" : "Try again", () => outbox.resend(entry))];
  const drop = button(isStale ? "Keep the saved one" : "Discard", () => outbox.discard(entry));
  return element("div", { class: "notice error row" }, words, ...again, drop);
}

function show() {
  const count = outbox.waiting().length;
  const refused = outbox.refused();
  const trouble = count ? outbox.trouble : "";
  const parts = [count && `${count} unsaved`, refused.length && `${refused.length} refused`].filter(Boolean);
  setText(badge, parts.join(", ") || "All saved");
  badge.className = `badge ${refused.length ? "error" : trouble ? "warning" : count ? "" : "good"}`;

  const state = trouble && `${trouble} ${outbox.isDurable}`;
  if (stalled.dataset.state !== state) {
    stalled.dataset.state = state;
    const kept = outbox.isDurable ? "Your labels are kept in this browser" : "This browser cannot store your labels, so keep this page open. They wait here";
    const words = trouble === "login"
      ? [`Your login has ended. ${kept} until you are back. `, loginLink()]
      : [`The server is not answering. ${kept} and will be sent when it does.`];
    stalled.replaceChildren(...(trouble ? [element("p", { class: "notice warning" }, ...words)] : []));
  }
  const keys = refused.map((entry) => entry.key).join();
  if (keys !== shownRefusals) refusals.replaceChildren(...refused.map(refusalNotice));
  shownRefusals = keys;
}

outbox.addEventListener("change", show);
addEventListener("beforeunload", (event) => {
  // Stored labels are safe, but the team would not get them until this person came back.
  if (!outbox.isDurable || (outbox.waiting().length && outbox.trouble !== "login")) event.preventDefault();
});
show();
