/** What the label, history and adjudication pages share: the scale, comments, help, context and messages. */
import { ApiError } from "../api.js";
import { element, find, pageData } from "../dom.js";
import "../keys.js";
import { loginLink, outbox, setText } from "../saving.js";
import { placeOf, sourceOf, textOf } from "./texts.js";

/** @typedef {import("./texts.js").Pair} Pair */

/** @type {{api: string, compare: string, scale: string[], leaseSeconds: number, guidelinesVersion: number}} */
export const campaign = pageData("campaign");
/** @type {HTMLInputElement} */
const comment = find("#comment");
/** @type {HTMLDialogElement} */
const help = find("#help");
/** @type {HTMLDialogElement} */
const context = find("#context");

/** @param {string} name a button's `data-do` @returns {HTMLButtonElement} */
export const control = (name) => find(`[data-do=${name}]`);

/** @param {Record<string, () => unknown>} actions by `data-do` */
export function onPress(actions) {
  for (const [name, action] of Object.entries(actions)) control(name).addEventListener("click", action);
}

/** @param {(label: string) => void} action */
export function onLabel(action) {
  for (const button of find("#scale").querySelectorAll("button")) button.addEventListener("click", () => action(button.value));
}

/** Show which label the pair has, if any. @param {string | null | undefined} label */
export function showChosen(label) {
  for (const button of find("#scale").querySelectorAll("button")) button.setAttribute("aria-current", String(button.value === label));
}

/** Say what just happened, on screen and to a screen reader. @param {string} text */
export function say(text) {
  find("#said").textContent = text;
}

/** Read these to a screen reader. @param {...string} texts */
export function readOut(...texts) {
  find("#read-out").replaceChildren(...texts.map((text) => element("p", { lang: find("[data-language]").dataset.language ?? "" }, text)));
}

/** Show a message in place of the work, or the work if there is no title. @param {string} title @param {...(Node | string)} words */
export function showMessage(title = "", ...words) {
  find("#work").hidden = Boolean(title);
  find("#message").hidden = !title;
  const heading = find("#message h2"), text = find("#message p");
  setText(heading, title);
  if (text.textContent !== words.map((word) => (typeof word === "string" ? word : word.textContent)).join("")) text.replaceChildren(...words);
}

/** @param {unknown} error from loading pairs */
export function showFailure(error) {
  if (!(error instanceof ApiError)) throw error;
  if (error.status === 401) showMessage("Your login has ended", loginLink(), " to carry on.");
  else if (error.status === 0 || error.status >= 500) showMessage("Waiting for the server", "This page carries on by itself when the server answers.");
  else showMessage("This cannot be loaded", error.message);
}

/** A small preference or note of this account's. It may be forgotten. @param {string} name @param {string} [value] */
export function remembered(name, value) {
  const key = `goldalign.${name}.${outbox.owner}.${campaign.api}`;
  try {
    if (value !== undefined) localStorage.setItem(key, value);
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/** @param {Pair | undefined} pair */
export function showComment(pair) {
  if (comment.value !== (pair?.comment ?? "")) comment.value = pair?.comment ?? "";
}

/** @param {Pair} pair */
async function showContext(pair) {
  const box = find(".sides", context);
  box.replaceChildren(element("p", { class: "muted" }, "Loading…"));
  context.showModal();
  context.dataset.pair = String(pair.id);
  let content;
  try {
    const found = await outbox.call("GET", `${campaign.api}/pairs/${pair.id}/context`);
    content = [pair.left, pair.right].map((side) => {
      const { before, after } = found.left.segment_id === side.segment_id ? found.left : found.right;
      const passages = [...before, side, ...after].map((one) =>
        element("div", { class: "passage", "aria-current": String(one === side) }, element("p", { class: "source" }, placeOf(one).join(" · ")), textOf(one.text)),
      );
      return element("section", { class: "pane", tabindex: "0", "aria-label": side.document }, sourceOf({ ...side, place: {} }), ...passages);
    });
  } catch (error) {
    content = [element("p", { class: "notice error", role: "alert" }, /** @type {Error} */ (error).message)];
  }
  if (context.dataset.pair !== String(pair.id)) return;
  box.replaceChildren(...content);
  for (const own of box.querySelectorAll("[aria-current=true]")) own.scrollIntoView({ block: "center" });
}

/** Fetch the guidelines if they have changed, and point to them until they have been opened. @param {number} version */
export async function noteGuidelines(version) {
  if (version !== campaign.guidelinesVersion) {
    const page = await fetch(location.pathname).then((response) => response.text()).catch(() => "");
    const fresh = new DOMParser().parseFromString(page, "text/html").querySelector("#guidelines");
    if (!fresh) return;
    find("#guidelines").replaceWith(fresh);
    remembered("guidelines", remembered("guidelines") ?? String(campaign.guidelinesVersion));
    campaign.guidelinesVersion = version;
  }
  const read = remembered("guidelines");
  const news = find("#guidelines-news");
  news.hidden = read === String(version) || (read === null && !("written" in find("#guidelines").dataset));
  const text = read === null ? "Read the guidelines before you start." : `The guidelines have changed, to version ${version}.`;
  setText(find("span", news), text);
}

/** @param {() => Pair | undefined} current the pair that the tools act on @param {(pair: Pair) => void} [commented] */
export function setUpTools(current, commented) {
  const withPair = (/** @type {(pair: Pair) => unknown} */ action) => () => {
    const pair = current();
    if (pair) action(pair);
  };
  onPress({
    comment: () => comment.focus(),
    context: withPair(showContext),
    documents: withPair(({ left, right }) => {
      const query = new URLSearchParams({ left: left.segment_id, right: right.segment_id });
      open(`${campaign.compare}?${query}`, "goldalign-documents");
    }),
    help: () => {
      help.showModal();
      remembered("guidelines", String(campaign.guidelinesVersion));
      find("#guidelines-news").hidden = true;
    },
  });
  find("#guidelines-news button").addEventListener("click", () => control("help").click());
  comment.addEventListener("input", withPair((pair) => (pair.comment = comment.value)));
  if (commented) comment.addEventListener("change", withPair(commented));
  comment.addEventListener("keydown", (event) => {
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) comment.blur();
  });
}
