/** An annotator's document view. A label is drawn at once, and waits in the outbox until the server has it. */
import { showStatus } from "../lib/dom.js";
import { labelTitle, plural } from "../lib/format.js";
import { outbox } from "../lib/save_status.js";
import { data, SideBySide } from "./side_by_side.js";

// Scrolling to the match would disturb someone who is choosing on that side.
const view = new SideBySide({ scrollsToMatch: false });
const { left, right, links } = view;
const buttons = document.querySelector("#scale")?.querySelectorAll("button") ?? [];
const range = document.querySelector("[data-action=range]");
let startedAt = performance.now();
/** Whether the server's links may differ from those here. */
let isStale = outbox.waiting().length > 0;
/** How many requests this page has drawn. */
let drawnCount = 0;

/** @param {{left: string[], right: string[]}} body */
const pairsOf = (body) => body.left.flatMap((a) => body.right.map((b) => [a, b]));
const selectedIds = () => ({ left: left.selectedIds, right: right.selectedIds });

/** @param {{left: string[], right: string[], label: string}} body */
function drawRequest(body) {
  for (const [a, b] of pairsOf(body)) {
    links.set({ segment_a: a, segment_b: b, label: body.label, revision: (links.between(a, b)?.revision ?? 0) + 1 });
  }
  drawnCount++;
  view.showLinks();
}

/** @param {boolean} isOn */
function setRangeMode(isOn) {
  for (const pane of [left, right]) pane.isSelectingRange = isOn && pane === view.current;
  range?.setAttribute("aria-pressed", String(isOn));
}

/** @param {string} label */
function labelSelection(label) {
  const selection = selectedIds();
  const count = selection.left.length * selection.right.length;
  if (!count) return showStatus("Choose a segment on each side first.");
  if (count > data.maxPairs)
    return showStatus(`That makes ${plural(count, "pair")}. Link at most ${data.maxPairs} at a time.`);
  if (selection.left.some((id) => selection.right.includes(id)))
    return showStatus("Choose different segments on the two sides.");
  const revision = pairsOf(selection).reduce((sum, [a, b]) => sum + (links.between(a, b)?.revision ?? 0), 0);
  const name = (/** @type {string[]} */ ids) => (ids.length > 1 ? `${ids[0]} to ${ids.at(-1)}` : ids[0]);
  const summary = `${labelTitle(label)} for ${name(selection.left)} and ${name(selection.right)}.`;
  const seconds = Math.round(performance.now() - startedAt) / 1000;
  outbox.send(data.api, { ...selection, label, revision, seconds }, summary);
  startedAt = performance.now();
  drawRequest({ ...selection, label });
  setRangeMode(false);
  showStatus(summary);
}

function showLabelOfSelection() {
  const selection = selectedIds();
  const isWithinLimit = selection.left.length * selection.right.length <= data.maxPairs;
  const labels = new Set(isWithinLimit ? pairsOf(selection).map(([a, b]) => links.between(a, b)?.label) : []);
  for (const button of buttons) button.ariaCurrent = String(labels.size === 1 && labels.has(button.value));
}

/** Fetch stale links again, once the outbox is empty: the answer cannot tell which waiting labels it includes. */
async function refreshLinks() {
  if (!isStale || outbox.waiting().length) return;
  isStale = false;
  const before = drawnCount;
  try {
    const query = new URLSearchParams({ left: data.left.segment_id, right: data.right.segment_id });
    const fresh = await outbox.call("GET", `${data.api}?${query}`);
    if (drawnCount !== before) return markStale();
    links.reset(fresh.links);
    view.addOtherSegments(fresh.others);
    view.showLinks();
  } catch {
    isStale = true; // the next change in the outbox tries again
  }
}

function markStale() {
  isStale = true;
  refreshLinks();
}

for (const button of buttons) button.addEventListener("click", () => labelSelection(button.value));
range?.addEventListener("click", () => setRangeMode(!view.current.isSelectingRange));
// A range ends at the next tap, or on changing sides. Left on, it would also select a range of the other document.
for (const pane of [left, right]) {
  pane.list.addEventListener("click", () => setRangeMode(false));
  pane.addEventListener("enter", () => setRangeMode(pane.isSelectingRange));
}
view.addEventListener("change", showLabelOfSelection);
showLabelOfSelection();

for (const entry of outbox.waiting(data.api)) drawRequest(entry.body);
outbox.on("refused", data.api, markStale);
outbox.addEventListener("change", refreshLinks);
// Another tab may have labelled these segments, and a refusal's buttons may send a label again.
addEventListener("focus", markStale);
document.querySelector("#refusals")?.addEventListener("click", markStale);
