/** The rows of the list view and of the history. Each shows its answer, and one is current. */
import { element } from "../lib/dom.js";

/** @param {Node[]} content @param {() => void} onClick */
export function createRow(content, onClick) {
  const row = element("li", { class: "pair-row" }, ...content, element("p", { class: "row-answer" }));
  row.addEventListener("click", onClick);
  return row;
}

/** @param {Element} row @param {string} words @param {boolean} isLabelled @param {string} comment */
export function showRowAnswer(row, words, isLabelled, comment) {
  const badge = element("bdi", { class: isLabelled ? "badge warning" : "badge" }, words);
  row.lastElementChild?.replaceChildren(badge, comment && element("bdi", { class: "small muted" }, comment));
}

/** @param {Element} list @param {number} index @param {boolean} [scrolls] whether to bring the row into view */
export function setCurrentRow(list, index, scrolls = true) {
  const row = list.children[index];
  if (row?.getAttribute("aria-current")) return;
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  row?.setAttribute("aria-current", "true");
  if (scrolls) row?.scrollIntoView({ block: "nearest" });
}
