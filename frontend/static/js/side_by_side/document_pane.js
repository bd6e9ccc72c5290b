/** One document as a list box: a cursor, and a selected range that ends at it. */
import { element, find, isInView } from "../lib/dom.js";
import { hasModifier } from "../lib/keys.js";
import { placeDetails, textElement } from "../lib/segments.js";
import { PaneOriginal } from "../originals/pane_originals.js";

/** @typedef {import("../lib/segments.js").Segment} Segment */

/**
 * Events: "move" when the selection changes, "enter" when this side becomes the one in use, and before a click moves
 * the cursor "press", which can be cancelled.
 */
export class DocumentPane extends EventTarget {
  cursor = 0;
  start = 0;
  /** While set, moving extends the selection as Shift does, for people without a keyboard. */
  isSelectingRange = false;
  /** @type {HTMLElement[]} */
  #selectedOptions = [];
  /** @type {HTMLElement[]} */
  #matches = [];

  /** @type {Segment[]} */
  segments = [];
  /** @type {Map<string, number>} */
  index = new Map();
  /** @type {HTMLElement[]} */
  options = [];
  /** For each segment, where its links are described. @type {HTMLElement[]} */
  notes = [];

  /** @param {"left" | "right"} side */
  constructor(side) {
    super();
    this.side = side;
    this.box = find(`#${side}`);
    this.list = find(".passages", this.box);
    this.original = new PaneOriginal(side, this.list);
    this.list.addEventListener("click", (event) => {
      const index = this.indexOf(event.target);
      const isTaken = !this.dispatchEvent(new CustomEvent("press", { detail: { index, event }, cancelable: true }));
      if (index >= 0 && !isTaken) this.move(index, event.shiftKey || this.isSelectingRange);
    });
    this.list.addEventListener("focus", () => this.dispatchEvent(new Event("enter")));
    this.list.addEventListener("keydown", (event) => this.#onKey(event));
    this.list.addEventListener("mousedown", (event) => {
      if (!event.shiftKey) return;
      event.preventDefault(); // or the browser would select the words as well
      this.list.focus();
    });
  }

  /** Show these segments, with the cursor on the one that has this id. @param {Segment[]} segments */
  load(segments, id = "") {
    this.segments = segments;
    this.original.load(segments);
    this.index = new Map(segments.map((segment, i) => [segment.segment_id, i]));
    this.notes = segments.map(() => element("span", { class: "note" }));
    const hasSeveral = segments[0]?.document !== segments.at(-1)?.document;
    let lastPlace = "";
    this.options = segments.map((segment, i) => {
      // A place is given where it changes, so that a passage usually takes one line.
      const place = [
        hasSeveral && segment.document,
        ...placeDetails({ ...segment, place: { ...segment.place, start_time: null } }),
      ];
      const where = place.filter(Boolean).join(" · ");
      const heading = where === lastPlace ? "" : element("bdi", { class: "where" }, where);
      lastPlace = where;
      const title = [segment.segment_id, ...placeDetails(segment)].join(" · ");
      const attributes = { role: "option", id: `${this.side}-${i}`, "aria-selected": "false", title };
      const text = textElement(segment);
      text.prepend(heading);
      return element("div", attributes, element("span", { class: "number" }, String(i + 1)), text, this.notes[i]);
    });
    const rows = document.createDocumentFragment();
    for (const option of this.options) rows.append(option);
    this.list.replaceChildren(rows);
    this.cursor = this.start = this.index.get(id) ?? 0;
    this.#showSelection();
  }

  /** The index of the segment that holds this element, or -1. @param {EventTarget | null} target */
  indexOf(target) {
    return Number(/** @type {Element} */ (target).closest("[role=option]")?.id.split("-")[1] ?? -1);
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

  /** Put the cursor on one segment, with no scrolling and no event. @param {number} index */
  placeCursor(index) {
    this.cursor = this.start = index;
    this.#showSelection();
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
    this.original.show(this.segments, this.cursor, this.start);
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

/** @param {DocumentPane} left @param {DocumentPane} right */
export function changeSidesByArrows(left, right) {
  document.addEventListener("keydown", (event) => {
    const pane = { ArrowLeft: left, ArrowRight: right }[event.key];
    if (!pane || hasModifier(event) || /** @type {Element} */ (event.target).closest("select, input, dialog")) return;
    event.preventDefault();
    pane.list.focus();
    pane.scrollTo(pane.cursor);
  });
}
