/** Applies blocks to a stretch's alignment, hands them to the page to save, and keeps the steps to undo. */
import { isolate } from "../lib/direction.js";
import { truncate } from "../lib/format.js";
import { sameAnswer, sameSet } from "./alignment.js";

/** @typedef {import("./alignment.js").Answer} Answer @typedef {import("./alignment.js").Block} Block */

const MAX_UNDOS = 500;

export class BlockWriter {
  /** @type {{blocks: Block[], at: string}[]} */
  #undoStack = [];
  #alignment;
  #board;
  #page;

  /**
   * @param {import("./alignment.js").Alignment} alignment @param {import("./board.js").Board} board
   * @param {import("./editor.js").Page} page
   */
  constructor(alignment, board, page) {
    this.#alignment = alignment;
    this.#board = board;
    this.#page = page;
  }

  get canUndo() {
    return this.#undoStack.length > 0;
  }

  /**
   * Store blocks, as one step to undo. One that continues its neighbour's answer joins that block.
   * @param {string[]} ids their left passages, in reading order @param {Block[]} blocks @param {string} summary
   */
  write(ids, blocks, summary) {
    if (!this.#alignment.passages.get(ids[0])?.training)
      this.#undoStack.push({ blocks: this.#alignment.snapshot(ids), at: ids[0] });
    if (this.#undoStack.length > MAX_UNDOS) this.#undoStack.shift();
    this.#send(blocks, summary, true);
  }

  /** @returns the first passage of the step that was undone, if there was one */
  undo() {
    const step = this.#undoStack.pop();
    if (step) this.#send(step.blocks, "Undo", false);
    return step?.at;
  }

  /** @param {Block[]} blocks @param {string} summary @param {boolean} isNew false for an undo */
  #send(blocks, summary, isNew) {
    const alignment = this.#alignment;
    for (const block of blocks) {
      if (isNew && block.right) {
        const suggested = alignment.state(block.left[0]).answer
          ? []
          : block.left.map((id) => this.#page.suggested?.(id, true));
        const isAccepted = suggested.every((right) => right && sameSet(right, block.right ?? []));
        if (suggested.some(Boolean)) block.suggestion = isAccepted ? "accepted" : "changed";
        block.joins = [...new Set([...block.joins ?? [], ...this.#neighbours(block)])];
      }
      block.revision = alignment.revisionOf(block.left);
      alignment.apply(block);
    }
    const first = alignment.passages.get(blocks[0].left[0])?.text ?? "";
    this.#page.save?.(blocks, `${summary} (“${isolate(truncate(first, 70))}”).`);
  }

  /** The passages of the blocks just above and below that have the same counterparts, grade and tags. */
  #neighbours(/** @type {Block} */ block) {
    const [alignment, board] = [this.#alignment, this.#board];
    const rows = [board.row(block.left[0]) - 1, board.row(block.left[block.left.length - 1]) + 1];
    const beside = block.right?.length ? rows.map((row) => board.left.segments[row]?.segment_id) : [];
    const same = beside.filter((id) => sameAnswer(alignment.states.get(id)?.answer, /** @type {Answer} */ (block)));
    return same.flatMap((id) => alignment.mates(id));
  }
}
