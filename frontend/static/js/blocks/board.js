/** Draw a stretch: both documents, what each passage answers to, and what is only proposed. */
import { element, find, setText } from "../lib/dom.js";
import { labelTitle } from "../lib/format.js";
import { drawConnectors, weightOf } from "../side_by_side/connectors.js";
import { changeSidesByArrows, DocumentPane } from "../side_by_side/document_pane.js";
import { enableSearch } from "../side_by_side/search.js";

/**
 * @typedef {import("./alignment.js").Alignment} Alignment
 * @typedef {{right: string[], kind: string}} Proposal drawn with the class `kind`, and not confirmed
 */

const MAX_LINES = 12; // for one passage

export class Board {
  left = new DocumentPane("left");
  right = new DocumentPane("right");
  /** @type {Alignment | undefined} */
  alignment;
  /** What is proposed for a passage. @type {(id: string) => Proposal[]} */
  proposals = () => [];
  #frame = 0;
  #shownTop = 0;

  /** @param {{grades: string[], defaultGrade: string}} settings */
  constructor(settings) {
    this.settings = settings;
    changeSidesByArrows(this.left, this.right);
    for (const pane of [this.left, this.right]) {
      enableSearch(pane);
      pane.list.addEventListener("scroll", () => this.#onScroll(pane), { passive: true });
      pane.addEventListener("enter", () => {
        for (const one of [this.left, this.right]) one.box.classList.toggle("current", one === pane);
      });
    }
    new ResizeObserver(() => this.redraw()).observe(find(".side-by-side"));
  }

  /** @param {Alignment} alignment @param {string} id where the cursor starts */
  load(alignment, id) {
    const { left, context, right, title } = alignment.stretch;
    this.alignment = alignment;
    this.left.load([...left, ...context].sort((a, b) => a.row - b.row), id);
    this.right.load(right);
    this.left.list.scrollTop = this.right.list.scrollTop = 0;
    this.left.segments.forEach(({ segment_id }, i) => {
      this.left.options[i].classList.toggle("context", !alignment.states.has(segment_id));
    });
    setText(find("h2", this.left.box), title);
    setText(find("h2", this.right.box), [...new Set(right.map((segment) => segment.document))].join(", "));
  }

  /** A left passage's place in its pane. @param {string} id */
  row(id) {
    return this.left.index.get(id) ?? -1;
  }

  /** The numbers of these right segments, with runs as ranges. @param {string[]} ids */
  numbers(ids) {
    const found = ids.flatMap((id) => this.right.index.get(id) ?? []).map((i) => i + 1).sort((a, b) => a - b);
    const ranges = found.flatMap((n, i) => {
      const [continues, goesOn] = [found[i - 1] === n - 1, found[i + 1] === n + 1];
      return continues && goesOn ? [] : `${continues ? "–" : i ? ", " : ""}${n}`;
    });
    return [ranges.join(""), found.length < ids.length && "edited text"].filter(Boolean).join(", ");
  }

  /** An answer in a few words. @param {import("./alignment.js").Answer} answer */
  describe({ right, label, tags }) {
    const grade = label && label !== this.settings.defaultGrade ? labelTitle(label) : "";
    return [right.length ? `→ ${this.numbers(right)}` : "No counterpart", grade, ...tags].filter(Boolean).join(" · ");
  }

  /** Keep the cursor near the top, so that the passages to come are in view, and bring its counterparts in too. */
  reveal(/** @type {string[]} */ counterparts, isReadingOn = false) {
    const { list, options, cursor } = this.left;
    const top = options[cursor]?.offsetTop ?? 0;
    if (isReadingOn && (top > list.scrollTop + list.clientHeight / 2 || top < list.scrollTop))
      list.scrollTop = Math.max(options[cursor - 1]?.offsetTop ?? 0, top - list.clientHeight / 4);
    else this.left.scrollTo(cursor);
    this.#shownTop = list.scrollTop;
    this.#follow(cursor, counterparts);
  }

  /** Redraw what is in view, before the next frame. */
  redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  /** The right side follows when a person scrolls the left. @param {DocumentPane} pane */
  #onScroll(pane) {
    if (pane === this.left && pane.list.scrollTop !== this.#shownTop) {
      this.#shownTop = pane.list.scrollTop;
      const [first, last] = pane.inView;
      for (let i = Math.ceil((2 * first + last) / 3); i <= last; i++) {
        const id = pane.segments[i].segment_id;
        const right = this.alignment?.states.get(id)?.answer?.right ?? this.proposals(id)[0]?.right ?? [];
        if (this.#follow(i, right)) break;
      }
    }
    this.redraw();
  }

  /** Put a passage's counterparts level with it, unless they are well in view. @param {number} i @param {string[]} ids */
  #follow(i, ids) {
    const rows = ids.flatMap((id) => this.right.options[this.right.index.get(id) ?? -1] ?? []);
    if (!rows.length || !this.left.options[i]) return false;
    const { list } = this.right;
    const top = Math.min(...rows.map((row) => row.offsetTop));
    const bottom = Math.max(...rows.map((row) => row.offsetTop + row.offsetHeight));
    if (top < list.scrollTop || bottom > list.scrollTop + 0.75 * list.clientHeight) {
      const level = this.left.options[i].offsetTop - this.left.list.scrollTop;
      list.scrollTop = top - Math.max(Math.min(level, list.clientHeight / 3, list.clientHeight - (bottom - top)), 0);
    }
    return true;
  }

  #draw() {
    const { left, right, alignment } = this;
    if (!alignment || !left.options.length) return;
    const [[first, last], [top, bottom]] = [left.inView, right.options.length ? right.inView : [0, 0]];
    /** @type {import("../side_by_side/connectors.js").Line[]} */
    const lines = [];
    const rows = [];
    for (let i = first; i <= last; i++) {
      const id = left.segments[i].segment_id;
      const answer = alignment.states.get(id)?.answer;
      const proposals = this.proposals(id);
      const confirmed = answer ? [{ right: answer.right, kind: weightOf(this.settings.grades, answer.label) }] : [];
      for (const { right: ids, kind } of [...confirmed, ...proposals]) {
        for (const j of ids.slice(0, MAX_LINES).flatMap((one) => right.index.get(one) ?? [])) {
          const kinds = [kind, i === left.cursor ? "chosen" : (j < top || j > bottom) && "out-of-view"];
          lines.push({ i, j, kind: kinds.filter(Boolean).join(" ") });
        }
      }
      rows.push({ i, proposals });
    }
    drawConnectors(left, right, lines);
    for (const { i, proposals } of rows) this.#drawNote(alignment, i, proposals);
  }

  /** @param {Alignment} alignment @param {number} i @param {Proposal[]} proposals */
  #drawNote(alignment, i, proposals) {
    const { segments, options, notes } = this.left;
    const id = segments[i].segment_id;
    const state = alignment.states.get(id);
    if (!state) return;
    const isOpen = alignment.isOpen(id);
    const suggested = isOpen && proposals.find(({ kind }) => kind === "suggested");
    const settled = state.answer ? this.describe(state.answer) : state.isSkipped ? "Skipped" : "";
    const waiting = alignment.passages.get(id)?.status === "disputed" ? "Differs" : "";
    const words = suggested
      ? `${suggested.right.length ? `→ ${this.numbers(suggested.right)}` : "None"}?`
      : settled || waiting;
    const text = `${state.comment ? "✎ " : ""}${words}`;
    const above = alignment.states.get(segments[i - 1]?.segment_id);
    options[i].classList.toggle("open", isOpen);
    options[i].classList.toggle("joined", Boolean(state.answer?.right.length) && above?.block === state.block);
    if (notes[i].textContent === text) return;
    /** @type {Record<string, string>} */
    const attributes = suggested
      ? { class: "accept", title: "Accept the suggestions down to here" }
      : { title: state.comment || text };
    notes[i].replaceChildren(element("bdi", { dir: "ltr", ...attributes }, text));
  }
}
