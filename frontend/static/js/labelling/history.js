/** The history page: look back at one's own labels and revise them. */
import { marksOf } from "../answers/marks.js";
import { find, showStatus } from "../lib/dom.js";
import { linkFor } from "../lib/link_requests.js";
import { PagedList } from "../lib/paged_list.js";
import { outbox } from "../lib/save_status.js";
import { campaign, control, onPress, readOut, showFailure, showMessage, showWork } from "./controls.js";
import { createRow, isRowInView, rejectsHiddenRow, setCurrentRow, showRowAnswer } from "./rows.js";
import { Workspace } from "./workspace.js";

/**
 * @typedef {import("../answers/widgets.js").Answer} Answer @typedef {import("../lib/segments.js").Marks} Marks
 * @typedef {import("../lib/segments.js").Pair & {label: Answer | null, extra: boolean}} OwnPair a null label is a skip
 */

const PAGE_SIZE = 30;

const url = `${campaign.api}/judgments`;
const linksUrl = `${campaign.api}/links`;
const rows = find("#rows");
const pane = find(".pane.rows");
/** @type {HTMLSelectElement} */
const filter = find("#filter");
const workspace = new Workspace({
  onAnswer: revise,
  onComment: () => save(list.items[index], list.items[index].label),
  onMarks: (_, before) => reviseMarks(before),
  pairs: () => list.items,
});
const { question } = workspace;
/** @type {PagedList<OwnPair>} */
const list = new PagedList(fetchPage, addRows, (error) => {
  if (workspace.pair) showStatus("Older labels could not be loaded. Trying again…");
  else showFailure(error);
});
/** Each change, with the label and marks before it. @type {[OwnPair, Answer | null, Marks][]} */
let undoStack = [];
let index = 0;
/** The pair to return to once the list has loaded again. @type {number | undefined} */
let returnTo;

/** Load the list afresh. @param {boolean} [keepsPlace] */
function reload(keepsPlace = false) {
  workspace.finishComment();
  [returnTo, index] = keepsPlace ? [workspace.pair?.id ?? returnTo, index] : [undefined, 0];
  undoStack = [];
  control("undo").disabled = true;
  workspace.clear();
  rows.replaceChildren();
  list.reset();
  list.loadMore();
}

/** @param {import("../lib/paged_list.js").Cursor} after */
async function fetchPage(after) {
  const unsent = outbox.waiting(url);
  const query = `limit=${PAGE_SIZE}&after=${encodeURIComponent(after)}&${filter.value}`;
  const page = await outbox.call("GET", `${campaign.api}/history?${query}`);
  for (const { body } of unsent) applyPending(page.results, body);
  return page;
}

/** Apply a judgment that another page made. @param {OwnPair[]} pairs @param {any} body @returns the changed pair */
function applyPending(pairs, { pair: id, label = null, tags, spans, comment, revision }) {
  const pair = pairs.find((pair) => pair.id === id && pair.revision <= revision);
  const marks = label === null ? marksOf(null) : { tags: tags ?? pair?.tags, spans: spans ?? pair?.spans };
  return pair && Object.assign(pair, { label, ...marks, comment: comment ?? pair.comment, revision: revision + 1 });
}

/** @param {OwnPair[]} added */
async function addRows(added) {
  for (const pair of added) {
    rows.append(createRow(question.rowContent(pair), () => moveTo(list.items.indexOf(pair))));
    showLabel(pair);
  }
  if (!workspace.pair) showFirst();
  // A widget may describe an answer better once it has loaded. One request at a time leaves room for the outbox.
  for (const pair of workspace.widget.load ? added : []) {
    if (!list.items.includes(pair) || await workspace.preload(pair)) return;
    showLabel(pair);
  }
}

function showFirst() {
  const { items, isComplete } = list;
  const place = items.findIndex(({ id }) => id === returnTo);
  // Labels that were changed meanwhile have moved to the top, so the row may be further down than it was.
  const mayComeLater = returnTo !== undefined && place < 0 && items.length <= index + PAGE_SIZE;
  if (mayComeLater && !isComplete) list.loadMore();
  else if (items.length) moveTo(Math.max(place, 0));
  else if (filter.value) showMessage("No such labels", "Choose another filter above.");
  else showMessage("No labels yet", `The ${question.noun}s that you label appear here, where you can change them.`);
}

/** @param {OwnPair} pair */
function showLabel(pair) {
  const row = rows.children[list.items.indexOf(pair)];
  if (!row) return;
  showRowAnswer(row, workspace.describeWithTags(pair.label, pair), pair.label !== null, pair.comment, pair.extra);
  workspace.marks?.draw(pair);
}

/** @param {number} place */
function moveTo(place) {
  const pair = list.items[place];
  if (!pair) return;
  index = place;
  showWork();
  setCurrentRow(rows, index);
  workspace.ask(pair, { answer: pair.label });
  readOut(...question.texts(pair), workspace.describe(pair.label));
  for (const ahead of list.items.slice(index + 1, index + 4)) workspace.preload(ahead);
  control("undo").disabled = !undoStack.length;
}

/** Go to the next row or, after scrolling away, to the first in view. @param {1 | -1} direction */
function step(direction) {
  const firstInView = isCurrentInView() ? -1 : [...rows.children].findIndex(isRowInView);
  moveTo(firstInView < 0 ? index + direction : firstInView);
}

/** Some questions have a pane of their own beside the list. */
const isCurrentInView = () => find(".rows + *").offsetParent !== null || isRowInView(rows.children[index]);
const scrollToCurrent = () => rows.children[index]?.scrollIntoView({ block: "nearest" });

function makeReadOnly() {
  find("#closed").hidden = false;
  for (const part of document.querySelectorAll("#answer, #comment, [data-action=comment], [data-action=undo]")) {
    part.toggleAttribute("disabled", true);
    part.removeAttribute("data-needs-pair");
  }
  find("#hint").hidden = true;
}

/** @param {OwnPair} pair @param {Answer | null} label */
function save(pair, label) {
  pair.label = label;
  const action = label === null ? "skip" : "label";
  const marks = label === null ? {} : workspace.marks?.chosen(pair);
  const judgment = { action, label, ...marks, comment: pair.comment, seconds: null, view: "history" };
  const summary = workspace.summary(workspace.describe(label), pair);
  outbox.send(url, { pair: pair.id, revision: pair.revision++, ...judgment }, summary);
  workspace.markSaved(pair);
  showLabel(pair);
}

/** @param {Answer} label */
function revise(label) {
  const pair = list.items[index];
  if (!isCurrentInView() && rejectsHiddenRow(rows.children[index])) return;
  if (JSON.stringify(label) === JSON.stringify(pair.label)) return;
  undoStack.push([pair, pair.label, marksOf(pair)]);
  showStatus(`Changed from ${workspace.describe(pair.label)} to ${workspace.describe(label)}`);
  save(pair, label);
  moveTo(index);
}

/** On a skipped pair they wait for a label. @param {Marks} before */
function reviseMarks(before) {
  const pair = list.items[index];
  if (!isCurrentInView() && rejectsHiddenRow(rows.children[index])) {
    Object.assign(pair, before, { hasUnsavedMarks: false });
    workspace.marks?.show(pair);
  } else if (pair.label !== null) {
    undoStack.push([pair, pair.label, before]);
    save(pair, pair.label);
    control("undo").disabled = false;
  }
}

function undo() {
  const [pair, label, marks] = undoStack.pop() ?? [];
  if (!pair) return;
  save(Object.assign(pair, marks), label);
  showStatus(`Back to ${workspace.describe(label)}`);
  moveTo(list.items.indexOf(pair));
  scrollToCurrent();
}

/** @param {{body: any}} entry */
function showPending({ body }) {
  const pair = applyPending(list.items, body);
  if (pair) showLabel(pair);
  if (pair && pair === workspace.pair) moveTo(index);
}

/** Follow a change made in the document view. @param {import("../lib/outbox.js").Entry} entry */
function showLinks({ body }) {
  for (const pair of list.items) {
    const link = linkFor(body, pair);
    if (link) showPending({ body: { pair: pair.id, label: link.label, revision: pair.revision } });
  }
}

onPress({ newer: () => step(-1), older: () => step(1), undo });
find("#comment").addEventListener("focus", scrollToCurrent);
// The filter would keep the keys for itself. Each arrow key changes a closed select, so those leave the focus on it.
let isArrowKey = false;
filter.addEventListener("keydown", ({ key }) => (isArrowKey = key.startsWith("Arrow")));
filter.addEventListener("pointerdown", () => (isArrowKey = false));
filter.addEventListener("change", () => {
  if (!isArrowKey) filter.blur();
  reload();
});
pane.addEventListener("scroll", () => pane.scrollHeight - pane.scrollTop < 2 * pane.clientHeight && list.loadMore());
outbox.on("elsewhere", url, showPending);
outbox.on("elsewhere", linksUrl, showLinks);
// The list is out of date after a refusal. The current row stays current, or a key press could go astray.
outbox.on("refused", url, ({ refusal }) => {
  if (refusal?.code === "campaign_closed") makeReadOnly();
  reload(true);
});
// Labels that were still on their way when the page opened, or that were sent again, belong in the list.
outbox.on("stored", url, (entry) => {
  const pair = list.items.find(({ id }) => id === entry.body.pair);
  if (pair) {
    pair.extra = entry.answer.extra;
    showPending(entry);
    showLabel(pair);
  } else if (!outbox.waiting(url).length && !undoStack.length && index === 0) reload();
});
if (!campaign.isOpen) makeReadOnly();
reload();
