/** Small helpers for building and finding elements. Text always goes in as text. */

const MIN_VISIBLE_HEIGHT = 48; // pixels

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string>} [attributes]
 * @param {...(Node | string)} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
export function svgElement(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}

/**
 * The first element that matches. Throws if the page has none.
 * @template {Element} [T=HTMLElement] @param {string} selector @param {ParentNode} [root] @returns {T}
 */
export function find(selector, root = document) {
  const found = root.querySelector(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return /** @type {T} */ (found);
}

/**
 * Change an element's text only if it differs: a rewrite costs a layout, and a screen reader repeats it.
 * @param {Element} target @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Replace a pane's content, and scroll to its top. @param {HTMLElement} pane @param {Node[]} content */
export function fillPane(pane, content) {
  pane.replaceChildren(...content);
  pane.scrollTop = 0;
}

/** Say what just happened in the status bar, which a screen reader announces. @param {string} text */
export function showStatus(text) {
  find("#status").textContent = text;
}

/** A status that must catch the eye of someone who is reading elsewhere on the page. @param {string} text */
export function showWarning(text) {
  find("#status").replaceChildren(element("span", { class: "alert" }, text));
}

/** Whether a line or more of an element can be read, in its scrolling pane and in the window. */
export function isInView(/** @type {Element} */ target, /** @type {Element} */ pane) {
  const [own, edges] = [target.getBoundingClientRect(), pane.getBoundingClientRect()];
  const shown = Math.min(own.bottom, edges.bottom, innerHeight) - Math.max(own.top, edges.top, 0);
  return shown > Math.min(own.height / 2, MIN_VISIBLE_HEIGHT);
}

/** What a template passed with Django's json_script. @param {string} id @returns {any} */
export function pageData(id) {
  return JSON.parse(find(`#${id}`).textContent ?? "null");
}
