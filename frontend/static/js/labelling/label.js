/** The label page. */
import { element, find } from "../dom.js";
import { labelTitle, outbox, setText } from "../saving.js";
import { Hand } from "./hand.js";
import { Sheet, SKIPPED } from "./sheet.js";
import { showEmpty, showProgress } from "./standing.js";
import { summary } from "./texts.js";
import { campaign, control, noteGuidelines, onLabel, onPress, readOut, remembered, say, setUpTools, showChosen, showComment, showMessage } from "./tools.js";

/**
 * @typedef {import("./texts.js").Pair} Pair
 * @typedef {{sheet: Sheet, before: [Pair, string | undefined][]}} Step what one key press changed
 */

const HAND_SIZE = { pair: 8, list: 40 };
const MOST_UNDOS = 200;

const hand = new Hand(campaign.api, () => sheet?.pairs ?? [], refresh);
const feedback = find("#feedback");
/** @type {Step[]} */
const steps = [];
/** @type {Sheet | null} */
let sheet = null;
let wantsList = remembered("view") === "list";
let awaitsPartners = false;
let lastActive = Date.now();
let lookedSince = performance.now();
let looked = 0;

/** Seconds since the last call, without those in which the page was hidden. */
function lap() {
  const seconds = (looked + performance.now() - lookedSince) / 1000;
  [looked, lookedSince] = [0, performance.now()];
  return seconds;
}

/** @param {Sheet | null} next */
function show(next) {
  sheet = next;
  feedback.hidden = true;
  lap();
  if (sheet) {
    showMessage();
    sheet.draw(moveTo);
    readOut(sheet.anchor.text, sheet.partner(sheet.current).text);
  }
  update();
}

function advance() {
  hand.topUp();
  show(hand.pairs.length ? new Sheet(hand.pairs, wantsList) : null);
}

/** The hand has changed. */
function refresh() {
  if (hand.claimed) noteGuidelines(hand.claimed.guidelines_version);
  awaitsPartners &&= hand.isClaiming && !sheet;
  if (awaitsPartners) return;
  const isJudgedElsewhere = sheet?.unmarked.some((pair) => !hand.pairs.includes(pair));
  if (!sheet || isJudgedElsewhere) show(hand.pairs.length ? new Sheet(hand.pairs, wantsList) : null);
  else update();
}

function update() {
  const isTraining = Boolean(sheet?.current.training);
  showProgress(hand, isTraining);
  if (!sheet) showEmpty(hand);
  sheet?.update();
  showChosen(sheet?.marks.get(sheet.current));
  showComment(sheet?.current);
  find("#scale").hidden = !feedback.hidden;
  find("#list-tools").hidden = !sheet?.isList;
  const rest = sheet?.unmarked.length;
  setText(find("span", control("confirm")), rest ? `Confirm ${rest} unmarked as ${labelTitle(campaign.scale[0])}` : "Next segment");
  for (const name of ["comment", "context", "documents", "view", "pause"]) control(name).disabled = !sheet;
  control("skip").disabled = !sheet || isTraining;
  control("undo").disabled = !steps.length;
  control("view").setAttribute("aria-pressed", String(wantsList));
  control("resume").hidden = !hand.isPaused;
}

/** @param {number} index */
function moveTo(index) {
  if (!sheet?.pairs[index]) return;
  sheet.index = index;
  readOut(sheet.partner(sheet.current).text);
  update();
}

/** @param {Sheet} on @param {Pair} pair @param {string | undefined} mark none undoes @param {number} seconds */
function store(on, pair, mark, seconds) {
  if (mark === undefined) on.marks.delete(pair);
  else on.marks.set(pair, mark);
  const action = mark === undefined ? "undo" : mark === SKIPPED ? "skip" : "label";
  const judgment = { action, label: mark || undefined, seconds: Number(seconds.toFixed(3)), view: on.isList ? "list" : "pair" };
  return hand.judge(pair, judgment, summary(labelTitle(mark || action), pair));
}

/** @param {Sheet} on @param {Pair[]} pairs @param {string} mark */
function markAll(on, pairs, mark) {
  steps.push({ sheet: on, before: pairs.map((pair) => [pair, on.marks.get(pair)]) });
  if (steps.length > MOST_UNDOS) steps.shift();
  const seconds = lap() / pairs.length;
  for (const pair of pairs) store(on, pair, mark, seconds);
}

/** @param {string} mark */
function markCurrent(mark) {
  if (!sheet) return;
  if (sheet.current.training) return void train(sheet, mark);
  markAll(sheet, [sheet.current], mark);
  say(mark === SKIPPED ? "Last pair: skipped" : `Last pair: ${labelTitle(mark)}`);
  // A list waits for Enter even when it is all marked, or that key, pressed by habit, would confirm the next.
  if (!sheet.isList) advance();
  else moveTo(Math.min(sheet.index + 1, sheet.pairs.length - 1));
}

function confirmRest() {
  if (!sheet?.isList) return;
  if (sheet.revealMore()) {
    say("There are more to read before you confirm");
    return moveTo(sheet.index);
  }
  const rest = sheet.unmarked;
  markAll(sheet, rest, campaign.scale[0]);
  say(rest.length ? `${rest.length} confirmed as ${labelTitle(campaign.scale[0])}` : "");
  advance();
}

function undo() {
  const step = steps.pop();
  if (!step) return;
  const [first] = step.before;
  if (first) step.sheet.index = step.sheet.pairs.indexOf(first[0]);
  const undone = step.sheet.marks.get(step.sheet.current);
  say(first ? `Undone: ${undone ? labelTitle(undone) : "skip"}` : "");
  for (const [pair, mark] of step.before.toReversed()) store(step.sheet, pair, mark, 0);
  show(step.sheet);
}

/** A training pair stays until its feedback has been read. @param {Sheet} on @param {string} label */
async function train(on, label) {
  const words = find("div", feedback);
  steps.length = 0;
  const outcome = store(on, on.current, label, lap());
  feedback.hidden = false;
  feedback.className = "notice";
  control("continue").disabled = true;
  words.replaceChildren("Checking your answer…");
  update();
  const result = (await outcome).answer?.feedback;
  if (sheet !== on) return;
  if (!result) return advance();
  const expected = labelTitle(result.label);
  const verdict = result.correct ? `Right: ${expected}.` : `Not quite. You chose ${labelTitle(label)}; the answer is ${expected}.`;
  const end = result.passed ? " You have passed." : result.passed === false ? " This round did not reach the pass mark." : "";
  feedback.className = `notice ${result.correct ? "good" : "warning"}`;
  words.replaceChildren(
    element("p", {}, element("strong", {}, verdict), " ", element("bdi", {}, result.explanation ?? "")),
    element("p", { class: "small" }, `Training pair ${result.done} of ${result.total}.${end}`),
  );
  control("continue").disabled = false;
}

function switchView() {
  wantsList = !wantsList;
  remembered("view", wantsList ? "list" : "pair");
  hand.size = HAND_SIZE[wantsList ? "list" : "pair"];
  if (sheet?.current.training) return update();
  if (!wantsList || hand.failure) return advance();
  // The partners are claimed first, or the first list would be cut short.
  awaitsPartners = true;
  hand.claim();
  show(null);
}

async function pause() {
  if (outbox.waiting(hand.url).length) return say("Some labels are unsaved. Pause when they have been sent.");
  steps.length = 0;
  const given = hand.giveBack();
  show(null);
  await given.then(() => say(""), () => say("The server did not answer. Others get your pairs when their leases end."));
}

function resume() {
  hand.isPaused = false;
  hand.claim();
  update();
}

onLabel(markCurrent);
onPress({
  skip: () => markCurrent(SKIPPED),
  up: () => moveTo((sheet?.index ?? 0) - 1),
  down: () => moveTo((sheet?.index ?? 0) + 1),
  confirm: confirmRest,
  continue: advance,
  view: switchView,
  undo,
  pause,
  resume,
});
setUpTools(
  () => sheet?.current,
  (pair) => {
    const mark = sheet?.marks.get(pair);
    if (sheet?.isList && mark !== undefined) store(sheet, pair, mark, 0);
    sheet?.update();
  },
);

// Leases are renewed only for someone who is there. An empty hand asks again, as pairs may have come free.
const isActive = () => Date.now() - lastActive < Math.min(campaign.leaseSeconds, 300) * 1000;
setInterval(() => isActive() && !document.hidden && hand.claim(), Math.min(campaign.leaseSeconds / 3, 30) * 1000);
for (const type of ["keydown", "pointerdown", "pointermove", "wheel"]) {
  addEventListener(type, () => {
    if (!isActive()) hand.claim();
    lastActive = Date.now();
  }, { passive: true });
}
document.addEventListener("visibilitychange", () => {
  if (document.hidden) looked += performance.now() - lookedSince;
  else hand.claim();
  lookedSince = performance.now();
});
addEventListener("online", () => hand.claim());
outbox.addEventListener("change", () => sheet || update());

hand.size = HAND_SIZE[wantsList ? "list" : "pair"];
resume();
