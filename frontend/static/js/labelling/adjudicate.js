/** The adjudication page. */
import { marksOf } from "../answers/marks.js";
import { find, setText, showStatus } from "../lib/dom.js";
import { labelTitle, plural } from "../lib/format.js";
import { PagedList } from "../lib/paged_list.js";
import { outbox } from "../lib/save_status.js";
import { campaign, control, onPress, readOut, showFailure, showMessage } from "./controls.js";
import { showOpinions } from "./opinions.js";
import { Workspace } from "./workspace.js";

/**
 * @typedef {import("../answers/widgets.js").Answer} Answer
 * @typedef {import("../lib/segments.js").Marks
 *   & {adjudicator: string | null, label: Answer, comment: string, stands: boolean, is_known?: boolean}} Ruling
 * @typedef {{judgments: import("../answers/widgets.js").Opinion[], ruling: Ruling | null, basis: string,
 *   is_withdrawn: boolean, review: string}} Labels
 * @typedef {import("../lib/segments.js").Pair & Labels} Case
 */

const PAGE_SIZE = 20;

const url = `${campaign.api}/adjudications`;
const listName = find("[data-list]").dataset.list ?? "disputed";
const workspace = new Workspace({
  onAnswer: rule,
  onComment: saveComment,
  onMarks: saveMarks,
  pairs: () => list.items,
});
const { question, question: { noun } } = workspace;
/** @type {PagedList<Case>} */
const list = new PagedList((after) => fetchCases(after, PAGE_SIZE), onPage, (error) => {
  if (!workspace.pair) showFailure(error);
});
/** Each ruling, with the one before it. @type {[Case, Ruling | null][]} */
let undoStack = [];
let index = 0;
/** The length of the settled list, without the rulings on the cases that are loaded. */
let settledBefore = Number(find("[data-total=settled]").dataset.count);

/** @type {Record<string, [string, string]>} */
const EMPTY_MESSAGES = {
  disputed: ["No disputes to settle", `A ${noun} appears here when its annotators disagree.`],
  skipped: [`No skipped ${noun}s are waiting`, `A ${noun} appears here if it was skipped and still lacks a label.`],
  stuck: [`No ${noun}s are stuck`, `A ${noun} appears here if it lacks a label that nobody now in the team can give.`],
  withdrawn: [`No ${noun}s are withdrawn`, `An unfinished ${noun} appears here if its text is excluded or replaced.`],
  settled: ["Nothing is settled yet", "Rulings appear here, where you can change them."],
  doubted: ["No gold is doubted", "A gold pair appears here if a model confidently gives it another label."],
};

/** A case's ruling, unless a label has changed since. @param {Case | undefined} found */
const validRuling = (found) => (found?.ruling?.stands ? found.ruling : null);

const countNewRulings = () => (listName === "settled" ? 0 : list.items.filter(validRuling).length);

function reload() {
  settledBefore += countNewRulings();
  list.reset();
  undoStack = [];
  moveTo(0);
}

/**
 * @param {import("../lib/paged_list.js").Cursor} after @param {number} limit
 * @returns {Promise<{results: Case[], next: number | null, total: number}>}
 */
async function fetchCases(after, limit) {
  const unsent = outbox.waiting(url);
  const page = await outbox.call("GET", `${url}?list=${listName}&after=${after}&limit=${limit}&neighbours=true`);
  for (const found of page.results) {
    Object.assign(found, marksOf(validRuling(found)), { comment: validRuling(found)?.comment ?? "" });
  }
  for (const { body } of unsent) applyPending(page.results, body);
  return page;
}

/** Apply a ruling that the server may not have yet. @param {Case[]} cases @param {any} body */
function applyPending(cases, { pair, label, tags, spans, comment, revision }) {
  const found = cases.find(({ id }) => id === pair);
  if (!found || revision < found.revision) return;
  const ruling = label === null ? null : { adjudicator: "you", label, tags, spans, comment, stands: true };
  Object.assign(found, { comment, revision: revision + 1, ruling }, ruling && marksOf(ruling));
}

function onPage() {
  if (workspace.pair) return updateControls();
  while (listName !== "settled" && validRuling(list.items[index])) index++; // ruled on, and still in the outbox
  moveTo(index);
}

/** @param {number} place @param {boolean} [isNew] false when going back to a case that has been read */
function moveTo(place, isNew = true) {
  index = place;
  const current = list.items[index];
  if (list.items.length - index < PAGE_SIZE / 2) list.loadMore();
  if (current) {
    const draw = () => {
      question.show(current);
      readOut(...question.texts(current), ...showOpinions(current, workspace));
    };
    workspace.ask(current, { answer: validRuling(current)?.label, opinions: current.judgments }, { draw, isNew });
  } else showEnd();
  for (const ahead of list.items.slice(index + 1, index + 4)) workspace.preload(ahead);
  updateControls();
}

function showEnd() {
  const passed = list.items.filter((found) => !validRuling(found)).length;
  const advice = `You passed over ${plural(passed, noun)}. Look again to rule on what is left.`;
  workspace.clear();
  if (!list.isComplete) showMessage(`Fetching ${noun}s…`);
  else if (passed) showMessage("End of the list", advice);
  else if (listName === "settled" && list.items.length) showMessage("End of the list", "You have seen every ruling.");
  else showMessage(...EMPTY_MESSAGES[listName]);
}

function updateControls() {
  const { items, total, isComplete } = list;
  const length = isComplete ? items.length : total && Math.max(total, items.length);
  const position = `${labelTitle(noun)} ${index + 1}${length ? ` of ${length.toLocaleString("en")}` : ""}`;
  find("#counts").textContent = items[index] ? position : "";
  if (total !== null) {
    const ruled = countNewRulings();
    setText(find("[data-total=settled]"), (settledBefore + ruled).toLocaleString("en"));
    setText(find(`[data-total=${listName}]`), Math.max(total - ruled, 0).toLocaleString("en"));
  }
  control("back").disabled = index === 0;
  control("undo").disabled = !undoStack.length;
  control("again").hidden = Boolean(items[index]) || !isComplete;
}

/** @param {Case} pair @param {Answer | null} label null withdraws the ruling @param {string} comment */
function save(pair, label, comment) {
  const marks = label === null ? {} : marksOf(pair);
  const body = { pair: pair.id, label, ...marks, comment, basis: pair.basis, revision: pair.revision };
  outbox.send(url, body, workspace.summary(label === null ? "Undo" : workspace.describe(label), pair));
  applyPending([pair], body);
  workspace.markSaved(pair);
}

/** @param {Answer} label */
function rule(label) {
  const current = list.items[index];
  undoStack.push([current, validRuling(current)]);
  save(current, label, current.comment);
  showStatus(`Last ruling: ${workspace.describe(label)}`);
  moveTo(index + 1);
}

/** A comment goes with the next ruling, unless the case already has one. */
function saveComment() {
  const [current, ruling] = [list.items[index], validRuling(list.items[index])];
  if (!ruling) return;
  save(current, ruling.label, current.comment);
  showOpinions(current, workspace);
}

/** So do tags and spans. */
function saveMarks() {
  const ruling = validRuling(list.items[index]);
  if (ruling) undoStack.push([list.items[index], ruling]);
  saveComment();
  updateControls();
}

function undo() {
  const [pair, before] = undoStack.pop() ?? [];
  if (!pair) return;
  showStatus(`Undone: ${workspace.describe(pair.ruling?.label ?? null)}`);
  if (before) Object.assign(pair, marksOf(before));
  save(pair, before?.label ?? null, before?.comment ?? pair.comment);
  moveTo(list.items.indexOf(pair), false);
}

/** Fetch a case whose ruling was refused, and put it right after the one being read. @param {number} id */
async function requeue(id) {
  const cases = list.items;
  const page = await fetchCases(id - 1, 1).catch(() => null);
  const place = cases.findIndex((found) => found.id === id);
  if (cases !== list.items || place < 0) return;
  const isReadingAnother = cases[index] && cases[index].id !== id;
  cases.splice(place, 1);
  undoStack = undoStack.filter(([pair]) => pair.id !== id);
  if (place < index) index--;
  if (page?.results[0]?.id === id) cases.splice(isReadingAnother ? index + 1 : index, 0, page.results[0]);
  if (isReadingAnother) updateControls();
  else moveTo(index);
}

onPress({ back: () => moveTo(index - 1, false), next: () => moveTo(index + 1), again: reload, undo });
outbox.on("refused", url, ({ body }) => requeue(body.pair));
reload();
