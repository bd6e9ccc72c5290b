/** The tags and evidence spans that go with a label (templates/answers/marks.html). A pair holds them, like its comment. */
import { campaign, onPress } from "../labelling/controls.js";
import { find, showStatus, showWarning } from "../lib/dom.js";
import { truncate } from "../lib/format.js";
import { drawSpans, quote, selectedSpan, spanAt, withSpan } from "./spans.js";

/** @typedef {import("../lib/segments.js").Pair} Pair @typedef {import("../lib/segments.js").Marks} Marks */

const { tagKeys = [], hasSpans = false, maxSpans = 0 } = campaign.widgetSettings;

/** Only those that are set. @param {Marks | null | undefined} holder @returns {Marks} */
export const marksOf = (holder) => ({ tags: holder?.tags ?? undefined, spans: holder?.spans ?? undefined });

export class MarksEditor {
  /** @type {NodeListOf<HTMLButtonElement>} */
  #buttons = find("#marks").querySelectorAll("button[data-tag]");
  /** @type {import("../lib/segments.js").Span[]} */
  #othersSpans = [];
  #currentPair;
  #onEdit;

  /** @param {() => Pair | undefined} currentPair @param {(pair: Pair, before: Marks) => void} onEdit */
  constructor(currentPair, onEdit) {
    this.#currentPair = () => (find("#answer").matches(":disabled") ? undefined : currentPair());
    this.#onEdit = onEdit;
    for (const button of this.#buttons) button.addEventListener("click", () => this.#toggle(button.dataset.tag ?? ""));
    if (!hasSpans) return;
    onPress({
      "mark-span": () => this.markSelection() || showStatus("Select words in one of the texts first"),
      "remove-span": () => this.#removeSpan((this.#currentPair()?.spans?.length ?? 0) - 1),
    });
    document.addEventListener("mouseup", ({ target, button }) => {
      const pair = this.#currentPair();
      if (button !== 0 || !pair || !(target instanceof Element) || target.closest("button")) return;
      if (!this.markSelection()) this.#removeSpan(spanAt(pair, target));
    });
  }

  /** An annotator's marks as a judgment has them: what they left empty, they chose not to mark. @param {Pair} pair */
  chosen({ tags, spans }) {
    return { tags: tagKeys.length ? tags ?? [] : undefined, spans: hasSpans ? spans ?? [] : undefined };
  }

  /** @param {Pair} pair @param {Marks[]} [opinions] */
  show(pair, opinions) {
    if (opinions) this.#othersSpans = opinions.flatMap(({ spans }) => spans ?? []);
    for (const button of this.#buttons)
      button.ariaPressed = String(pair.tags?.includes(button.dataset.tag ?? "") ?? false);
    this.draw(pair);
  }

  /** @param {Pair} pair */
  draw(pair) {
    if (hasSpans) drawSpans(pair, this.#othersSpans);
  }

  /** Marks in words. @param {Pair} pair @param {Marks} marks */
  describe(pair, { tags, spans }) {
    return [...tags ?? [], ...(spans ?? []).map((span) => `“${truncate(quote(pair, span), 60)}”`)].join(", ");
  }

  /** Change the current pair's. @param {Marks} changes */
  set(changes) {
    const pair = this.#currentPair();
    if (!pair) return;
    const before = marksOf(pair);
    this.show(Object.assign(pair, changes));
    showStatus(`Marked: ${this.describe(pair, pair) || "nothing"}`);
    this.#onEdit(pair, before);
  }

  /** @param {string} tag */
  #toggle(tag) {
    const tags = this.#currentPair()?.tags ?? [];
    this.set({ tags: tags.includes(tag) ? tags.filter((other) => other !== tag) : [...tags, tag].sort() });
  }

  /** @returns {boolean} whether anything was selected */
  markSelection() {
    const pair = this.#currentPair();
    const span = hasSpans && pair && selectedSpan(pair);
    if (!pair || !span) return false;
    getSelection()?.removeAllRanges();
    const spans = withSpan(pair.spans ?? [], span);
    if (spans.length > maxSpans) showWarning(`A pair takes at most ${maxSpans} spans.`);
    else this.set({ spans });
    return true;
  }

  /** @param {number} index */
  #removeSpan(index) {
    if (index >= 0) this.set({ spans: this.#currentPair()?.spans?.toSpliced(index, 1) });
  }
}
