/** Step through segments that have answers: one's own, to revise them, or everyone's, to adjudicate. */
import { element, find } from "../dom.js";
import { campaign, control, onPress, say, setUpTools, showComment, showFailure, showMessage } from "../labelling/tools.js";
import { outbox } from "../saving.js";
import { fetchQuestion, Picker, summary } from "./picker.js";

/**
 * @typedef {{annotator: string, label: string[] | null, comment: string, counted: boolean}} Opinion
 * @typedef {{adjudicator: string, label: string[], comment: string, stands: boolean}} Ruling
 * `label` is the standing answer: one's own, or the ruling.
 * @typedef {import("../labelling/texts.js").Pair & {label: string[] | null, judgments?: Opinion[], ruling?: Ruling | null, basis?: string}} Item
 */

const PAGE = 20;
const RETRY = 3_000;
const TAKE_KEYS = "QWER";
/** @type {Record<string, [string, string]>} */
const EMPTY = {
  mine: ["No labels yet", "The segments that you label appear here, where you can change them."],
  disputed: ["No disputes to settle", "A segment appears here when its annotators disagree."],
  skipped: ["No skipped segments are waiting", "A segment appears here when someone skips it and it still lacks a label."],
  settled: ["Nothing is settled yet", "Rulings appear here, where you can change them."],
};

const list = find("[data-list]").dataset.list ?? "mine";
const isMine = list === "mine";
const url = `${campaign.api}/${isMine ? "judgments" : "adjudications"}`;
const source = isMine ? `${campaign.api}/history?` : `${url}?list=${list}&`;
/** @type {{items: Item[], next: number | null, total: number | null, isLoading: boolean}} */
let loaded = { items: [], next: 0, total: null, isLoading: false };
/** Each change, with the answer before it. @type {[Item, string[] | null][]} */
let steps = [];
let index = 0;

const picker = new Picker((answer) => {
  const item = loaded.items[index];
  steps.push([item, item.label]);
  store(item, answer);
  say(`Saved: ${picker.describe(answer)}`);
  moveTo(index + 1);
});

function restart() {
  loaded = { items: [], next: 0, total: null, isLoading: false };
  steps = [];
  moveTo(0);
}

async function loadMore() {
  const into = loaded;
  if (into.isLoading || into.next === null) return;
  into.isLoading = true;
  const unsent = outbox.waiting(url);
  let page;
  try {
    page = await outbox.call("GET", `${source}limit=${PAGE}&after=${into.next}`);
  } catch (error) {
    if (!loaded.items[index]) showFailure(error);
    return void setTimeout(loadMore, RETRY);
  } finally {
    into.isLoading = false;
  }
  if (into !== loaded) return;
  for (const item of page.results) {
    if (!isMine) Object.assign(item, item.ruling?.stands ? { label: item.ruling.label, comment: item.ruling.comment } : { label: null, comment: "" });
    for (const { body } of unsent) if (body.pair === item.id && body.revision >= item.revision) follow(item, body);
  }
  const wasWaiting = !into.items[index];
  if (!into.items.length) into.total = page.total;
  into.items.push(...page.results);
  into.next = page.next;
  if (wasWaiting) moveTo(index);
}

/** @param {Item} item @param {{label?: string[] | null, comment: string, revision: number}} body */
function follow(item, { label = null, comment, revision }) {
  Object.assign(item, { label, comment, revision: revision + 1, ruling: label && { adjudicator: "you", label, comment, stands: true } });
}

/** @param {Item} item @param {string[] | null} label none is a skip, or withdraws a ruling */
function store(item, label) {
  const own = isMine ? { action: label ? "label" : "skip", view: "history" } : { basis: item.basis };
  const body = { pair: item.id, label, comment: item.comment, revision: item.revision, ...own };
  outbox.send(url, body, summary(label ? picker.describe(label) : "Undo", item));
  follow(item, body);
}

/** @param {string[] | null} label @param {string} who @param {string} comment @param {string} [key] takes this answer */
function opinion(label, who, comment, key) {
  const made = element("li", {}, element("p", {}, element("strong", { dir: "auto" }, picker.describe(label)), " ", element("bdi", { class: "muted" }, who)));
  if (comment) made.append(element("p", { class: "small", dir: "auto" }, comment));
  if (label && key) {
    const take = element("button", { type: "button", class: "small", "aria-keyshortcuts": key }, element("kbd", {}, key), "Take this answer");
    take.addEventListener("click", () => picker.answer(label));
    made.append(take);
  }
  return made;
}

/** @param {Item} item */
function opinions({ label, judgments = [], ruling }) {
  if (isMine) return [opinion(label, "by you", "")];
  const given = judgments.map((one, place) =>
    opinion(one.label, `by ${one.annotator}${one.label && !one.counted ? ", not counted" : ""}`, one.comment, TAKE_KEYS[place]),
  );
  if (!ruling) return given;
  const ruled = opinion(ruling.label, `ruled by ${ruling.adjudicator}${ruling.stands ? "" : ", before a label changed"}`, ruling.comment);
  ruled.className = "ruling";
  return [...given, ruled];
}

/** What everyone who answered chose, for the adjudicator to start from. @param {Item} item */
function commonGround({ judgments = [] }) {
  const answers = judgments.flatMap(({ label, counted }) => (label && counted ? [label] : []));
  const common = answers[0]?.filter((value) => answers.every((answer) => answer.includes(value)));
  return common?.length ? common : null;
}

function showEnd() {
  const passed = isMine ? 0 : loaded.items.filter(({ label }) => !label).length;
  if (loaded.next !== null) showMessage("Fetching segments…");
  else if (passed) showMessage("End of the list", `You passed over ${passed}. Look again to rule on what is left.`);
  else if (loaded.items.length && (isMine || list === "settled")) showMessage("End of the list", "You have seen them all.");
  else showMessage(...EMPTY[list]);
}

/** @param {number} place */
async function moveTo(place) {
  index = place;
  const { items, next, total } = loaded;
  const item = items[index];
  if (items.length - index < PAGE / 2) loadMore();
  for (const ahead of items.slice(index + 1, index + 4)) fetchQuestion(ahead);
  const length = next === null ? items.length : total;
  find("#counts").textContent = item ? `Segment ${index + 1}${length ? ` of ${length.toLocaleString("en")}` : ""}${isMine ? ", newest first" : ""}` : "";
  showComment(item);
  for (const name of ["next", "comment"]) control(name).disabled = !item;
  control("back").disabled = index === 0;
  control("undo").disabled = !steps.length;
  control("again").hidden = Boolean(item) || next !== null;
  if (!item) {
    picker.clear();
    showEnd();
  } else if (await picker.show(item, item.label ?? commonGround(item), item.judgments)) find("#opinions").replaceChildren(...opinions(item));
}

onPress({
  back: () => moveTo(index - 1),
  next: () => moveTo(index + 1),
  again: restart,
  undo: () => {
    const step = steps.pop();
    if (!step) return;
    say(`Undone: ${picker.describe(step[0].label)}`);
    store(...step);
    moveTo(loaded.items.indexOf(step[0]));
  },
});
setUpTools(
  () => loaded.items[index],
  () => (isMine || loaded.items[index].label) && store(loaded.items[index], loaded.items[index].label),
);
// A refusal means that what is loaded is out of date. The segment on screen stays, or a key press could go astray.
outbox.on("refused", url, ({ body }) => {
  steps = steps.filter(([item]) => item.id !== body.pair);
  control("undo").disabled = !steps.length;
  if (!loaded.items[index] || loaded.items[index].id === body.pair) restart();
  else if (!isMine) for (const item of loaded.items) if (item.id === body.pair) Object.assign(item, { label: null, ruling: null });
});
restart();
