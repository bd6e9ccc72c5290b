/** One document as a list box: a cursor, and a selected range that ends at it. */
import { element, find, isInView } from "../lib/dom.js";
import { hasModifier } from "../lib/keys.js";
import { placeDetails, textElement } from "../lib/segments.js";

/**
 * @typedef {import("../lib/segments.js").Segment} Segment
 * @typedef {{segment_id: string, document: string, segments: Segment[]}} ShownDocument
 */

/** Events: "move" when the selection changes, and "enter" when this side becomes the one in use. */
export class DocumentPane extends EventTarget {
  cursor = 0;
  start = 0;
  /** While set, moving extends the selection as Shift does, for people without a keyboard. */
  isSelectingRange = false;
  /** @type {HTMLElement[]} */
  #selectedOptions = [];
  /** @type {HTMLElement[]} */
  #matches = [];

  /** @param {"left" | "right"} side @param {ShownDocument} shown */
  constructor(side, shown) {
    super();
    this.side = side;
    this.box = find(`#${side}`);
    this.list = find(".passages", this.box);
    this.segments = shown.segments;
    this.index = new Map(shown.segments.map((segment, i) => [segment.segment_id, i]));
    this.linkCounts = shown.segments.map(() => element("span", { class: "link-count" }));
    this.options = shown.segments.map((segment, i) => {
      const where = element("bdi", {}, placeDetails(segment).join(" · ") || segment.segment_id);
      const attributes = { role: "option", id: `${side}-${i}`, "aria-selected": "false" };
      const source = element("p", { class: "source" }, where, this.linkCounts[i]);
      const option = element("div", attributes, textElement(segment.text), source);
      option.addEventListener("click", (event) => this.move(i, event.shiftKey || this.isSelectingRange));
      return option;
    });
    this.list.append(...this.options);
    this.cursor = this.start = this.index.get(shown.segment_id) ?? 0;
    this.#showSelection();

    this.list.addEventListener("focus", () => this.dispatchEvent(new Event("enter")));
    this.list.addEventListener("keydown", (event) => this.#onKey(event));
    this.list.addEventListener("mousedown", (event) => {
      if (!event.shiftKey) return;
      event.preventDefault(); // or the browser would select the words as well
      this.list.focus();
    });
  }

  /** The id under the cursor. */
  get id() {
    return this.segments[this.cursor]?.segment_id ?? "";
  }

  get selectedIds() {
    return this.segments.slice(...this.#range).map((segment) => segment.segment_id);
  }

  get isSelectionInView() {
    return this.#selectedOptions.some((option) => isInView(option, this.list));
  }

  get #range() {
    return [Math.min(this.start, this.cursor), Math.max(this.start, this.cursor) + 1];
  }

  /** @param {number} index @param {boolean} [extend] */
  move(index, extend = false) {
    this.cursor = Math.max(0, Math.min(index, this.options.length - 1));
    if (!extend || this.list.ariaMultiSelectable !== "true") this.start = this.cursor;
    this.#showSelection();
    this.scrollTo(this.cursor);
    this.dispatchEvent(new Event("move"));
  }

  /** Scroll a segment into view without moving the page. A distant one is centred. @param {number} index */
  scrollTo(index) {
    if (!this.options[index]) return;
    const { offsetTop: top, offsetHeight: height } = this.options[index];
    const { scrollTop, clientHeight } = this.list;
    if (height > clientHeight) {
      if (top > scrollTop || top + height < scrollTop + clientHeight) this.list.scrollTop = top;
    } else if (top + height < scrollTop - 1 || top > scrollTop + clientHeight + height)
      this.list.scrollTop = top - (clientHeight - height) / 2;
    else this.list.scrollTop = Math.min(top, Math.max(scrollTop, top + height - clientHeight));
  }

  /** Highlight the segments that are linked to the other side's cursor. @param {string[]} ids */
  showMatches(ids) {
    for (const option of this.#matches) option.classList.remove("match");
    this.#matches = ids.flatMap((id) => this.options[this.index.get(id) ?? -1] ?? []);
    for (const option of this.#matches) option.classList.add("match");
  }

  /** The first and last index in view. */
  get inView() {
    /** @param {number} y */
    const at = (y) => {
      let [low, high] = [0, this.options.length - 1];
      while (low < high) {
        const middle = (low + high + 1) >> 1;
        if (this.options[middle].offsetTop <= y) low = middle;
        else high = middle - 1;
      }
      return low;
    };
    return [at(this.list.scrollTop), at(this.list.scrollTop + this.list.clientHeight)];
  }

  #showSelection() {
    for (const option of this.#selectedOptions) {
      option.ariaSelected = "false";
      option.classList.remove("cursor");
    }
    this.#selectedOptions = this.options.slice(...this.#range);
    for (const option of this.#selectedOptions) option.ariaSelected = "true";
    if (!this.options.length) return;
    this.options[this.cursor].classList.add("cursor");
    this.list.setAttribute("aria-activedescendant", this.options[this.cursor].id);
  }

  /** Move the cursor. Space is left to the browser, to scroll through a tall segment. @param {KeyboardEvent} event */
  #onKey(event) {
    if (hasModifier(event)) return;
    const [first, last] = this.inView;
    const page = Math.max(1, last - first - 1);
    /** @type {Record<string, number>} */
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity };
    if (!Object.hasOwn(steps, event.key)) return;
    event.preventDefault();
    this.move(this.cursor + steps[event.key], event.shiftKey || this.isSelectingRange);
  }
}
