/** The editor's actions: choose counterparts for the current passages, confirm them, and go on to the next. */
import { campaign, control, onPress, readOut, showWork } from "../labelling/controls.js";
import { openHelp } from "../labelling/help.js";
import { rejectsPress, startGuard } from "../labelling/press_guard.js";
import { find, showStatus, showWarning } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { showDraft } from "../lib/save_status.js";
import { Alignment } from "./alignment.js";
import { BlockWriter } from "./block_writer.js";
import { Board } from "./board.js";
import { Comments } from "./comments.js";
import { Draft } from "./draft.js";
import { Panel } from "./panel.js";

/**
 * @typedef {import("./alignment.js").Answer} Answer @typedef {import("./alignment.js").Block} Block
 * @typedef {object} Page What a page gives its editor.
 * @property {(blocks: Block[], summary: string) => void} [save] without it, the page only reads
 * @property {(id: string, isPress: boolean) => string[] | undefined} [suggested] the latest, or for a press what was seen
 * @property {(id: string) => import("./board.js").Proposal[]} [proposals] to draw
 * @property {(id: string, isPress?: boolean) => import("./panel.js").Option[]} [options] to pick with a digit
 * @property {() => void} [onFinish] when Enter is pressed, and no passage is left
 * @property {() => void} [onChange]
 */

/** @type {{grades: string[], defaultGrade: string}} */
const settings = /** @type {any} */ (campaign.widgetSettings);

export class Editor {
  board = new Board(settings);
  /** @type {Alignment | undefined} */
  alignment;
  /** Why nothing can be changed now, if so. */
  lockReason = "";
  /** Whether the person has moved the right cursor since they came to this passage. */
  #hasMovedRight = false;
  /** @type {BlockWriter | undefined} */
  #writer;
  #comments = new Comments(this.board.left.list, (id) => this.#saveComment(id));
  #draft;
  #page;
  #panel;

  /** @param {Page} page */
  constructor(page) {
    const { left, right } = this.board;
    this.#page = page;
    this.#draft = new Draft(this, page.suggested, settings);
    this.#panel = new Panel(settings, {
      pick: (index) => this.#pick(index),
      grade: (label) => this.#amend({ label }),
      tag: (tag) => this.#amend({ tags: toggled(this.#draft.answer()?.tags ?? this.#draft.chosen.tags ?? [], tag) }),
    });
    this.board.proposals = (id) => this.#proposals(id);
    left.addEventListener("move", () => this.#onMove());
    right.addEventListener("move", () => (this.#hasMovedRight = true));
    left.addEventListener("press", (event) => this.#onPressLeft(/** @type {CustomEvent} */ (event)));
    right.addEventListener("press", (event) => this.#onPressRight(/** @type {CustomEvent} */ (event)));
    right.list.addEventListener("keydown", (event) => this.#onSpace(event, () => this.#toggle(right.selectedIds)));
    left.list.addEventListener("keydown", (event) => this.#onSpace(event, () => this.#mark(left.selectedIds)));
    onPress({
      accept: () => this.#accept(),
      "accept-run": () => this.#acceptRun(this.#lastInView()),
      none: () => this.#confirm({ right: [] }),
      join: () => this.#join(),
      several: () => (this.#draft.isAdding = !this.#draft.isAdding),
      mark: () => this.#mark(left.selectedIds),
      skip: () => this.#commit([{ left: this.#draft.passages, action: "skip" }], "Skipped"),
      previous: () => this.#step(-1),
      next: () => this.#step(1),
      search: () => find("input", right.box).focus(),
      undo: () => this.#undo(),
      comment: () => this.#comments.input.focus(),
      help: openHelp,
    });
  }

  /**
   * Show a stretch, from its first open passage or from where the cursor was.
   * @param {import("./alignment.js").Stretch} stretch @param {Block[]} unsent what waits in the outbox for it
   */
  open(stretch, unsent = []) {
    const at = this.alignment?.stretch.id === stretch.id ? this.board.left.id : "";
    const alignment = (this.alignment = new Alignment(stretch));
    // An entry that the server had already is told by its revision.
    for (const block of unsent) if (block.revision === alignment.revisionOf(block.left)) alignment.apply(block);
    this.#writer = new BlockWriter(alignment, this.board, this.#page);
    if (!at) this.#comments.unsaved.clear();
    showWork();
    this.board.load(alignment, at || (alignment.ids.find((id) => alignment.isOpen(id)) ?? alignment.ids[0]));
    this.#draft.marked.clear();
    this.#onMove(true);
    if (!this.#comments.input.matches(":focus")) this.board.left.list.focus({ preventScroll: true });
    startGuard();
  }

  close() {
    this.alignment = undefined;
    control("undo").disabled = true;
  }

  get hasUnsavedComment() {
    return this.#comments.unsaved.size > 0;
  }

  /** Draw the current choice again, as after new suggestions. */
  refresh(reveals = false) {
    const { alignment, board } = this;
    if (!alignment) return;
    const [id, choice] = [board.left.id, this.#draft.answer()];
    const isEdited = this.#draft.isEdited;
    const isDone = !isEdited && !alignment.openCount && !this.#draft.marked.size;
    board.right.showMatches(choice?.right ?? []);
    board.right.box.classList.toggle("unconfirmed", isEdited || !alignment.states.get(id)?.answer);
    const options = alignment.states.has(id) ? this.#page.options?.(id) ?? [] : [];
    this.#panel.show({ options, choice: choice ?? this.#draft.chosen, isDone });
    control("undo").disabled = !this.#writer?.canUndo;
    showDraft(this.hasUnsavedComment);
    if (reveals && !this.#hasMovedRight) this.#reveal(false);
    board.redraw();
    this.#page.onChange?.();
  }

  /** @param {string} id */
  #proposals(id) {
    const isChosen = this.#draft.chosen.right
      && (this.#draft.marked.has(id) || this.board.left.selectedIds.includes(id));
    if (isChosen) return [{ right: this.#draft.chosen.right ?? [], kind: "proposed" }];
    return this.alignment?.isOpen(id) ? this.#page.proposals?.(id) ?? [] : [];
  }

  /** @param {boolean} isReadingOn */
  #reveal(isReadingOn) {
    const id = this.board.left.id;
    const right = this.#draft.answer()?.right ?? [];
    const shown = right.length
      ? right
      : this.#page.options?.(id).flatMap(({ answer }) => answer?.right ?? []).slice(0, 1) ?? [];
    this.board.reveal(shown, isReadingOn);
    const pane = this.board.right;
    if (shown.length && pane.index.has(shown[0])) pane.placeCursor(pane.index.get(shown[0]) ?? 0);
  }

  #onMove(isReadingOn = false) {
    const { left } = this.board;
    if (left.start === left.cursor && !this.#draft.marked.size) {
      this.#draft.chosen = {};
      this.#draft.isAdding = false;
    }
    this.#hasMovedRight = false;
    this.#comments.show(left.id, this.alignment?.states.get(left.id));
    this.#reveal(isReadingOn);
    this.refresh();
    const texts = this.#draft.answer()?.right.map((id) =>
      this.board.right.segments[this.board.right.index.get(id) ?? -1]?.text ?? ""
    );
    readOut(...(texts ? texts.length ? texts : ["No counterpart"] : []));
  }

  /** @param {KeyboardEvent} event @param {() => void} action */
  #onSpace(event, action) {
    if (event.key !== " " || !this.#page.save) return;
    event.preventDefault();
    action();
  }

  /** @param {CustomEvent<{index: number, event: MouseEvent}>} press */
  #onPressLeft(press) {
    const { index, event } = press.detail;
    const isAccept = /** @type {Element} */ (event.target).matches(".accept");
    if (index < 0 || !this.#page.save || !(isAccept || event.ctrlKey || event.metaKey)) return;
    press.preventDefault();
    if (isAccept) this.#acceptRun(index);
    else this.#mark([this.board.left.segments[index].segment_id]);
  }

  /** @param {CustomEvent<{index: number, event: MouseEvent}>} press */
  #onPressRight(press) {
    const { index, event } = press.detail;
    const { left, right } = this.board;
    if (index < 0) return;
    press.preventDefault();
    right.move(index, event.shiftKey);
    if (this.#page.save) {
      if (event.shiftKey) this.#edit(right.selectedIds);
      else this.#toggle([right.id], event.ctrlKey || event.metaKey);
      return;
    }
    const linked = this.alignment?.ids.find((id) => this.alignment?.state(id).answer?.right.includes(right.id));
    if (linked) left.move(this.board.row(linked));
  }

  #toggle(/** @type {string[]} */ ids, isAdding = false) {
    this.#draft.toggleRight(ids, isAdding);
    this.refresh();
  }

  /** @param {string[]} right */
  #edit(right) {
    this.#draft.chosen.right = right;
    this.refresh();
  }

  /** @param {string[]} ids */
  #mark(ids) {
    this.#draft.toggleMarks(ids);
    this.refresh();
  }

  /** @param {number} index of an option in the panel */
  #pick(index) {
    const answer = this.#page.options?.(this.board.left.id, true)[index]?.answer;
    if (answer && this.#draft.isAdding) this.#toggle(answer.right);
    else if (answer) this.#confirm(answer);
  }

  /** A grade or tags change the current block at once, or else wait for its counterparts. @param {Partial<Answer>} change */
  #amend(change) {
    const id = this.board.left.id;
    const answer = this.alignment?.states.get(id)?.answer;
    if (!this.alignment || !answer || this.#draft.chosen.right) {
      Object.assign(this.#draft.chosen, change);
      return this.refresh();
    }
    const amended = { ...answer, ...change, ...(answer.right.length ? {} : { label: null }) };
    this.#commit([{ left: this.alignment.mates(id), ...amended }], this.board.describe(amended), false);
  }

  #accept() {
    const { left, right } = this.board;
    const isOnRight = right.list === document.activeElement && this.#hasMovedRight && !this.#draft.chosen.right;
    if (isOnRight) return this.#confirm({ right: right.selectedIds });
    const isEdited = this.#draft.isEdited || this.#draft.marked.size > 0;
    if (rejectsPress("accept")) return;
    if (!isEdited && this.#draft.passages.length > 1) return this.#acceptRun(Math.max(left.start, left.cursor));
    if (isEdited || (this.alignment?.isOpen(left.id) && !this.alignment.state(left.id).answer))
      return this.#confirm({});
    if (this.alignment?.openCount) this.#step(1, true);
    else if (this.hasUnsavedComment) showWarning("Answer the passage that has your comment, or delete it, first.");
    else this.#page.onFinish?.();
  }

  #join() {
    const above = this.board.left.segments.slice(0, this.board.row(this.#draft.passages[0]));
    const answer = above.map(({ segment_id }) => this.alignment?.states.get(segment_id)?.answer).findLast((one) =>
      one?.right.length
    );
    if (answer) this.#confirm(answer);
    else showWarning("No passage above has a counterpart.");
  }

  /** Make the chosen passages one block. @param {Partial<Answer>} change to the draft */
  #confirm(change) {
    const left = this.#draft.passages;
    const answer = this.#draft.answer(undefined, { ...this.#draft.chosen, ...change }, true);
    if (!answer) return showWarning("Choose its counterparts first, or press 0 for none.");
    this.#commit([{ left, ...answer }], this.board.describe(answer));
  }

  /** The last passage that can be read to its end. */
  #lastInView() {
    const { inView: [, last], options, list, cursor } = this.board.left;
    const isCut = options[last].offsetTop + options[last].offsetHeight > list.scrollTop + list.clientHeight + 1;
    return Math.max(last - Number(isCut), cursor);
  }

  /** Accept the suggestion of each open passage from the current one, or the top of the view, down to `end`. */
  #acceptRun(/** @type {number} */ end) {
    const { left } = this.board;
    if (rejectsPress("accept")) return;
    const isRange = left.start !== left.cursor;
    const start = isRange ? Math.min(left.start, left.cursor) : Math.max(Math.min(left.cursor, end), left.inView[0]);
    /** @type {Block[]} */
    const blocks = [];
    for (const { segment_id: id } of left.segments.slice(start, end + 1)) {
      if (!this.alignment?.isOpen(id)) continue;
      const answer = this.#draft.answer(id, id === left.id ? this.#draft.chosen : {}, true);
      if (!answer) break;
      blocks.push({ left: [id], ...answer });
    }
    if (!blocks.length) return showWarning("There is no suggestion to accept here.");
    this.#commit(blocks, `${plural(blocks.length, "suggestion")} accepted`, true, true);
  }

  /**
   * Store blocks, unless something speaks against it.
   * @param {Block[]} blocks @param {string} summary @param {boolean} goesOn @param {boolean} isInView if known to be
   */
  #commit(blocks, summary, goesOn = true, isInView = false) {
    const { alignment, board: { left } } = this;
    const ids = blocks.flatMap((block) => block.left);
    if (!alignment || !this.#page.save) return;
    if (this.lockReason) return showWarning(this.lockReason);
    if (!ids.length) return showWarning("This passage is only context. It needs no answer from you.");
    if (!isInView && !left.isSelectionInView) {
      left.scrollTo(left.cursor);
      return showWarning("Nothing changed: the passage was out of view. Check it, and press again.");
    }
    if (ids.some((id) => alignment.passages.get(id)?.training && (alignment.state(id).isOwn || blocks[0].action)))
      return showWarning("A training passage takes one answer, and no skip.");
    const replaced = ids.filter((id) => alignment.state(id).answer && !alignment.isOpen(id)).length;
    this.#writer?.write(ids, blocks.flatMap((block) => this.#comments.attachTo(block)), summary);
    if (goesOn && replaced > 1) showWarning(`${summary}. This changed ${replaced} earlier answers; U undoes it.`);
    else showStatus(summary);
    if (goesOn) this.#advance(ids[ids.length - 1]);
    else this.refresh();
  }

  /** Go on to the next open passage after this one, or else the first. @param {string} id */
  #advance(id) {
    const { left } = this.board;
    const marked = [...this.#draft.marked];
    const from = Math.min(...[id, ...marked].map((one) => this.board.row(one)));
    this.#draft.toggleMarks(marked);
    left.placeCursor(this.#nextOpen(from, 1, true) ?? this.board.row(id));
    this.#onMove(true);
    left.list.focus({ preventScroll: true });
    // The next passage was in view, so only accepting again at once looks like a double tap.
    startGuard((press) => press === "accept");
  }

  /** @param {number} from @param {1 | -1} direction @param {boolean} wraps */
  #nextOpen(from, direction, wraps) {
    const { segments } = this.board.left;
    const isWanted = (/** @type {string} */ id) =>
      this.#page.save ? this.alignment?.isOpen(id) : this.alignment?.states.get(id)?.answer?.right.length;
    for (let step = 1; step <= segments.length; step++) {
      const i = wraps ? (from + step) % segments.length : from + step * direction;
      if (segments[i] && isWanted(segments[i].segment_id)) return i;
    }
    return undefined;
  }

  /** @param {1 | -1} direction */
  #step(direction, wraps = false) {
    const { left } = this.board;
    const next = this.#nextOpen(left.cursor, direction, wraps);
    if (next === undefined) return showStatus(`There is none ${direction > 0 ? "after" : "before"} this passage.`);
    left.placeCursor(next);
    this.#onMove(true);
    left.list.focus({ preventScroll: true });
  }

  #undo() {
    if (this.lockReason) return showWarning(this.lockReason);
    const at = this.#writer?.undo();
    if (at === undefined) return;
    this.board.left.move(this.board.row(at));
    showStatus("Undone");
  }

  /** Store a comment on a passage that has its answer already. @param {string} id */
  #saveComment(id) {
    const { answer, isOwn, isSkipped } = this.alignment?.states.get(id) ?? {};
    const kept = isSkipped ? { action: /** @type {const} */ ("skip") } : answer;
    if (isOwn && kept)
      this.#commit([{ left: [id], ...kept, joins: this.alignment?.mates(id) }], "Comment", false, true);
  }
}

/** @param {string[]} list @param {string} item */
const toggled = (list, item) => (list.includes(item) ? list.filter((other) => other !== item) : [...list, item]);
