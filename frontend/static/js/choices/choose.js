/** The label page of a campaign of sources or topics. */
import { find } from "../dom.js";
import { Hand } from "../labelling/hand.js";
import { showEmpty, showProgress } from "../labelling/standing.js";
import { campaign, control, noteGuidelines, onPress, say, setUpTools, showComment } from "../labelling/tools.js";
import { outbox } from "../saving.js";
import { fetchQuestion, Picker, summary } from "./picker.js";

/** @typedef {import("../labelling/texts.js").Pair} Pair */

/** @type {Pair | undefined} */
let current;
/** @type {[Pair, string[] | null][]} */
const steps = [];
let shownAt = performance.now();
let hiddenAt = shownAt;
let lastActive = Date.now();
const hand = new Hand(campaign.api, () => (current ? [current] : []), refresh);
const picker = new Picker(store);

/** @param {string[] | null} [ticked] */
function advance(ticked = null) {
  current = hand.pairs[0];
  shownAt = performance.now();
  if (current) picker.show(current, ticked);
  else picker.clear();
  update();
}

/** The hand has changed. */
function refresh() {
  if (hand.claimed) noteGuidelines(hand.claimed.guidelines_version);
  for (const pair of hand.pairs) fetchQuestion(pair);
  if (current && hand.pairs.includes(current)) update();
  else advance();
}

function update() {
  showProgress(hand, false);
  // The queue's one stage holds segments, not pairs.
  find("#stage").textContent = "Labelling";
  find("#counts").textContent = find("#counts").textContent?.replace(" pairs", " segments") ?? "";
  if (!current) showEmpty(hand);
  showComment(current);
  for (const name of ["skip", "comment", "pause"]) control(name).disabled = !current;
  control("undo").disabled = !steps.length;
  control("resume").hidden = !hand.isPaused;
}

/** @param {string[] | null} answer none is a skip */
function store(answer) {
  const pair = picker.pair;
  if (!pair) return;
  const seconds = Math.max(Math.round(performance.now() - shownAt), 0) / 1000;
  const judgment = { action: answer ? "label" : "skip", label: answer ?? undefined, seconds, view: "pair" };
  hand.judge(pair, judgment, summary(picker.describe(answer), pair));
  steps.push([pair, answer]);
  say(`Last: ${picker.describe(answer)}`);
  hand.topUp();
  advance();
}

function undo() {
  const [pair, answer = null] = steps.pop() ?? [];
  if (!pair) return;
  hand.judge(pair, { action: "undo", seconds: 0, view: "pair" }, summary("Undo", pair));
  say(`Undone: ${picker.describe(answer)}`);
  advance(answer);
}

async function pause() {
  if (outbox.waiting(hand.url).length) return say("Some labels are unsaved. Pause when they have been sent.");
  steps.length = 0;
  const given = hand.giveBack();
  advance();
  await given.then(() => say(""), () => say("The server did not answer. Others get your segments when their leases end."));
}

function resume() {
  hand.isPaused = false;
  hand.claim();
  update();
}

onPress({ skip: () => store(null), undo, pause, resume });
setUpTools(() => current);

// Leases are renewed only for someone who is there.
const isActive = () => Date.now() - lastActive < Math.min(campaign.leaseSeconds, 300) * 1000;
setInterval(() => isActive() && !document.hidden && hand.claim(), Math.min(campaign.leaseSeconds / 3, 30) * 1000);
for (const type of ["keydown", "pointerdown", "wheel"]) {
  addEventListener(type, () => {
    if (!isActive()) hand.claim();
    lastActive = Date.now();
  }, { passive: true });
}
document.addEventListener("visibilitychange", () => {
  if (document.hidden) hiddenAt = performance.now();
  else shownAt += performance.now() - Math.max(hiddenAt, shownAt);
});
addEventListener("online", () => hand.claim());
outbox.addEventListener("change", () => current || update());
resume();
