/** An annotator's document view. A label is drawn at once, and waits in the outbox until the server has it. */
import { outbox } from "../saving.js";
import { counted, data, Facing, say, titleOf } from "./facing.js";

const facing = new Facing({ follows: false });
const { left, right, links } = facing;
const buttons = [...document.querySelectorAll("#scale button")];
const range = document.querySelector("[data-do=range]");
let since = performance.now();
/** Whether the server's links may differ from those here. */
let isUnsure = outbox.waiting().length > 0;
/** How many requests this page has drawn. */
let drawn = 0;

/** @param {{left: string[], right: string[]}} body */
const pairsOf = (body) => body.left.flatMap((a) => body.right.map((b) => [a, b]));
const choice = () => ({ left: left.chosen.map((side) => side.segment_id), right: right.chosen.map((side) => side.segment_id) });

/** @param {{left: string[], right: string[], label: string}} body */
function drawRequest(body) {
  for (const [a, b] of pairsOf(body)) {
    links.set({ segment_a: a, segment_b: b, label: body.label, revision: (links.between(a, b)?.revision ?? 0) + 1 });
  }
  drawn++;
  facing.showLinks();
}

/** @param {boolean} isOn */
function stretch(isOn) {
  for (const leaf of [left, right]) leaf.isStretching = isOn && leaf === facing.current;
  range?.setAttribute("aria-pressed", String(isOn));
}

/** @param {string} label */
function give(label) {
  const chosen = choice();
  const count = chosen.left.length * chosen.right.length;
  if (!count) return say("Choose a segment on each side first.");
  if (count > data.mostPairs) return say(`That makes ${counted(count, "pair")}. Link at most ${data.mostPairs} at a time.`);
  if (chosen.left.some((id) => chosen.right.includes(id))) return say("Choose different segments on the two sides.");
  const revision = pairsOf(chosen).reduce((sum, [a, b]) => sum + (links.between(a, b)?.revision ?? 0), 0);
  const name = (/** @type {string[]} */ ids) => (ids.length > 1 ? `${ids[0]} to ${ids.at(-1)}` : ids[0]);
  const summary = `${titleOf(label)} for ${name(chosen.left)} and ${name(chosen.right)}.`;
  outbox.send(data.api, { ...chosen, label, revision, seconds: Math.round(performance.now() - since) / 1000 }, summary);
  since = performance.now();
  drawRequest({ ...chosen, label });
  stretch(false);
  say(summary);
}

function showLabelOfChoice() {
  const chosen = choice();
  const isFew = chosen.left.length * chosen.right.length <= data.mostPairs;
  const labels = new Set(isFew ? pairsOf(chosen).map(([a, b]) => links.between(a, b)?.label) : []);
  for (const button of buttons) button.ariaCurrent = String(labels.size === 1 && labels.has(button.getAttribute("value")));
}

/** Ask the server once nothing waits, as its answer cannot tell which waiting labels it already holds. */
async function catchUp() {
  if (!isUnsure || outbox.waiting().length) return;
  isUnsure = false;
  const before = drawn;
  try {
    const query = new URLSearchParams({ left: data.left.segment_id, right: data.right.segment_id });
    const fresh = await outbox.call("GET", `${data.api}?${query}`);
    if (drawn !== before) return doubt();
    links.reset(fresh.links);
    facing.learn(fresh.others);
    facing.showLinks();
  } catch {
    isUnsure = true; // the next change in the outbox tries again
  }
}

function doubt() {
  isUnsure = true;
  catchUp();
}

for (const button of buttons) {
  button.addEventListener("click", () => give(button.getAttribute("value") ?? ""));
}
range?.addEventListener("click", () => stretch(!facing.current.isStretching));
// A range ends at the next tap, or on changing sides. Left on, it would quietly link a whole stretch of the other document.
for (const leaf of [left, right]) {
  leaf.list.addEventListener("click", () => stretch(false));
  leaf.addEventListener("enter", () => stretch(leaf.isStretching));
}
facing.addEventListener("change", showLabelOfChoice);
showLabelOfChoice();

for (const entry of outbox.waiting(data.api)) drawRequest(entry.body);
outbox.on("refused", data.api, doubt);
outbox.addEventListener("change", catchUp);
// Another tab may have labelled these segments, and a refusal's buttons may send a label again.
addEventListener("focus", doubt);
document.querySelector("#refusals")?.addEventListener("click", doubt);
