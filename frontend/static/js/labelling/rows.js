/** The rows of the list view and of the history. Each shows its answer, and one is current. */
import { direction } from "../lib/direction.js";
import { element, isInView, showWarning } from "../lib/dom.js";

/** @param {Node[]} content @param {() => void} onClick */
export function createRow(content, onClick) {
  const row = element("li", { class: "pair-row" }, ...content, element("p", { class: "row-answer" }));
  row.addEventListener("click", onClick);
  return row;
}

/** @param {Element} row @param {string} words @param {boolean} isLabelled @param {string} comment */
export function showRowAnswer(row, words, isLabelled, comment, isExtra = false) {
  const badge = element("bdi", { class: isLabelled ? "badge warning" : "badge" }, words);
  const extra = isExtra ? element("span", { class: "small muted" }, "Extra: outside agreement and gold") : "";
  const note = comment && element("bdi", { class: "small muted", dir: direction(comment) }, comment);
  row.lastElementChild?.replaceChildren(badge, extra, note);
}

/** @param {Element} row */
export const isRowInView = (row) => isInView(row, row.closest(".pane") ?? row);

/** Whether an answer must be ignored, as its row has been scrolled away. If so, the page says it. @param {Element} row */
export function rejectsHiddenRow(row) {
  if (isRowInView(row)) return false;
  showWarning("Nothing changed: the chosen row is out of view. Choose the row that you mean.");
  return true;
}

/** @param {Element} list @param {number} index @param {boolean} [scrolls] whether to bring the row into view */
export function setCurrentRow(list, index, scrolls = true) {
  const row = list.children[index];
  if (row?.getAttribute("aria-current")) return;
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  row?.setAttribute("aria-current", "true");
  if (scrolls) row?.scrollIntoView({ block: "nearest" });
}
