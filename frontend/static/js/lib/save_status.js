/** The page's outbox, and what it shows in labelling/save_badge.html and labelling/save_notices.html. */
import { element, find, setText } from "./dom.js";
import { labelTitle, plural } from "./format.js";
import { Outbox } from "./outbox.js";
import { account } from "./preferences.js";

const badge = find("#saving");
const stalled = find("#stalled");
const refusals = find("#refusals");
const extras = find("#extras");
let shownRefusals = "";
let extraCount = 0;
let hasDraft = false;

export const outbox = new Outbox(account);

/** A link to log in and return. It opens a new tab if this page holds the only copy of a label. */
export function loginLink() {
  const href = `${badge.dataset.login}?next=${encodeURIComponent(location.pathname + location.search)}`;
  return element("a", { href, target: outbox.isDurable ? "_self" : "_blank" }, "Log in again");
}

/** Say whether the page holds something typed or ticked that is not in the outbox yet. @param {boolean} isPresent */
export function showDraft(isPresent) {
  if (hasDraft === isPresent) return;
  hasDraft = isPresent;
  showSaveStatus();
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
  const [isStale, canResend] = [code === "stale_revision", code !== "labels_changed"];
  const saved = isStale && typeof details.label === "string" ? ` The saved label is ${labelTitle(details.label)}.` : "";
  const words = [element("strong", {}, "Not saved: "), element("bdi", {}, entry.summary), ` ${message}${saved}`];
  const again = button(isStale ? "Save this one instead" : "Try again", () => outbox.resend(entry));
  const drop = button(isStale ? "Keep the saved one" : "Discard", () => outbox.discard(entry));
  return element("div", { class: "notice error row" }, element("span", {}, ...words), canResend ? again : "", drop);
}

/** Say so if the server kept labels as extras. @param {any} answer to a judgment, links or blocks */
function showExtras(answer) {
  /** @type {{extra?: boolean | number}[]} */
  const stored = answer?.links ?? [answer];
  const count = stored.reduce((sum, one) => sum + Number(one?.extra ?? 0), 0);
  if (!count) return;
  extraCount += count;
  const heading = element("strong", {}, `${plural(extraCount, "label")} kept as extra. `);
  const meaning = "An extra is saved, but stays outside agreement and gold, as when a pair already has all its labels.";
  const close = button("OK", () => {
    extraCount = 0;
    extras.replaceChildren();
  });
  extras.replaceChildren(element("div", { class: "notice row" }, element("span", {}, heading, meaning), close));
}

function showSaveStatus() {
  const count = outbox.waiting().length;
  const refused = outbox.refused();
  const stallReason = count ? outbox.stallReason : "";
  const parts = [count && `${count} unsaved`, refused.length && `${refused.length} refused`].filter(Boolean);
  setText(badge, parts.join(", ") || (hasDraft ? "Edit not saved" : "All saved"));
  badge.className = `badge ${refused.length ? "error" : stallReason ? "warning" : count || hasDraft ? "" : "good"}`;

  const state = stallReason && `${stallReason} ${outbox.isDurable}`;
  if (stalled.dataset.state !== state) {
    stalled.dataset.state = state;
    const kept = outbox.isDurable
      ? "Your labels are kept in this browser"
      : "This browser cannot store your labels, so keep this page open. They wait here";
    const words = stallReason === "login"
      ? [`Your login has ended. ${kept} until you are back. `, loginLink()]
      : [`The server is not answering. ${kept} and will be sent when it does.`];
    stalled.replaceChildren(...(stallReason ? [element("p", { class: "notice warning" }, ...words)] : []));
  }
  const keys = refused.map((entry) => entry.key).join();
  if (keys !== shownRefusals) refusals.replaceChildren(...refused.map(refusalNotice));
  shownRefusals = keys;
}

outbox.addEventListener("change", showSaveStatus);
outbox.addEventListener("stored", (event) => showExtras(/** @type {CustomEvent} */ (event).detail.answer));
addEventListener("beforeunload", (event) => {
  // Stored labels are safe, but the team would not get them until this person came back.
  if (hasDraft || !outbox.isDurable || (outbox.waiting().length && outbox.stallReason !== "login"))
    event.preventDefault();
});
showSaveStatus();
