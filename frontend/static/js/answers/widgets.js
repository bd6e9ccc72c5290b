/**
 * The answer widgets, and all that the label, history and adjudication pages know of them.
 *
 * To add one, write answers/NAME.js and templates/answers/NAME.html, and list it below. It shows what is asked through
 * one of the views in questions/, and its template extends that view's.
 */
import { createScale } from "./scale.js";
import { createSources } from "./sources.js";
import { createTopics } from "./topics.js";

/**
 * @typedef {import("../lib/segments.js").Pair} Pair what the queue hands out, whatever the task type
 * @typedef {any} Answer a `label` in the API. Only its widget looks inside it
 * @typedef {import("../lib/segments.js").Marks
 *   & {annotator: string, label: Answer | null, comment: string, counted: boolean}} Opinion null is a skip
 * @typedef {{answer?: Answer, draft?: Answer, opinions?: Opinion[]}} AnswerState `draft` is an answer just undone
 *
 * @typedef {object} QuestionView Shows what is asked.
 * @property {string} noun what one question is called, such as "pair"
 * @property {(pair: Pair) => Promise<unknown>} [load] fetches and caches what `show` needs. It is called ahead of need
 * @property {(pair: Pair) => void} show
 * @property {(pair: Pair) => Node[]} rowContent the question as a row of the history
 * @property {(pair: Pair) => string[]} texts for a screen reader, and to name the question in a notice
 *
 * @typedef {object} Widget Takes the answer.
 * @property {QuestionView} question
 * @property {(pair: Pair) => Promise<unknown>} [load] as for the question, and before `describe` too
 * @property {(pair: Pair, state: AnswerState) => void} show starts afresh, dropping any unfinished answer
 * @property {(answer: Answer) => string} describe
 * @property {() => boolean} [isEdited] whether it holds an unfinished answer
 * @property {boolean} [hasKeyPerAnswer] if not, adjudicators get keys that take an annotator's answer
 * @property {Answer} [defaultAnswer] turns on the list view of pairs, and is given to those left unmarked
 *
 * @typedef {object} WidgetContext What the page gives a widget.
 * @property {any} settings the task type's `widget_settings`
 * @property {() => Pair | undefined} currentPair
 * @property {(answer: Answer) => void} submit
 * @property {() => void} onEdit to call when an unfinished answer changes
 */

/** @type {Record<string, (context: WidgetContext) => Widget>} */
export const WIDGETS = {
  scale: createScale,
  sources: createSources,
  topics: createTopics,
};
