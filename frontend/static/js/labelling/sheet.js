/** What is on the label page at one time: a pair, or one segment with its queued partners. */
import { element, find } from "../dom.js";
import { row, showCurrent, showVerdict } from "./rows.js";
import { fill, sideOf, sourceOf, textOf } from "./texts.js";

/** @typedef {import("./texts.js").Pair} Pair */

const MOST_PARTNERS = 10;
/** The mark of a skipped pair. No label is empty. */
export const SKIPPED = "";

/** Its pairs are fixed once it is shown, so confirming it never labels a pair that arrived unseen. */
export class Sheet {
  /** Labels given here, by pair. @type {Map<Pair, string>} */
  marks = new Map();
  index = 0;
  #list = element("ol", { class: "pair-rows" });

  /** @param {Pair[]} held with the next pair first @param {boolean} wantsList */
  constructor(held, wantsList) {
    const [first] = held;
    this.isList = wantsList && !first.training;
    const having = (/** @type {import("./texts.js").Side} */ { segment_id }) =>
      held.filter((pair) => !pair.training && [pair.left.segment_id, pair.right.segment_id].includes(segment_id));
    this.anchor = this.isList && having(first.right).length > having(first.left).length ? first.right : first.left;
    this.pairs = this.isList ? having(this.anchor).slice(0, MOST_PARTNERS) : [first];
  }

  get current() {
    return this.pairs[this.index];
  }

  get unmarked() {
    return this.pairs.filter((pair) => !this.marks.has(pair));
  }

  /** @param {Pair} pair @returns {["left" | "right", "left" | "right"]} where the anchor is, and its partner */
  #order(pair) {
    return pair.left.segment_id === this.anchor.segment_id ? ["left", "right"] : ["right", "left"];
  }

  /** @param {Pair} pair */
  partner(pair) {
    return pair[this.#order(pair)[1]];
  }

  /** @param {(index: number) => void} choose */
  draw(choose) {
    const rows = () => this.pairs.map((pair, i) => row([element("div", {}, ...sideOf(pair, this.#order(pair)[1]))], () => choose(i)));
    if (this.isList) this.#list.replaceChildren(...rows());
    find("#sides").classList.toggle("listed", this.isList);
    fill(find("#left"), sideOf(this.current, this.#order(this.current)[0]));
    fill(find("#right"), this.isList ? [this.#list] : sideOf(this.current, "right"));
  }

  update() {
    if (!this.isList) return;
    const { current, anchor } = this;
    if (current.shared) find("#left").replaceChildren(sourceOf(anchor), textOf(anchor.text, current.shared[this.#order(current)[0]]));
    this.pairs.forEach((pair, i) => {
      const mark = this.marks.get(pair);
      showVerdict(this.#list.children[i], mark, mark === SKIPPED ? "Skipped" : "Unmarked", pair.comment);
    });
    showCurrent(this.#list, this.index);
  }

  /** Scroll on if unmarked partners lie below the fold. @returns {boolean} whether any did */
  revealMore() {
    const pane = find("#right");
    const fold = pane.getBoundingClientRect().bottom;
    const isBelow = (/** @type {Pair} */ pair, /** @type {number} */ i) =>
      !this.marks.has(pair) && (this.#list.children[i].querySelector(".text")?.getBoundingClientRect().bottom ?? 0) > fold + 2;
    const below = this.pairs.findIndex(isBelow);
    if (below < 0) return false;
    const top = this.#list.children[below].getBoundingClientRect().top - pane.getBoundingClientRect().top;
    const before = pane.scrollTop;
    pane.scrollTop += top > 2 ? Math.min(top, pane.clientHeight) : 0.8 * pane.clientHeight;
    this.index = below;
    this.#list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    this.#list.children[below].setAttribute("aria-current", "true");
    return pane.scrollTop > before;
  }
}
