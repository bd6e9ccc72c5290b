/** The block that is being made: its left passages, and what has been chosen for them and not yet confirmed. */
import { control } from "../labelling/controls.js";

/** @typedef {import("./alignment.js").Answer} Answer */

export class Draft {
  /** What has been chosen by hand. @type {Partial<Answer>} */
  chosen = {};
  /** Left passages of the block, beside the selected ones. @type {Set<string>} */
  marked = new Set();
  #isAdding = false;
  #editor;
  #suggested;
  #settings;

  /**
   * @param {{board: import("./board.js").Board, alignment?: import("./alignment.js").Alignment}} editor
   * @param {import("./editor.js").Page["suggested"]} suggested @param {{grades: string[], defaultGrade: string}} settings
   */
  constructor(editor, suggested, settings) {
    this.#editor = editor;
    this.#suggested = suggested;
    this.#settings = settings;
  }

  get isEdited() {
    return Object.keys(this.chosen).length > 0;
  }

  /** Whether a pick adds to the counterparts, rather than confirming. */
  get isAdding() {
    return this.#isAdding;
  }

  set isAdding(isOn) {
    this.#isAdding = isOn;
    control("several").ariaPressed = String(isOn);
  }

  /** The passages that an answer is for, in reading order. */
  get passages() {
    const { board, alignment } = this.#editor;
    const ids = new Set([...board.left.selectedIds, ...this.marked]);
    return [...ids].filter((id) => alignment?.states.has(id)).sort((a, b) => board.row(a) - board.row(b));
  }

  /** What Enter would confirm for a passage, if anything. @returns {Answer | undefined} */
  answer(id = this.#editor.board.left.id, chosen = this.chosen, isPress = false) {
    const given = this.#editor.alignment?.states.get(id)?.answer;
    const right = chosen.right ?? given?.right ?? this.#suggested?.(id, isPress);
    if (!right) return undefined;
    const label = right.length ? chosen.label ?? given?.label ?? this.#usualGrade(id, right) : null;
    return { right, label, tags: chosen.tags ?? given?.tags ?? [] };
  }

  /** Add right segments, or take them out. The first new one replaces what was not chosen by hand. @param {string[]} ids */
  toggleRight(ids, isAdding = false) {
    const before = this.answer()?.right ?? [];
    if (ids.every((id) => before.includes(id))) this.chosen.right = before.filter((id) => !ids.includes(id));
    else this.chosen.right = this.chosen.right || isAdding || this.#isAdding ? [...new Set([...before, ...ids])] : ids;
  }

  /** @param {string[]} ids of left passages */
  toggleMarks(ids) {
    const { board, alignment } = this.#editor;
    for (const id of ids.filter((id) => alignment?.states.has(id))) {
      if (!this.marked.delete(id)) this.marked.add(id);
      board.left.options[board.row(id)].classList.toggle("marked", this.marked.has(id));
    }
  }

  /** The same words get the highest grade without a key. @param {string} id @param {string[]} right */
  #usualGrade(id, right) {
    const [{ board, alignment }, { grades, defaultGrade }] = [this.#editor, this.#settings];
    const other = board.right.segments[board.right.index.get(right[0]) ?? -1];
    const isSame = right.length === 1 && other?.text.trim() === alignment?.passages.get(id)?.text.trim();
    return isSame ? grades[grades.length - 1] : defaultGrade;
  }
}
