/** An annotator's document view. A label is drawn at once, and waits in the outbox until the server has it. */
import { isolate } from "../lib/direction.js";
import { find, showStatus, showWarning } from "../lib/dom.js";
import { labelTitle, plural } from "../lib/format.js";
import { linksOf, pairsOf } from "../lib/link_requests.js";
import { outbox } from "../lib/save_status.js";
import { data, SideBySide } from "./side_by_side.js";

/** @typedef {import("../lib/link_requests.js").LinkRequest} LinkRequest */

// Scrolling to the match would disturb someone who is choosing on that side.
const view = new SideBySide({ scrollsToMatch: false });
const { left, right, links } = view;
const buttons = document.querySelector("#scale")?.querySelectorAll("button") ?? [];
const range = document.querySelector("[data-action=range]");
const undoButton = document.querySelector("[data-action=undo]");
/** For each label given here, the request that puts back what it replaced. @type {[LinkRequest, string][]} */
const undoStack = [];
let startedAt = performance.now();
/** Whether the server's links may differ from those here. */
let isStale = outbox.waiting().length > 0;
/** How many requests this page has drawn. */
let drawnCount = 0;

const selectedIds = () => ({ left: left.selectedIds, right: right.selectedIds });

/** @param {LinkRequest} request */
function drawRequest(request) {
  for (const { a, b, label } of linksOf(request)) {
    links.set({ segment_a: a, segment_b: b, label, revision: (links.between(a, b)?.revision ?? 0) + 1 });
  }
  drawnCount++;
  view.showLinks();
}

/** @param {LinkRequest & {seconds?: number}} request @param {string} summary */
function send(request, summary) {
  const revision = pairsOf(request).reduce((sum, [a, b]) => sum + (links.between(a, b)?.revision ?? 0), 0);
  outbox.send(data.api, { ...request, revision }, summary);
  drawRequest(request);
  undoButton?.toggleAttribute("disabled", !undoStack.length);
}

/** @param {string[]} ids */
const rangeName = (ids) => (ids.length > 1 ? [ids[0], ids[ids.length - 1]] : ids).map(isolate).join(" to ");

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
  const scrolledAway = [left, right].filter((pane) => !pane.isSelectionInView);
  for (const pane of scrolledAway) pane.scrollTo(pane.cursor);
  if (scrolledAway.length)
    return showWarning("Nothing changed: your choice was out of view. Check it, and press again.");
  const summary = `${isolate(labelTitle(label))} for ${rangeName(selection.left)} and ${rangeName(selection.right)}.`;
  const before = pairsOf(selection).map(([a, b]) => links.between(a, b)?.label ?? null);
  undoStack.push([{ ...selection, labels: before }, summary]);
  send({ ...selection, label, seconds: Math.round(performance.now() - startedAt) / 1000 }, summary);
  startedAt = performance.now();
  setRangeMode(false);
  const changed = before.filter((earlier) => earlier && earlier !== label).length;
  if (changed) showWarning(`${summary} This changed ${plural(changed, "earlier label")}; U undoes it.`);
  else showStatus(summary);
}

function undo() {
  const [request, summary] = undoStack.pop() ?? [];
  if (!request) return;
  send(request, `Undo: ${summary}`);
  showStatus(`Undone: ${summary}`);
}

/** @param {import("../lib/outbox.js").Entry} entry */
function onRefusal({ refusal }) {
  // What the steps would put back is no longer known.
  undoStack.length = 0;
  undoButton?.toggleAttribute("disabled", true);
  if (["campaign_closed", "set_aside"].includes(refusal?.code ?? "")) {
    for (const button of buttons) button.disabled = true;
    find("#instructions").textContent = "You can read here, but not label.";
  }
  markStale();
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
undoButton?.addEventListener("click", undo);
range?.addEventListener("click", () => setRangeMode(!view.current.isSelectingRange));
// A range ends at the next tap, or on changing sides. Left on, it would also select a range of the other document.
for (const pane of [left, right]) {
  pane.list.addEventListener("click", () => setRangeMode(false));
  pane.addEventListener("enter", () => setRangeMode(pane.isSelectingRange));
}
view.addEventListener("change", showLabelOfSelection);
showLabelOfSelection();

for (const entry of outbox.waiting(data.api)) drawRequest(entry.body);
outbox.on("refused", data.api, onRefusal);
outbox.addEventListener("change", refreshLinks);
// Another tab may have labelled these segments, and a refusal's buttons may send a label again.
addEventListener("focus", markStale);
document.querySelector("#refusals")?.addEventListener("click", markStale);
