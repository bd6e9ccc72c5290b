/** A list of pairs, one of them current, each with its label. */
import { element } from "../dom.js";
import { labelTitle } from "../saving.js";

/** @param {Node[]} content @param {() => void} choose makes it the current row */
export function row(content, choose) {
  const made = element("li", { class: "pair-row" }, ...content, element("p", { class: "verdict" }));
  made.addEventListener("click", choose);
  return made;
}

/** @param {Element} item @param {string | null | undefined} label @param {string} otherwise @param {string} [comment] */
export function showVerdict(item, label, otherwise, comment) {
  const badge = element("span", { class: label ? "badge warning" : "badge" }, label ? labelTitle(label) : otherwise);
  const note = comment ? [element("bdi", { class: "small muted" }, comment)] : [];
  item.lastElementChild?.replaceChildren(badge, ...note);
}

/** @param {Element} list @param {number} index */
export function showCurrent(list, index) {
  const item = list.children[index];
  if (item?.getAttribute("aria-current")) return;
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  item?.setAttribute("aria-current", "true");
  item?.scrollIntoView({ block: "nearest" });
}
