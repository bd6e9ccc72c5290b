/** One document as a list box: a cursor, and a chosen range that ends at it. */
import { element, find } from "../dom.js";
import { placeOf, textOf } from "../labelling/texts.js";

/**
 * @typedef {import("../labelling/texts.js").Side} Side
 * @typedef {{segment_id: string, document: string, segments: Side[]}} Shown
 */

/** Events: "move" when the choice changes, and "enter" when this side becomes the one in use. */
export class Leaf extends EventTarget {
  cursor = 0;
  start = 0;
  /** While set, moving stretches the range, as Shift does. It serves tablets and one hand. */
  isStretching = false;
  /** @type {HTMLElement[]} */
  #marked = [];
  /** @type {HTMLElement[]} */
  #matches = [];

  /** @param {"left" | "right"} side @param {Shown} shown */
  constructor(side, shown) {
    super();
    this.side = side;
    this.box = find(`#${side}`);
    this.list = find(".passages", this.box);
    this.segments = shown.segments;
    this.index = new Map(shown.segments.map((segment, i) => [segment.segment_id, i]));
    this.notes = shown.segments.map(() => element("span", { class: "linked" }));
    this.options = shown.segments.map((segment, i) => {
      const where = element("bdi", {}, placeOf(segment).join(" · ") || segment.segment_id);
      const attributes = { role: "option", id: `${side}-${i}`, "aria-selected": "false" };
      return element("div", attributes, textOf(segment.text), element("p", { class: "source" }, where, this.notes[i]));
    });
    this.list.append(...this.options);
    this.cursor = this.start = this.index.get(shown.segment_id) ?? 0;
    this.#mark();

    this.list.addEventListener("focus", () => this.dispatchEvent(new Event("enter")));
    this.list.addEventListener("keydown", (event) => this.#press(event));
    this.list.addEventListener("mousedown", (event) => {
      if (!event.shiftKey) return;
      event.preventDefault(); // or the browser would select the words as well
      this.list.focus();
    });
    this.list.addEventListener("click", (event) => {
      const option = /** @type {Element} */ (event.target).closest("[role=option]");
      if (option) this.move(this.options.indexOf(/** @type {HTMLDivElement} */ (option)), event.shiftKey || this.isStretching);
    });
  }

  /** The id under the cursor. */
  get id() {
    return this.segments[this.cursor]?.segment_id ?? "";
  }

  get chosen() {
    return this.segments.slice(Math.min(this.start, this.cursor), Math.max(this.start, this.cursor) + 1);
  }

  /** @param {number} index @param {boolean} [stretch] */
  move(index, stretch = false) {
    this.cursor = Math.max(0, Math.min(index, this.options.length - 1));
    if (!stretch || this.list.ariaMultiSelectable !== "true") this.start = this.cursor;
    this.#mark();
    this.reveal(this.cursor);
    this.dispatchEvent(new Event("move"));
  }

  /** Scroll this list alone, and to the middle after a leap. @param {number} index */
  reveal(index) {
    if (!this.options[index]) return;
    const { offsetTop: top, offsetHeight: height } = this.options[index];
    const { scrollTop, clientHeight } = this.list;
    if (height > clientHeight) {
      if (top > scrollTop || top + height < scrollTop + clientHeight) this.list.scrollTop = top;
    } else if (top + height < scrollTop - 1 || top > scrollTop + clientHeight + height) this.list.scrollTop = top - (clientHeight - height) / 2;
    else this.list.scrollTop = Math.min(top, Math.max(scrollTop, top + height - clientHeight));
  }

  /** Set off the segments that match the other side's choice. @param {string[]} ids */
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

  #mark() {
    for (const option of this.#marked) {
      option.ariaSelected = "false";
      option.classList.remove("cursor");
    }
    this.#marked = this.options.slice(Math.min(this.start, this.cursor), Math.max(this.start, this.cursor) + 1);
    for (const option of this.#marked) option.ariaSelected = "true";
    if (!this.options.length) return;
    this.options[this.cursor].classList.add("cursor");
    this.list.setAttribute("aria-activedescendant", this.options[this.cursor].id);
  }

  /** Space is left to the browser, which scrolls through a segment that is taller than the list. @param {KeyboardEvent} event */
  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [first, last] = this.inView;
    const page = Math.max(1, last - first - 1);
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity };
    if (!Object.hasOwn(steps, event.key)) return;
    event.preventDefault();
    this.move(this.cursor + steps[/** @type {keyof typeof steps} */ (event.key)], event.shiftKey || this.isStretching);
  }
}
