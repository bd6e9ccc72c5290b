/** The label page. */
import { find, setText, showStatus, showWarning } from "../lib/dom.js";
import { outbox } from "../lib/save_status.js";
import { renewWhileActive, takeElapsedSeconds } from "./activity.js";
import { ClaimedPairs } from "./claimed_pairs.js";
import { campaign, control, onPress, preference, readOut } from "./controls.js";
import { updateGuidelines } from "./help.js";
import { PairScreen } from "./pair_screen.js";
import { rejectsPress, startGuard } from "./press_guard.js";
import { showProgress, showWhyEmpty } from "./progress.js";
import { rejectsHiddenRow } from "./rows.js";
import { awaitFeedback, hideFeedback, showFeedback } from "./training.js";
import { Workspace } from "./workspace.js";

/** @typedef {import("../lib/segments.js").Pair} Pair @typedef {import("../answers/widgets.js").Answer} Answer */

const CLAIM_SIZE = { pair: 8, list: 40 };
const MAX_UNDOS = 200;

const workspace = new Workspace({
  onAnswer: answerCurrent,
  onComment: saveComment,
  onMarks: saveComment,
  pairs: pairsInUse,
});
const { question, question: { noun }, widget: { defaultAnswer } } = workspace;
const claimed = new ClaimedPairs(campaign.api, () => screen?.pairs ?? [], onClaimedChange);
/** For each key press, the answers from before it. @type {{screen: PairScreen, before: [Pair, Answer][]}[]} */
const undoStack = [];
/** @type {PairScreen | null} */
let screen = null;
let wantsList = defaultAnswer !== undefined && preference("view") === "list";
let awaitsPartners = false;

const nextScreen = () => (claimed.pairs.length ? new PairScreen(claimed.pairs, wantsList) : null);

function drawList() {
  screen?.drawList((answer, pair) => workspace.describeWithTags(answer, pair), moveTo);
  for (const pair of screen?.pairs ?? []) workspace.marks?.draw(pair);
}

const isClosed = () => claimed.latest?.is_open === false;

/** @returns {Pair[]} */
function pairsInUse() {
  return [...claimed.pairs, ...(screen?.pairs ?? [])];
}

/** @param {PairScreen | null} next @param {{draft?: Answer, isNew?: boolean}} [options] */
function show(next, { draft, isNew = true } = {}) {
  screen = next;
  hideFeedback();
  takeElapsedSeconds();
  if (screen) {
    const { current, answers, anchor, isList } = screen;
    workspace.ask(current, { answer: answers.get(current), draft }, { draw: isList ? drawList : undefined, isNew });
    readOut(...(isList ? [anchor.text, current[screen.partnerSide(current)].text] : question.texts(current)));
  } else workspace.clear();
  updateControls();
}

function advance() {
  claimed.topUp();
  show(nextScreen());
}

function onClaimedChange() {
  if (claimed.latest) updateGuidelines(claimed.latest.guidelines_version);
  for (const pair of claimed.pairs) workspace.preload(pair);
  awaitsPartners &&= claimed.isClaiming && !screen;
  if (awaitsPartners) return;
  const isJudgedElsewhere = screen?.unanswered.some((pair) => !claimed.pairs.includes(pair));
  if (!screen || isJudgedElsewhere) show(nextScreen());
  else updateControls();
}

function updateControls() {
  const isTraining = Boolean(screen?.current.training);
  showProgress(claimed, isTraining, noun);
  if (!screen) showWhyEmpty(claimed, noun);
  showSuggestion(screen?.current.suggestion);
  find("#list-tools").hidden = !screen?.isList;
  if (screen?.isList) {
    const rest = screen.unanswered.length;
    const confirm = `Confirm ${rest} unmarked as ${workspace.describe(defaultAnswer)}`;
    setText(find("span", control("confirm")), rest ? confirm : "Next segment");
  }
  control("skip").disabled = !screen || isTraining;
  control("undo").disabled = !undoStack.length || isClosed();
  control("view").setAttribute("aria-pressed", String(wantsList));
  control("resume").hidden = !claimed.isPaused;
}

/** @param {string | undefined} label */
function showSuggestion(label) {
  const line = find("#model-suggestion");
  line.hidden = !label;
  setText(line, label ? `A model suggests: ${workspace.describe(label)}. It may be wrong.` : "");
}

/** Make another row of the list current. @param {number} index */
function moveTo(index) {
  const pair = screen?.pairs[index];
  if (!screen || !pair) return;
  screen.index = index;
  workspace.ask(pair, { answer: screen.answers.get(pair) }, { draw: drawList });
  readOut(pair[screen.partnerSide(pair)].text);
  updateControls();
}

/** @param {PairScreen} on @param {Pair} pair @param {Answer} answer null skips, and undefined undoes */
function save(on, pair, answer, seconds = 0) {
  if (answer === undefined) on.answers.delete(pair);
  else on.answers.set(pair, answer);
  const action = answer === undefined ? "undo" : answer === null ? "skip" : "label";
  const context = { seconds: Number(seconds.toFixed(3)), view: on.isList ? "list" : "pair" };
  const summary = workspace.summary(answer === undefined ? "Undo" : workspace.describe(answer), pair);
  const marks = action === "label" ? workspace.marks?.chosen(pair) : {};
  const outcome = claimed.judge(pair, { action, label: answer ?? undefined, ...marks, ...context }, summary);
  workspace.markSaved(pair);
  return outcome;
}

/** Give pairs an answer, as one step to undo. @param {PairScreen} on @param {Pair[]} pairs @param {Answer} answer */
function answerAll(on, pairs, answer) {
  undoStack.push({ screen: on, before: pairs.map((pair) => [pair, on.answers.get(pair)]) });
  if (undoStack.length > MAX_UNDOS) undoStack.shift();
  const seconds = takeElapsedSeconds() / pairs.length;
  for (const pair of pairs) save(on, pair, answer, seconds);
}

/** @param {Answer | null} answer null is a skip */
function answerCurrent(answer) {
  if (!screen) return;
  if (screen.current.training) return void answerTraining(screen, answer);
  if (screen.isList && rejectsHiddenRow(screen.currentRow)) return;
  if (isClosed() && screen.answers.has(screen.current)) return showWarning("This campaign is closed, so labels stay.");
  answerAll(screen, [screen.current], answer);
  showStatus(`Last ${noun}: ${workspace.describe(answer)}`);
  // A list waits for Enter even when it is all marked, or that key, pressed by habit, would confirm the next.
  if (!screen.isList) return advance();
  moveTo(Math.min(screen.index + 1, screen.pairs.length - 1));
  // The next row was in view and may have been read, so only the same answer again looks like a double tap.
  startGuard((next) => next === answer);
}

/** A training pair stays until its feedback has been read. @param {PairScreen} on @param {Answer} answer */
async function answerTraining(on, answer) {
  undoStack.length = 0;
  workspace.isAnswerable = false;
  const outcome = save(on, on.current, answer, takeElapsedSeconds());
  awaitFeedback();
  updateControls();
  const result = (await outcome).answer?.feedback;
  if (screen !== on) return;
  if (!result) return advance();
  showFeedback(result, { chosen: workspace.describe(answer), expected: workspace.describe(result.label), noun });
  startGuard();
}

/** A comment, tag or span goes with the next answer, unless its row of a list already has one. @param {Pair} pair */
function saveComment(pair) {
  if (!screen?.isList) return;
  if (screen.answers.has(pair) && !isClosed()) save(screen, pair, screen.answers.get(pair));
  drawList();
}

function confirmList() {
  if (!screen?.isList || rejectsPress()) return;
  if (screen.scrollToUnseen()) {
    showStatus("There are more to read before you confirm");
    moveTo(screen.index);
    return startGuard();
  }
  const rest = screen.unanswered;
  answerAll(screen, rest, defaultAnswer);
  showStatus(rest.length ? `${rest.length} confirmed as ${workspace.describe(defaultAnswer)}` : "");
  advance();
}

function undo() {
  const step = undoStack.pop();
  if (!step) return;
  const [first] = step.before;
  if (first) step.screen.index = step.screen.pairs.indexOf(first[0]);
  const undone = step.screen.answers.get(step.screen.current);
  showStatus(first ? `Undone: ${workspace.describe(undone)}` : "");
  for (const [pair, answer] of step.before.toReversed()) save(step.screen, pair, answer);
  show(step.screen, { draft: undone, isNew: false });
  step.screen.currentRow?.scrollIntoView({ block: "nearest" });
}

function switchView() {
  wantsList = !wantsList;
  preference("view", wantsList ? "list" : "pair");
  claimed.size = CLAIM_SIZE[wantsList ? "list" : "pair"];
  if (screen?.current.training) return updateControls();
  if (!wantsList || claimed.failure) return advance();
  // The partners are claimed first, or the first list would be cut short.
  awaitsPartners = true;
  claimed.claim();
  show(null);
}

async function pause() {
  if (outbox.waiting(claimed.url).length) return showStatus("Some labels are unsaved. Pause when they have been sent.");
  if (workspace.hasUnsavedComment) return showWarning(`Answer the ${noun} that has your comment, or delete it, first.`);
  undoStack.length = 0;
  const request = claimed.giveBack();
  show(null);
  const failure = `The server did not answer. Others get your ${noun}s when their leases end.`;
  showStatus(await request.then(() => "", () => failure));
}

function resume() {
  claimed.isPaused = false;
  claimed.claim();
  show(null);
}

onPress({
  skip: () => workspace.submit(null),
  "previous-partner": () => moveTo((screen?.index ?? 0) - 1),
  "next-partner": () => moveTo((screen?.index ?? 0) + 1),
  confirm: confirmList,
  continue: () => rejectsPress() || advance(),
  view: switchView,
  undo,
  pause,
  resume,
});
for (const part of document.querySelectorAll("[data-list-view]")) {
  part.toggleAttribute("hidden", defaultAnswer === undefined);
}
// This also finds pairs that have come free while there was nothing to label.
renewWhileActive(campaign.leaseSeconds, () => claimed.claim());
outbox.addEventListener("change", () => screen || updateControls());
claimed.size = CLAIM_SIZE[wantsList ? "list" : "pair"];
resume();
