/** The page's outbox, and what it shows in labelling/save_badge.html and labelling/save_notices.html. */
import { element, find, setText } from "./dom.js";
import { labelTitle } from "./format.js";
import { Outbox } from "./outbox.js";

const badge = find("#saving");
const stalled = find("#stalled");
const refusals = find("#refusals");
let shownRefusals = "";

export const outbox = new Outbox(badge.dataset.owner ?? "");

/** A link to log in and return. It opens a new tab if this page holds the only copy of a label. */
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
  const [isStale, canResend] = [code === "stale_revision", code !== "labels_changed"];
  const saved = isStale && typeof details.label === "string" ? ` The saved label is ${labelTitle(details.label)}.` : "";
  const words = [element("strong", {}, "Not saved: "), element("bdi", {}, entry.summary), ` ${message}${saved}`];
  const again = button(isStale ? "Save this one instead" : "Try again", () => outbox.resend(entry));
  const drop = button(isStale ? "Keep the saved one" : "Discard", () => outbox.discard(entry));
  return element("div", { class: "notice error row" }, element("span", {}, ...words), canResend ? again : "", drop);
}

function showSaveStatus() {
  const count = outbox.waiting().length;
  const refused = outbox.refused();
  const stallReason = count ? outbox.stallReason : "";
  const parts = [count && `${count} unsaved`, refused.length && `${refused.length} refused`].filter(Boolean);
  setText(badge, parts.join(", ") || "All saved");
  badge.className = `badge ${refused.length ? "error" : stallReason ? "warning" : count ? "" : "good"}`;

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
addEventListener("beforeunload", (event) => {
  // Stored labels are safe, but the team would not get them until this person came back.
  if (!outbox.isDurable || (outbox.waiting().length && outbox.stallReason !== "login")) event.preventDefault();
});
showSaveStatus();
