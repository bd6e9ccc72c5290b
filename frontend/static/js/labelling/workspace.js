/** What the label, history and adjudication pages share: the current question, its answer widget and its comment. */
import { WIDGETS } from "../answers/widgets.js";
import { RETRY_DELAY } from "../lib/api.js";
import { find } from "../lib/dom.js";
import { truncate } from "../lib/format.js";
import { campaign, onPress, showFailure, showWork } from "./controls.js";
import { openHelp } from "./help.js";

/** @typedef {import("../lib/segments.js").Pair} Pair @typedef {import("../answers/widgets.js").Answer} Answer */

export class Workspace {
  /** The pair that an answer or a comment is for. @type {Pair | undefined} */
  pair;
  /** False until the pair is on screen, so that a key never answers a question that nobody has seen. */
  isAnswerable = false;
  /** @type {HTMLInputElement} */
  #comment = find("#comment");
  /** Counts the questions asked, so that one which loads late knows that it is no longer wanted. */
  #turn = 0;

  /** @param {(answer: Answer) => void} onAnswer @param {(pair: Pair) => void} onComment when typing has ended */
  constructor(onAnswer, onComment) {
    this.submit = (/** @type {Answer} */ answer) => this.isAnswerable && onAnswer(answer);
    const context = { settings: campaign.widgetSettings, currentPair: () => this.pair, submit: this.submit };
    this.widget = WIDGETS[campaign.widget](context);
    this.question = this.widget.question;
    onPress({ comment: () => this.#comment.focus(), help: openHelp });
    this.#comment.addEventListener("input", () => this.pair && (this.pair.comment = this.#comment.value));
    this.#comment.addEventListener("change", () => this.pair && onComment(this.pair));
    this.#comment.addEventListener("keydown", (event) => {
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) this.#comment.blur();
    });
  }

  /**
   * Show a pair and take answers for it. It appears before the next frame unless something must still be fetched.
   * @param {Pair} pair @param {import("../answers/widgets.js").AnswerState} state @param {() => void} [draw]
   */
  async ask(pair, state, draw = () => this.question.show(pair)) {
    const turn = this.#setPair(pair);
    if (this.question.load || this.widget.load) {
      const error = await this.preload(pair);
      if (turn !== this.#turn) return;
      if (error) {
        setTimeout(() => turn === this.#turn && this.ask(pair, state, draw), RETRY_DELAY);
        return showFailure(error);
      }
    }
    showWork();
    draw();
    this.widget.show(pair, state);
    this.isAnswerable = true;
  }

  /** Take no answers or comments until the next `ask`. */
  clear() {
    this.#setPair(undefined);
  }

  /** Fetch what is needed to show a pair. @param {Pair} pair @returns {Promise<unknown>} the error, if that failed */
  preload(pair) {
    return Promise.all([this.question.load?.(pair), this.widget.load?.(pair)]).then(() => null, (error) => error);
  }

  /** An answer in words. @param {Answer | null} answer null is a skip */
  describe(answer) {
    return answer === null ? "Skipped" : this.widget.describe(answer);
  }

  /** What to call a request in the notice that it was refused. @param {string} what @param {Pair} pair */
  summary(what, pair) {
    return `${what} (${this.question.texts(pair).map((text) => `“${truncate(text, 70)}”`).join(" and ")}).`;
  }

  /** @param {Pair | undefined} pair */
  #setPair(pair) {
    [this.pair, this.isAnswerable] = [pair, false];
    if (this.#comment.value !== (pair?.comment ?? "")) this.#comment.value = pair?.comment ?? "";
    for (const button of document.querySelectorAll("[data-needs-pair]")) button.toggleAttribute("disabled", !pair);
    return ++this.#turn;
  }
}
