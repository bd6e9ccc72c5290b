/** What is on the label page at one time: one pair or, in the list view, one segment with its claimed partners. */
import { element, fillPane, find } from "../lib/dom.js";
import { paneElements, sideElements } from "../lib/segments.js";
import { campaign } from "./controls.js";
import { createRow, setCurrentRow, showRowAnswer } from "./rows.js";

/** @typedef {import("../lib/segments.js").Pair} Pair @typedef {import("../answers/widgets.js").Answer} Answer */

const MAX_PARTNERS = 10;

const { hasFixedSides } = campaign.widgetSettings;

/** Its pairs are fixed once it is made, so confirming a list never labels a pair that arrived unseen. */
export class PairScreen {
  /** The answers given here; null is a skip. @type {Map<Pair, Answer | null>} */
  answers = new Map();
  index = 0;
  #list = element("ol", { class: "pair-rows" });

  /** @param {Pair[]} claimed with the next pair first @param {boolean} wantsList */
  constructor(claimed, wantsList) {
    const [first] = claimed;
    // The shared segment is drawn on the left, so where the sides are fixed it must be each pair's left one.
    const isOn = (/** @type {Pair} */ { left, right }, /** @type {string} */ id) =>
      left.segment_id === id || (!hasFixedSides && right.segment_id === id);
    const pairsWith = (/** @type {{segment_id: string}} */ { segment_id: id }) =>
      claimed.filter((pair) => !pair.training && isOn(pair, id));
    this.isList = wantsList && !first.training;
    /** The segment that all pairs of a list share. */
    this.anchor = !hasFixedSides && pairsWith(first.right).length > pairsWith(first.left).length
      ? first.right
      : first.left;
    this.pairs = this.isList ? pairsWith(this.anchor).slice(0, MAX_PARTNERS) : [first];
  }

  get current() {
    return this.pairs[this.index];
  }

  get currentRow() {
    return this.#list.children[this.index];
  }

  get unanswered() {
    return this.pairs.filter((pair) => !this.answers.has(pair));
  }

  /** The side of a pair that is not the anchor. @param {Pair} pair */
  partnerSide(pair) {
    return pair.left.segment_id === this.anchor.segment_id ? "right" : "left";
  }

  /** @param {(answer: Answer | null, pair: Pair) => string} describe @param {(index: number) => void} onClick */
  drawList(describe, onClick) {
    if (!this.#list.isConnected) {
      const content = this.pairs.map((pair) => element("div", {}, ...sideElements(pair, this.partnerSide(pair))));
      this.#list.replaceChildren(...content.map((partner, i) => createRow([partner], () => onClick(i))));
      fillPane(find("#left"), []);
      fillPane(find("#right"), [this.#list]);
    }
    // The anchor is drawn again because its highlighted words depend on the current partner.
    const anchorSide = this.partnerSide(this.current) === "left" ? "right" : "left";
    find("#left").replaceChildren(...paneElements(this.current, anchorSide));
    this.pairs.forEach((pair, i) => {
      const answer = this.answers.get(pair);
      const words = answer === undefined ? "Unmarked" : describe(answer, pair);
      showRowAnswer(this.#list.children[i], words, answer != null, pair.comment);
    });
    setCurrentRow(this.#list, this.index);
  }

  /** Scroll on to the unanswered partners below the list's edge. @returns {boolean} whether there were any */
  scrollToUnseen() {
    const [pane, rows] = [find("#right"), this.#list.children];
    const edges = pane.getBoundingClientRect();
    const unseen = this.pairs.findIndex((pair, i) =>
      !this.answers.has(pair) && find(".text", rows[i]).getBoundingClientRect().bottom > edges.bottom + 2
    );
    if (unseen < 0) return false;
    const [top, before] = [rows[unseen].getBoundingClientRect().top - edges.top, pane.scrollTop];
    pane.scrollTop += top > 2 ? Math.min(top, pane.clientHeight) : 0.8 * pane.clientHeight;
    this.index = unseen;
    setCurrentRow(this.#list, unseen, false);
    return pane.scrollTop > before;
  }
}
