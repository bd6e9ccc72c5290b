/** The editor's actions: choose counterparts for the current passages, confirm them, and go on to the next. */
import { campaign, control, onPress, readOut, showWork } from "../labelling/controls.js";
import { openHelp } from "../labelling/help.js";
import { rejectsPress, startGuard } from "../labelling/press_guard.js";
import { isolate } from "../lib/direction.js";
import { find, showStatus, showWarning } from "../lib/dom.js";
import { plural, truncate } from "../lib/format.js";
import { showDraft } from "../lib/save_status.js";
import { Alignment, sameAnswer, sameSet } from "./alignment.js";
import { Board } from "./board.js";
import { Comments } from "./comments.js";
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

const MAX_UNDOS = 500;

/** @type {{grades: string[], defaultGrade: string}} */
const settings = /** @type {any} */ (campaign.widgetSettings);

export class Editor {
  board = new Board(settings);
  /** @type {Alignment | undefined} */
  alignment;
  /** Why nothing can be changed now, if so. */
  lockReason = "";
  /** What has been chosen by hand for the current passages, and not confirmed. @type {Partial<Answer>} */
  #draft = {};
  /** Further left passages of the block that is being made. @type {Set<string>} */
  #marked = new Set();
  #isAdding = false;
  /** Whether the person has moved the right cursor since they came to this passage. */
  #hasMovedRight = false;
  /** @type {{blocks: Block[], at: string}[]} */
  #undoStack = [];
  #comments = new Comments(this.board.left.list, (id) => this.#saveComment(id));
  #page;
  #panel;

  /** @param {Page} page */
  constructor(page) {
    const { left, right } = this.board;
    this.#page = page;
    this.#panel = new Panel(settings, {
      pick: (index) => this.#pick(index),
      grade: (label) => this.#amend({ label }),
      tag: (tag) => this.#amend({ tags: toggled(this.#choice()?.tags ?? this.#draft.tags ?? [], tag) }),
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
      several: () => this.#setAdding(!this.#isAdding),
      mark: () => this.#mark(left.selectedIds),
      skip: () => this.#commit([{ left: this.#selection, action: "skip" }], "Skipped"),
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
    this.#undoStack.length = 0;
    if (!at) this.#comments.unsaved.clear();
    showWork();
    this.board.load(alignment, at || (alignment.ids.find((id) => alignment.isOpen(id)) ?? alignment.ids[0]));
    this.#marked.clear();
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
    const [id, choice] = [board.left.id, this.#choice()];
    const isEdited = Object.keys(this.#draft).length > 0;
    const isDone = !isEdited && !alignment.openCount && !this.#marked.size;
    board.right.showMatches(choice?.right ?? []);
    board.right.box.classList.toggle("unconfirmed", isEdited || !alignment.states.get(id)?.answer);
    const options = alignment.states.has(id) ? this.#page.options?.(id) ?? [] : [];
    this.#panel.show({ options, choice: choice ?? this.#draft, isDone });
    control("undo").disabled = !this.#undoStack.length;
    showDraft(this.hasUnsavedComment);
    if (reveals && !this.#hasMovedRight) this.#reveal(false);
    board.redraw();
    this.#page.onChange?.();
  }

  /** The passages that an answer is for, in reading order. */
  get #selection() {
    const chosen = new Set([...this.board.left.selectedIds, ...this.#marked]);
    return [...chosen].filter((id) => this.alignment?.states.has(id)).sort((a, b) => this.#row(a) - this.#row(b));
  }

  /** @param {string} id */
  #row(id) {
    return this.board.left.index.get(id) ?? -1;
  }

  /** What Enter would confirm for the current passage, if anything. @returns {Answer | undefined} */
  #choice(id = this.board.left.id, draft = this.#draft, isPress = false) {
    const answer = this.alignment?.states.get(id)?.answer;
    const right = draft.right ?? answer?.right ?? this.#page.suggested?.(id, isPress);
    if (!right) return undefined;
    const label = right.length ? draft.label ?? answer?.label ?? this.#usualGrade(id, right) : null;
    return { right, label, tags: draft.tags ?? answer?.tags ?? [] };
  }

  /** The same words get the highest grade without a key. @param {string} id @param {string[]} right */
  #usualGrade(id, right) {
    const other = this.board.right.segments[this.board.right.index.get(right[0]) ?? -1];
    const isSame = right.length === 1 && other?.text.trim() === this.alignment?.passages.get(id)?.text.trim();
    return isSame ? settings.grades[settings.grades.length - 1] : settings.defaultGrade;
  }

  /** @param {string} id */
  #proposals(id) {
    const isChosen = this.#draft.right && (this.#marked.has(id) || this.board.left.selectedIds.includes(id));
    if (isChosen) return [{ right: this.#draft.right ?? [], kind: "proposed" }];
    return this.alignment?.isOpen(id) ? this.#page.proposals?.(id) ?? [] : [];
  }

  /** @param {boolean} isReadingOn */
  #reveal(isReadingOn) {
    const id = this.board.left.id;
    const right = this.#choice()?.right ?? [];
    const shown = right.length
      ? right
      : this.#page.options?.(id).flatMap(({ answer }) => answer?.right ?? []).slice(0, 1) ?? [];
    this.board.reveal(shown, isReadingOn);
    const pane = this.board.right;
    if (shown.length && pane.index.has(shown[0])) pane.placeCursor(pane.index.get(shown[0]) ?? 0);
  }

  #onMove(isReadingOn = false) {
    const { left } = this.board;
    if (left.start === left.cursor && !this.#marked.size) {
      this.#draft = {};
      this.#setAdding(false);
    }
    this.#hasMovedRight = false;
    this.#comments.show(left.id, this.alignment?.states.get(left.id));
    this.#reveal(isReadingOn);
    this.refresh();
    const texts = this.#choice()?.right.map((id) =>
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
    if (linked) left.move(this.#row(linked));
  }

  /** Add right segments to the choice, or take them out. The first new one replaces what was not chosen by hand. */
  #toggle(/** @type {string[]} */ ids, isAdding = false) {
    const chosen = this.#choice()?.right ?? [];
    if (ids.every((id) => chosen.includes(id))) return this.#edit(chosen.filter((id) => !ids.includes(id)));
    this.#edit(this.#draft.right || isAdding || this.#isAdding ? [...new Set([...chosen, ...ids])] : ids);
  }

  /** @param {string[]} right */
  #edit(right) {
    this.#draft.right = right;
    this.refresh();
  }

  /** @param {string[]} ids */
  #mark(ids) {
    for (const id of ids.filter((id) => this.alignment?.states.has(id))) {
      if (!this.#marked.delete(id)) this.#marked.add(id);
      this.board.left.options[this.#row(id)].classList.toggle("marked", this.#marked.has(id));
    }
    this.refresh();
  }

  /** @param {boolean} isOn */
  #setAdding(isOn) {
    this.#isAdding = isOn;
    control("several").ariaPressed = String(isOn);
  }

  /** @param {number} index of an option in the panel */
  #pick(index) {
    const answer = this.#page.options?.(this.board.left.id, true)[index]?.answer;
    if (answer && this.#isAdding) this.#toggle(answer.right);
    else if (answer) this.#confirm(answer);
  }

  /** A grade or tags change the current block at once, or else wait for its counterparts. @param {Partial<Answer>} change */
  #amend(change) {
    const id = this.board.left.id;
    const answer = this.alignment?.states.get(id)?.answer;
    if (!this.alignment || !answer || this.#draft.right) {
      Object.assign(this.#draft, change);
      return this.refresh();
    }
    const amended = { ...answer, ...change, ...(answer.right.length ? {} : { label: null }) };
    this.#commit([{ left: this.alignment.mates(id), ...amended }], this.board.describe(amended), false);
  }

  #accept() {
    const { left, right } = this.board;
    const isOnRight = right.list === document.activeElement && this.#hasMovedRight && !this.#draft.right;
    if (isOnRight) return this.#confirm({ right: right.selectedIds });
    const isEdited = Object.keys(this.#draft).length > 0 || this.#marked.size > 0;
    if (rejectsPress("accept")) return;
    if (!isEdited && this.#selection.length > 1) return this.#acceptRun(Math.max(left.start, left.cursor));
    if (isEdited || (this.alignment?.isOpen(left.id) && !this.alignment.state(left.id).answer))
      return this.#confirm({});
    if (this.alignment?.openCount) this.#step(1, true);
    else if (this.hasUnsavedComment) showWarning("Answer the passage that has your comment, or delete it, first.");
    else this.#page.onFinish?.();
  }

  #join() {
    const above = this.board.left.segments.slice(0, this.#row(this.#selection[0]));
    const answer = above.map(({ segment_id }) => this.alignment?.states.get(segment_id)?.answer).findLast((one) =>
      one?.right.length
    );
    if (answer) this.#confirm(answer);
    else showWarning("No passage above has a counterpart.");
  }

  /** Make the chosen passages one block. @param {Partial<Answer>} change to the draft */
  #confirm(change) {
    const left = this.#selection;
    const answer = this.#choice(undefined, { ...this.#draft, ...change }, true);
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
      const answer = this.#choice(id, id === left.id ? this.#draft : {}, true);
      if (!answer) break;
      blocks.push({ left: [id], ...answer });
    }
    if (!blocks.length) return showWarning("There is no suggestion to accept here.");
    this.#commit(blocks, `${plural(blocks.length, "suggestion")} accepted`, true, true);
  }

  /**
   * Store blocks, as one step to undo. One that continues its neighbour's answer joins that block.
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
    if (!alignment.passages.get(ids[0])?.training)
      this.#undoStack.push({ blocks: alignment.snapshot(ids), at: ids[0] });
    if (this.#undoStack.length > MAX_UNDOS) this.#undoStack.shift();
    this.#send(blocks.flatMap((block) => this.#comments.attachTo(block)), summary, true);
    if (goesOn && replaced > 1) showWarning(`${summary}. This changed ${replaced} earlier answers; U undoes it.`);
    else showStatus(summary);
    if (goesOn) this.#advance(ids[ids.length - 1]);
    else this.refresh();
  }

  /** @param {Block[]} blocks @param {string} summary @param {boolean} isNew false for an undo */
  #send(blocks, summary, isNew) {
    const alignment = /** @type {Alignment} */ (this.alignment);
    for (const block of blocks) {
      if (isNew && block.right) {
        const suggested = alignment.state(block.left[0]).answer
          ? []
          : block.left.map((id) => this.#page.suggested?.(id, true));
        const isAccepted = suggested.every((right) => right && sameSet(right, block.right ?? []));
        if (suggested.some(Boolean)) block.suggestion = isAccepted ? "accepted" : "changed";
        block.joins = [...new Set([...block.joins ?? [], ...this.#neighbours(alignment, block)])];
      }
      block.revision = alignment.revisionOf(block.left);
      alignment.apply(block);
    }
    const first = alignment.passages.get(blocks[0].left[0])?.text ?? "";
    this.#page.save?.(blocks, `${summary} (“${isolate(truncate(first, 70))}”).`);
  }

  /** The passages of the blocks just above and below that have the same counterparts, grade and tags. */
  #neighbours(/** @type {Alignment} */ alignment, /** @type {Block} */ block) {
    const rows = [this.#row(block.left[0]) - 1, this.#row(block.left[block.left.length - 1]) + 1];
    const beside = block.right?.length ? rows.map((row) => this.board.left.segments[row]?.segment_id) : [];
    const same = beside.filter((id) => sameAnswer(alignment.states.get(id)?.answer, /** @type {Answer} */ (block)));
    return same.flatMap((id) => alignment.mates(id));
  }

  /** Go on to the next open passage after this one, or else the first. @param {string} id */
  #advance(id) {
    const { left } = this.board;
    for (const marked of this.#marked) left.options[this.#row(marked)].classList.remove("marked");
    const from = Math.min(this.#row(id), ...[...this.#marked].map((marked) => this.#row(marked)));
    this.#marked.clear();
    left.placeCursor(this.#nextOpen(from, 1, true) ?? this.#row(id));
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
    const step = this.#undoStack.pop();
    if (!step) return;
    this.#send(step.blocks, "Undo", false);
    this.board.left.move(this.#row(step.at));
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
