/** The adjudication page. */
import { element, find } from "../dom.js";
import { labelTitle, outbox } from "../saving.js";
import { fill, sideOf, summary } from "./texts.js";
import { campaign, control, onLabel, onPress, readOut, say, setUpTools, showChosen, showComment, showFailure, showMessage } from "./tools.js";

/**
 * @typedef {{adjudicator: string, label: string, comment: string, stands: boolean}} Ruling
 * @typedef {{annotator: string, label: string | null, comment: string, counted: boolean}} Opinion
 * @typedef {import("./texts.js").Pair & {judgments: Opinion[], ruling: Ruling | null, basis: string}} Case
 */

const PAGE = 20;
const RETRY = 3_000;
/** @type {Record<string, [string, string]>} */
const EMPTY = {
  disputed: ["No disputes to settle", "A pair appears here when its annotators disagree."],
  skipped: ["No skipped pairs are waiting", "A pair appears here when someone skips it and it still lacks a label."],
  settled: ["Nothing is settled yet", "Rulings appear here, where you can change them."],
};

const url = `${campaign.api}/adjudications`;
const list = find("[data-list]").dataset.list ?? "disputed";
/** Each ruling, with the one before it. @type {[Case, Ruling | null][]} */
let steps = [];
/** @type {{cases: Case[], next: number | null, total: number | null, isLoading: boolean}} */
let loaded = { cases: [], next: 0, total: null, isLoading: false };
let index = 0;

function restart() {
  loaded = { cases: [], next: 0, total: null, isLoading: false };
  [steps, index] = [[], 0];
  show();
}

/** @param {number} after @param {number} limit @returns {Promise<{results: Case[], next: number | null, total: number | null}>} */
async function fetchCases(after, limit) {
  const unsent = outbox.waiting(url);
  const page = await outbox.call("GET", `${url}?list=${list}&after=${after}&limit=${limit}`);
  for (const found of page.results) found.comment = found.ruling?.stands ? found.ruling.comment : "";
  for (const { body } of unsent) follow(page.results, body);
  return page;
}

/** Show a ruling that has been sent. @param {Case[]} cases @param {any} body */
function follow(cases, { pair, label, comment, revision }) {
  const found = cases.find(({ id }) => id === pair);
  if (!found || revision < found.revision) return;
  Object.assign(found, { comment, revision: revision + 1, ruling: label && { adjudicator: "you", label, comment, stands: true } });
}

async function loadMore() {
  const into = loaded;
  if (into.isLoading || into.next === null) return;
  into.isLoading = true;
  let page;
  try {
    page = await fetchCases(into.next, PAGE);
  } catch (error) {
    if (!loaded.cases[index]) showFailure(error);
    return void setTimeout(loadMore, RETRY);
  } finally {
    into.isLoading = false;
  }
  if (into !== loaded) return;
  const wasWaiting = !into.cases[index];
  if (!into.cases.length) into.total = page.total;
  into.cases.push(...page.results);
  into.next = page.next;
  if (!wasWaiting) return;
  while (list !== "settled" && into.cases[index]?.ruling?.stands) index++; // ruled on, and still in the outbox
  show();
}

/** @param {string} what @param {string} who @param {string} comment @param {string} [kind] */
function opinion(what, who, comment, kind = "") {
  const heading = element("p", {}, element("strong", {}, what), " ", element("bdi", { class: "muted" }, who));
  return element("li", { class: kind }, heading, ...(comment ? [element("p", { class: "small", dir: "auto" }, comment)] : []));
}

/** @param {Case} shown */
function opinions({ judgments, ruling }) {
  const items = judgments.map(({ annotator, label, comment, counted }) =>
    opinion(labelTitle(label ?? "skipped"), `by ${annotator}${label && !counted ? ", not counted" : ""}`, comment),
  );
  if (!ruling) return items;
  const who = `ruled by ${ruling.adjudicator}${ruling.stands ? "" : ", before a label changed"}`;
  return [...items, opinion(labelTitle(ruling.label), who, ruling.comment, "ruling")];
}

function showEnd() {
  const passed = loaded.cases.filter(({ ruling }) => !ruling?.stands).length;
  if (loaded.next !== null) showMessage("Fetching pairs…");
  else if (passed) showMessage("End of the list", `You passed over ${passed === 1 ? "one pair" : `${passed} pairs`}. Look again to rule on what is left.`);
  else if (list === "settled" && loaded.cases.length) showMessage("End of the list", "You have seen every ruling.");
  else showMessage(...EMPTY[list]);
}

function show() {
  const { cases, next, total } = loaded;
  const current = cases[index];
  if (cases.length - index < PAGE / 2) loadMore();
  if (current) {
    showMessage();
    fill(find("#left"), sideOf(current, "left"));
    fill(find("#right"), sideOf(current, "right"));
    const items = opinions(current);
    fill(find("#opinions"), items);
    readOut(current.left.text, current.right.text, ...items.map((item) => [...item.children].map((line) => line.textContent).join(". ")));
  } else showEnd();
  const length = next === null ? cases.length : total && Math.max(total, cases.length);
  find("#counts").textContent = current ? `Pair ${index + 1}${length ? ` of ${length.toLocaleString("en")}` : ""}` : "";
  showChosen(current?.ruling?.stands ? current.ruling.label : null);
  showComment(current);
  for (const name of ["next", "comment", "context", "documents"]) control(name).disabled = !current;
  control("back").disabled = index === 0;
  control("undo").disabled = !steps.length;
  control("again").hidden = Boolean(current) || next !== null;
}

/** @param {number} place */
function moveTo(place) {
  index = place;
  show();
}

/** @param {Case} pair @param {string | null} label none withdraws the ruling @param {string} comment */
function store(pair, label, comment) {
  const body = { pair: pair.id, label, comment, basis: pair.basis, revision: pair.revision };
  outbox.send(url, body, summary(labelTitle(label ?? "undo"), pair));
  follow([pair], body);
}

/** Bring a refused pair back, as it is now, right after the one being read. @param {number} id */
async function bringBack(id) {
  const into = loaded;
  const page = await fetchCases(id - 1, 1).catch(() => null);
  const place = into.cases.findIndex((found) => found.id === id);
  if (into !== loaded || place < 0) return;
  const current = into.cases[index];
  into.cases.splice(place, 1);
  steps = steps.filter(([pair]) => pair.id !== id);
  if (place < index) index--;
  const isReading = current && current.id !== id;
  if (page?.results[0]?.id === id) into.cases.splice(isReading ? index + 1 : index, 0, page.results[0]);
  show();
}

onLabel((label) => {
  const current = loaded.cases[index];
  if (!current) return;
  steps.push([current, current.ruling?.stands ? current.ruling : null]);
  store(current, label, current.comment);
  say(`Last ruling: ${labelTitle(label)}`);
  moveTo(index + 1);
});
onPress({
  back: () => moveTo(index - 1),
  next: () => moveTo(index + 1),
  again: restart,
  undo: () => {
    const step = steps.pop();
    if (!step) return;
    const [pair, before] = step;
    say(`Undone: ${labelTitle(pair.ruling?.label ?? "")}`);
    store(pair, before?.label ?? null, before?.comment ?? pair.comment);
    moveTo(loaded.cases.indexOf(pair));
  },
});
setUpTools(
  () => loaded.cases[index],
  () => {
    const current = loaded.cases[index];
    if (!current.ruling?.stands) return;
    store(current, current.ruling.label, current.comment);
    show();
  },
);
outbox.on("refused", url, ({ body }) => bringBack(body.pair));
restart();
