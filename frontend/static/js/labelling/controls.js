/** The buttons, messages and settings of templates/labelling/workspace.html, for its pages and widgets alike. */
import { ApiError } from "../lib/api.js";
import { element, find, pageData, setText } from "../lib/dom.js";
import "../lib/keys.js";
import { campaignPreference } from "../lib/preferences.js";
import { loginLink } from "../lib/save_status.js";
import { language } from "../lib/segments.js";

/**
 * @type {{api: string, isOpen: boolean, leaseSeconds: number, guidelinesVersion: number, widget: string,
 *   widgetSettings: Record<string, any>, crowd: {quota: number, end: string} | null}}
 */
export const campaign = pageData("campaign");

/** The button with this `data-action`. @param {string} action @returns {HTMLButtonElement} */
export const control = (action) => find(`[data-action=${action}]`);

/** @param {Record<string, () => unknown>} handlers by `data-action` */
export function onPress(handlers) {
  for (const [action, handler] of Object.entries(handlers)) control(action).addEventListener("click", handler);
}

/** Read these to a screen reader. @param {...string} texts */
export function readOut(...texts) {
  find("#read-out").replaceChildren(...texts.map((text) => element("p", { lang: language }, text)));
}

export function showWork() {
  [find("#work").hidden, find("#message").hidden] = [false, true];
}

/** Show a message in place of the work. @param {string} title @param {...(Node | string)} words */
export function showMessage(title, ...words) {
  [find("#work").hidden, find("#message").hidden] = [true, false];
  setText(find("#message h2"), title);
  const text = element("p", {}, ...words);
  if (find("#message p").textContent !== text.textContent) find("#message p").replaceWith(text);
}

/** Say why something could not be loaded. @param {unknown} error */
export function showFailure(error) {
  if (!(error instanceof ApiError)) throw error;
  if (error.status === 401) showMessage("Your login has ended", loginLink(), " to carry on.");
  else if (error.status > 0 && error.status < 500) showMessage("This cannot be loaded", error.message);
  else showMessage("Waiting for the server", "This page carries on by itself when the server answers.");
}

/** Read or set a preference of this account in this campaign. @param {string} name @param {string} [value] */
export const preference = (name, value) => campaignPreference(campaign.api, name, value);
