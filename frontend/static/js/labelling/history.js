/** The history page: look back at one's own labels and revise them. */
import { element, find } from "../dom.js";
import { labelTitle, outbox } from "../saving.js";
import { row, showCurrent, showVerdict } from "./rows.js";
import { sideOf, summary } from "./texts.js";
import { campaign, control, onLabel, onPress, readOut, say, setUpTools, showChosen, showComment, showFailure, showMessage } from "./tools.js";

/** @typedef {import("./texts.js").Pair & {label: string | null}} OwnPair */

const PAGE = 30;
const RETRY = 3_000;

const url = `${campaign.api}/judgments`;
const list = find("#rows");
const pane = find(".pane.rows");
/** @type {HTMLSelectElement} */
const filter = find("#filter");
/** Each change, with the label before it. @type {[OwnPair, string | null][]} */
let steps = [];
/** What the chosen filter has loaded. @type {{pairs: OwnPair[], next: number | null, isLoading: boolean}} */
let loaded = { pairs: [], next: 0, isLoading: false };
let index = 0;

function restart() {
  loaded = { pairs: [], next: 0, isLoading: false };
  [steps, index] = [[], 0];
  list.replaceChildren();
  update();
  loadMore();
}

async function loadMore() {
  const into = loaded;
  if (into.isLoading || into.next === null) return;
  into.isLoading = true;
  const unsent = outbox.waiting(url);
  let page;
  try {
    page = await outbox.call("GET", `${campaign.api}/history?limit=${PAGE}&after=${into.next}&${filter.value}`);
  } catch (error) {
    if (into.pairs.length) say("Older labels could not be loaded. Trying again…");
    else showFailure(error);
    return void setTimeout(loadMore, RETRY);
  } finally {
    into.isLoading = false;
  }
  if (into !== loaded) return;
  const isFirst = !into.pairs.length;
  into.next = page.next;
  for (const pair of page.results) {
    const place = into.pairs.push(pair) - 1;
    list.append(row([element("div", {}, ...sideOf(pair, "left")), element("div", {}, ...sideOf(pair, "right"))], () => moveTo(place)));
    showLabel(pair);
  }
  unsent.forEach(follow);
  if (into.pairs.length) showMessage();
  else if (filter.value) showMessage("No such labels", "Choose another filter above.");
  else showMessage("No labels yet", "The pairs that you label appear here, where you can change them.");
  if (isFirst) moveTo(0);
}

/** Show a judgment that was made on another page. @param {import("../outbox.js").Entry} entry */
function follow({ body }) {
  const pair = loaded.pairs.find(({ id }) => id === body.pair);
  if (!pair || body.revision < pair.revision) return;
  showLabel(Object.assign(pair, { label: body.label ?? null, comment: body.comment ?? pair.comment, revision: body.revision + 1 }));
  update();
}

/** @param {OwnPair} pair */
function showLabel(pair) {
  showVerdict(list.children[loaded.pairs.indexOf(pair)], pair.label, "Skipped", pair.comment);
}

function update() {
  const pair = loaded.pairs[index];
  showCurrent(list, index);
  showChosen(pair?.label);
  showComment(pair);
  for (const name of ["up", "down", "comment", "context", "documents"]) control(name).disabled = !pair;
  control("undo").disabled = !steps.length;
}

/** @param {number} place */
function moveTo(place) {
  const pair = loaded.pairs[place];
  if (!pair) return;
  index = place;
  readOut(pair.left.text, pair.right.text, labelTitle(pair.label ?? "skipped"));
  update();
}

/** @param {OwnPair} pair @param {string | null} label none is a skip */
function store(pair, label) {
  pair.label = label;
  const judgment = { action: label ? "label" : "skip", label, comment: pair.comment, seconds: null, view: "history" };
  outbox.send(url, { pair: pair.id, revision: pair.revision++, ...judgment }, summary(labelTitle(label ?? "skip"), pair));
  showLabel(pair);
  update();
}

onLabel((label) => {
  const pair = loaded.pairs[index];
  if (!pair || pair.label === label) return;
  steps.push([pair, pair.label]);
  say(`Changed from ${labelTitle(pair.label ?? "skipped")} to ${labelTitle(label)}`);
  store(pair, label);
});
onPress({
  up: () => moveTo(index - 1),
  down: () => moveTo(index + 1),
  undo: () => {
    const step = steps.pop();
    if (!step) return;
    store(...step);
    say(`Back to ${labelTitle(step[1] ?? "skipped")}`);
    moveTo(loaded.pairs.indexOf(step[0]));
  },
});
setUpTools(() => loaded.pairs[index], () => store(loaded.pairs[index], loaded.pairs[index].label));

filter.addEventListener("change", restart);
pane.addEventListener("scroll", () => pane.scrollHeight - pane.scrollTop < 2 * pane.clientHeight && loadMore());
outbox.on("elsewhere", url, follow);
outbox.on("refused", url, restart);
// Labels that were still on their way when the page opened, or that were sent again, belong in the list.
outbox.on("stored", url, (entry) => {
  if (loaded.pairs.some(({ id }) => id === entry.body.pair)) follow(entry);
  else if (!outbox.waiting(url).length && !steps.length && index === 0) restart();
});
restart();
