/** The editor over an annotator's own blocks, with suggestions. The label and history pages choose its stretches. */
import { takeElapsedSeconds } from "../labelling/activity.js";
import { campaign } from "../labelling/controls.js";
import { element, find, setText } from "../lib/dom.js";
import { truncate } from "../lib/format.js";
import { outbox } from "../lib/save_status.js";
import { placeDetails } from "../lib/segments.js";
import { Editor } from "./editor.js";
import { StretchLoader } from "./stretch_loader.js";
import { Suggestions } from "./suggestions.js";

const SHORTLIST_SIZE = 5;

/** Events: "finish" when Enter is pressed and every passage has an answer, and "change". */
export const ownWork = new EventTarget();
const suggestions = new Suggestions(() => editor.board.left.id, () => editor.refresh(true));
/** Suggestions that were fetched ahead, by stretch. @type {Map<number, unknown>} */
const fetchedAhead = new Map();
/** Passages for which the server has been asked, as the cursor came to them. @type {Set<string>} */
const asked = new Set();

/** @param {string} id @param {boolean} [isPress] */
const suggestionFor = (id, isPress) => (isPress ? suggestions.seen(id) : suggestions.get(id));

export const editor = new Editor({
  save(blocks, summary) {
    loader.send({ blocks, seconds: Number(takeElapsedSeconds().toFixed(3)) }, summary).then(showFeedback);
  },
  suggested: (id, isPress) => suggestionFor(id, isPress)?.counterparts,
  proposals: (id) => [suggestions.get(id) ?? []].flat().map((one) => ({ right: one.counterparts, kind: "suggested" })),
  options: (id, isPress) => (suggestionFor(id, isPress)?.shortlist ?? []).slice(0, SHORTLIST_SIZE).flatMap(option),
  onFinish: () => ownWork.dispatchEvent(new Event("finish")),
  onChange,
});
export const loader = new StretchLoader(editor, `${campaign.api}/own-documents`, `${campaign.api}/blocks`);

/** @param {number} id */
const suggestionsUrl = (id) => `${loader.listUrl}/${id}/suggestions`;

/** Fetch a stretch and its first suggestions, so that it opens at once and offline. @param {number} id */
export async function fetchAhead(id) {
  const stretch = await loader.fetch(id);
  outbox.call("GET", suggestionsUrl(id)).then((answer) => fetchedAhead.set(id, answer), () => {});
  return stretch;
}

/** @param {string} id of a right segment */
function option(id) {
  const { index, segments } = editor.board.right;
  const segment = segments[index.get(id) ?? -1];
  if (!segment) return [];
  const heading = [`→ ${editor.board.numbers([id])}`, ...placeDetails(segment)].join(" · ");
  return [{ answer: { right: [id] }, heading, text: segment.text, segment }];
}

function onChange() {
  const { alignment, board } = editor;
  if (!alignment) return;
  const [total, id] = [alignment.ids.length, board.left.id];
  /** @type {HTMLProgressElement} */
  const bar = find("#stage-bar");
  [bar.hidden, bar.max, bar.value] = [false, total, total - alignment.openCount];
  const isAwaited = suggestions.isOn && alignment.states.has(id) && !suggestions.get(id);
  const without = isAwaited
    ? " · Suggestions are on their way"
    : suggestions.isOn
    ? ""
    : " · This document has no suggestions";
  setText(find("#counts"), `${bar.value.toLocaleString("en")} of ${total.toLocaleString("en")} passages${without}`);
  if (isAwaited && !asked.has(id)) {
    asked.add(id);
    suggestions.update();
  }
  ownWork.dispatchEvent(new Event("change"));
}

/** Say whether answers to training passages were right. @param {import("../lib/outbox.js").Outcome} outcome */
function showFeedback({ answer }) {
  const notices = (answer?.feedback ?? []).map((/** @type {any} */ result) => {
    const { index, segments } = editor.board.right;
    /** @type {string[]} */
    const texts = result.label.right.map((/** @type {string} */ id) => segments[index.get(id) ?? -1]?.text ?? id);
    const expected = [editor.board.describe(result.label), ...texts.map((text) => `“${truncate(text, 120)}”`)].join(
      " ",
    );
    const heading = result.correct ? "Right." : `Not quite. The answer is: ${expected}`;
    const outcome = result.passed
      ? " You have passed."
      : result.passed === false
      ? " This round did not reach the pass mark."
      : "";
    const words = [element("strong", {}, heading), " ", element("bdi", {}, result.explanation)];
    const progress = ` Training passage ${result.done} of ${result.total}.${outcome}`;
    return element("p", { class: `notice ${result.correct ? "good" : "warning"}` }, ...words, progress);
  });
  if (notices.length) find("#lessons").replaceChildren(...notices);
}

loader.onOpen = (stretch) => {
  asked.clear();
  takeElapsedSeconds();
  if (stretch.id !== editor.alignment?.stretch.id) find("#lessons").replaceChildren();
  suggestions.open(suggestionsUrl(stretch.id), fetchedAhead.get(stretch.id));
  fetchedAhead.delete(stretch.id);
};
outbox.on(
  "stored",
  loader.postUrl,
  () => editor.alignment && !outbox.waiting(loader.postUrl).length && suggestions.update(),
);
