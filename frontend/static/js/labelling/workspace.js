/** What the label, history and adjudication pages share: the current question, its answer widget and its comment. */
import { MarksEditor } from "../answers/marks.js";
import { WIDGETS } from "../answers/widgets.js";
import { RETRY_DELAY } from "../lib/api.js";
import { isolate } from "../lib/direction.js";
import { find } from "../lib/dom.js";
import { truncate } from "../lib/format.js";
import { showDraft } from "../lib/save_status.js";
import { setSegments } from "../originals/originals.js";
import { fetchAhead } from "../originals/pictures.js";
import { campaign, onPress, showFailure, showWork } from "./controls.js";
import { openHelp } from "./help.js";
import { endGuard, rejectsPress, startGuard } from "./press_guard.js";

/** @typedef {import("../lib/segments.js").Pair} Pair @typedef {import("../answers/widgets.js").Answer} Answer */

/**
 * @typedef {object} Page What a page gives its workspace.
 * @property {(answer: Answer) => void} onAnswer
 * @property {(pair: Pair) => void} onComment when a comment has changed, and typing has ended
 * @property {(pair: Pair, before: import("../lib/segments.js").Marks) => void} onMarks when tags or spans have changed
 * @property {() => Pair[]} pairs all that may have been given a comment
 */

/** @param {Pair} pair */
const hasUnsavedComment = ({ comment, savedComment = comment }) => comment !== savedComment;

export class Workspace {
  /** The pair that an answer or a comment is for. @type {Pair | undefined} */
  pair;
  /** False until the pair is on screen, so that a key never answers a question that nobody has seen. */
  isAnswerable = false;
  /** @type {HTMLInputElement} */
  #comment = find("#comment");
  /** Counts the questions asked, so that one which loads late knows that it is no longer wanted. */
  #turn = 0;
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    this.submit = (/** @type {Answer} */ answer) => {
      if (!this.isAnswerable || rejectsPress(answer)) return;
      if (answer !== null) this.marks?.markSelection(); // one made by touch or by keys is still open
      page.onAnswer(answer);
    };
    this.widget = WIDGETS[campaign.widget]({
      settings: campaign.widgetSettings,
      currentPair: () => this.pair,
      submit: this.submit,
      onEdit: () => this.updateBadge(),
    });
    this.question = this.widget.question;
    this.marks = document.querySelector("#marks")
      && new MarksEditor(() => (this.isAnswerable ? this.pair : undefined), (pair, before) => {
        pair.hasUnsavedMarks = true;
        page.onMarks(pair, before);
        this.updateBadge();
      });
    onPress({ comment: () => this.#comment.focus(), help: openHelp });
    this.#comment.addEventListener("input", () => this.#editComment());
    this.#comment.addEventListener("blur", () => this.finishComment());
    for (const type of ["beforeunload", "pagehide"]) addEventListener(type, () => this.finishComment());
    this.#comment.addEventListener("keydown", (event) => {
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) this.#comment.blur();
    });
  }

  /**
   * Show a pair and take answers for it. It appears before the next frame unless something must still be fetched.
   * @param {Pair} pair @param {import("../answers/widgets.js").AnswerState} state
   * @param {{draw?: () => void, isNew?: boolean}} [options] a pair that `isNew` has not been read, so it is guarded
   */
  async ask(pair, state, options = {}) {
    const { draw = () => this.question.show(pair), isNew = false } = options;
    const turn = this.#setPair(pair);
    if (this.question.load || this.widget.load) {
      const error = await this.preload(pair);
      if (turn !== this.#turn) return;
      if (error) {
        setTimeout(() => turn === this.#turn && this.ask(pair, state, options), RETRY_DELAY);
        return showFailure(error);
      }
    }
    showWork();
    draw();
    setSegments(pair.left, this.question.texts(pair).length > 1 ? pair.right : undefined);
    this.widget.show(pair, state);
    this.marks?.show(pair, state.opinions);
    this.isAnswerable = true;
    if (isNew) startGuard();
    else endGuard();
  }

  /** Take no answers or comments until the next `ask`. */
  clear() {
    this.#setPair(undefined);
    setSegments();
  }

  /** Hand the page the comment that is being typed. */
  finishComment() {
    if (this.pair && hasUnsavedComment(this.pair)) this.#page.onComment(this.pair);
  }

  /** Note that a pair's answer and comment have gone to the outbox. @param {Pair} pair */
  markSaved(pair) {
    [pair.savedComment, pair.hasUnsavedMarks] = [undefined, false];
    this.updateBadge();
  }

  get hasUnsavedComment() {
    return this.#page.pairs().some(hasUnsavedComment);
  }

  updateBadge() {
    const hasMarks = this.#page.pairs().some((pair) => pair.hasUnsavedMarks);
    showDraft(this.hasUnsavedComment || hasMarks || (this.isAnswerable && Boolean(this.widget.isEdited?.())));
  }

  /** Fetch what is needed to show a pair. @param {Pair} pair @returns {Promise<unknown>} the error, if that failed */
  preload(pair) {
    fetchAhead([pair.left, pair.right]);
    return Promise.all([this.question.load?.(pair), this.widget.load?.(pair)]).then(() => null, (error) => error);
  }

  /** An answer in words. @param {Answer | null} answer null is a skip */
  describe(answer) {
    return answer === null ? "Skipped" : isolate(this.widget.describe(answer));
  }

  /** An answer with its tags, for a row. @param {Answer | null} answer @param {Pair} pair */
  describeWithTags(answer, { tags }) {
    return [this.describe(answer), ...(answer === null ? [] : tags ?? []).map(isolate)].join(" · ");
  }

  /** What to call a request in the notice that it was refused. @param {string} what @param {Pair} pair */
  summary(what, pair) {
    return `${what} (${this.question.texts(pair).map((text) => `“${isolate(truncate(text, 70))}”`).join(" and ")}).`;
  }

  #editComment() {
    if (!this.pair) return;
    this.pair.savedComment ??= this.pair.comment;
    this.pair.comment = this.#comment.value;
    this.updateBadge();
  }

  /** @param {Pair | undefined} pair */
  #setPair(pair) {
    [this.pair, this.isAnswerable] = [pair, false];
    if (this.#comment.value !== (pair?.comment ?? "")) this.#comment.value = pair?.comment ?? "";
    for (const button of document.querySelectorAll("[data-needs-pair]")) button.toggleAttribute("disabled", !pair);
    this.updateBadge();
    return ++this.#turn;
  }
}
