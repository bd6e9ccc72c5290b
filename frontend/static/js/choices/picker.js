/** One segment in its surroundings, and the list of topics or sources to tick for it. */
import { element, find, pageData } from "../dom.js";
import { sourceOf, textOf } from "../labelling/texts.js";
import { campaign, control, onPress, readOut, say, showFailure, showMessage } from "../labelling/tools.js";
import { outbox } from "../saving.js";

/**
 * @typedef {import("../labelling/texts.js").Pair} Pair
 * @typedef {import("../labelling/texts.js").Side} Side
 * @typedef {{value: string, text: string, side?: Side}} Option
 * @typedef {{surroundings: Side[], options: Option[], key: string}} Question
 */

const RETRY = 3_000;

/** @type {{task: "sources" | "topics", several: boolean}} */
const { task, several } = pageData("campaign");
const list = find("#options");
/** @type {HTMLInputElement} */
const filter = find("#find");
/** @type {Map<number, Promise<Question>>} */
const questions = new Map();
/** By group. @type {Map<string, Promise<Option[]>>} */
const sources = new Map();

/** @template K, V @param {Map<K, Promise<V>>} cache @param {K} key @param {() => Promise<V>} load */
function cached(cache, key, load) {
  const known = cache.get(key);
  if (known) return known;
  const made = load();
  cache.set(key, made);
  made.catch(() => cache.delete(key));
  return made;
}

/** @param {string} group */
async function loadSources(group) {
  /** @type {Option[]} */
  const options = [];
  for (let after = 0; after !== null; ) {
    const page = await outbox.call("GET", `${campaign.api}/sources?group=${encodeURIComponent(group)}&after=${after}`);
    options.push(...page.results.map((/** @type {Side} */ side) => ({ value: side.segment_id, text: side.text, side })));
    after = page.next;
  }
  return options;
}

/** Call it ahead of need, so that the next question shows at once, even while the server is away. @param {Pair} pair */
export function fetchQuestion(pair) {
  return cached(questions, pair.id, async () => {
    const { group, surroundings, topics } = await outbox.call("GET", `${campaign.api}/questions/${pair.id}`);
    if (task === "sources") return { surroundings, key: group, options: await cached(sources, group, () => loadSources(group)) };
    return { surroundings, key: topics.join("\n"), options: topics.map((/** @type {string} */ value) => ({ value, text: value })) };
  });
}

/** @param {string} text @param {number} length */
function short(text, length) {
  return [...text].length > length ? `${[...text].slice(0, length - 1).join("")}…` : text;
}

/** How a refusal names a request. @param {string} what @param {Pair} pair */
export const summary = (what, pair) => `${what} for “${short(pair.left.text, 70)}”.`;

export class Picker {
  /** The pair on screen. Keys do nothing until its question has loaded. @type {Pair | null} */
  pair = null;
  /** @type {Option[]} */
  #options = [];
  /** @type {Set<string>} */
  #ticked = new Set();
  #key = "\0";
  #cursor = 0;
  #turn = 0;

  /** @param {(answer: string[]) => void} answered */
  constructor(answered) {
    this.answer = (/** @type {string[]} */ answer) => this.pair && answered(answer);
    onPress({
      up: () => this.#step(-1),
      down: () => this.#step(1),
      tick: () => this.#tick(this.#cursor),
      save: () => (this.#ticked.size ? this.answer([...this.#ticked].sort()) : say(`Tick at least one ${task.slice(0, -1)} first`)),
      find: () => filter.focus(),
    });
    if (task === "sources") onPress({ none: () => this.answer([]) });
    control("context").hidden = true; // the surroundings are always shown
    list.addEventListener("click", ({ target }) => {
      const row = /** @type {Element} */ (target).closest("li");
      // Selecting words while reading is not a choice.
      if (row && !(getSelection()?.toString() && row.contains(getSelection()?.anchorNode ?? null))) this.#tick(Number(row.dataset.index));
    });
    document.addEventListener("keydown", (event) => {
      if (event.key !== " " || /** @type {Element} */ (event.target).closest("input, a, button, dialog")) return;
      event.preventDefault();
      if (!event.repeat) this.#tick(this.#cursor);
    });
    filter.addEventListener("input", () => this.#filter());
    filter.addEventListener("keydown", (event) => {
      if (event.key === "Escape") filter.value = "";
      if (!["Enter", "Escape", "ArrowDown"].includes(event.key) || event.isComposing) return;
      this.#filter();
      list.focus();
    });
  }

  /** An answer in words. @param {string[] | null} answer */
  describe(answer) {
    if (!answer) return "Skipped";
    const named = answer.map((value) => short(this.#options.find((option) => option.value === value)?.text ?? value, 48));
    return (task === "sources" ? named.map((text) => `“${text}”`) : named).join(", ") || "Not in the paper";
  }

  clear() {
    this.#turn++;
    this.pair = null;
  }

  /**
   * @param {Pair} pair @param {string[] | null} ticked
   * @param {{annotator: string, label: string[] | null}[]} [votes] shown beside the options that they name
   * @returns {Promise<boolean>} whether it is on screen, which it is not if another was asked for meanwhile
   */
  async show(pair, ticked, votes = []) {
    this.clear();
    const turn = this.#turn;
    /** @type {Question | null} */
    let question = null;
    while (!question) {
      question = await fetchQuestion(pair).catch(async (error) => {
        if (turn === this.#turn) showFailure(error);
        await new Promise((resolve) => setTimeout(resolve, RETRY));
        return null;
      });
      if (turn !== this.#turn) return false;
    }
    showMessage();
    this.#drawSurroundings(pair.left, question.surroundings);
    // A chosen source may have been excluded since. It gets a row, or it could never be unticked.
    const named = new Set([...(ticked ?? []), ...votes.flatMap(({ label }) => label ?? [])]);
    const gone = [...named].filter((value) => !question.options.some((option) => option.value === value));
    const key = [question.key, ...gone].join("\0");
    if (key !== this.#key) this.#drawOptions(key, [...question.options, ...gone.map((value) => ({ value, text: value }))]);
    this.#ticked = new Set(ticked);
    this.#options.forEach(({ value }, index) => {
      const row = list.children[index];
      row.setAttribute("aria-selected", String(this.#ticked.has(value)));
      const voters = votes.filter(({ label }) => label?.includes(value));
      row.lastElementChild?.replaceChildren(...voters.map(({ annotator }) => element("bdi", { class: "badge" }, annotator)));
    });
    filter.value = "";
    this.#filter();
    // With nothing chosen the cursor stays where it was, since slides mostly follow their paper's order.
    const first = this.#options.findIndex(({ value }) => named.has(value));
    this.#moveTo(first < 0 ? this.#cursor : first);
    if (task === "sources") control("none").setAttribute("aria-current", String(ticked?.length === 0));
    this.#count();
    readOut(pair.left.text);
    this.pair = pair;
    return true;
  }

  /** @param {Side} side @param {Side[]} surroundings */
  #drawSurroundings(side, surroundings) {
    const passages = surroundings.map((one) =>
      element("div", { class: "passage", "aria-current": String(one.segment_id === side.segment_id) }, textOf(one.text)),
    );
    find("#left").replaceChildren(sourceOf(side), ...passages);
    find("#left [aria-current=true]").scrollIntoView({ block: "nearest" });
  }

  /** @param {string} key @param {Option[]} options */
  #drawOptions(key, options) {
    [this.#key, this.#options, this.#cursor] = [key, options, 0];
    list.replaceChildren();
    options.forEach(({ text, side }, index) => {
      const hasKey = task === "topics" && index < 9;
      const opens = side && side.document !== options[index - 1]?.side?.document;
      const words = side ? [...(opens ? [sourceOf({ ...side, place: {} })] : []), textOf(text)] : [element("bdi", {}, text)];
      const attributes = { id: `option-${index}`, role: "option", "data-index": String(index), ...(hasKey && { "aria-keyshortcuts": String(index + 1) }) };
      const keys = hasKey ? [element("kbd", {}, String(index + 1))] : [];
      list.append(element("li", attributes, ...keys, element("div", {}, ...words), element("span", { class: "voters" })));
    });
  }

  #rows() {
    return /** @type {HTMLElement[]} */ ([...list.children]);
  }

  #filter() {
    const wanted = filter.value.toLocaleLowerCase().split(/\s+/).filter(Boolean);
    const matches = this.#options.map(({ text }) => wanted.every((word) => text.toLocaleLowerCase().includes(word)));
    this.#rows().forEach((row, index) => (row.hidden = !matches[index] && !this.#ticked.has(this.#options[index].value)));
    find("#no-match").hidden = matches.includes(true);
    this.#moveTo(wanted.length ? matches.indexOf(true) : this.#cursor);
  }

  /** @param {1 | -1} step */
  #step(step) {
    const rows = this.#rows();
    let index = this.#cursor + step;
    while (rows[index]?.hidden) index += step;
    this.#moveTo(index);
    if (document.activeElement !== list) readOut(this.#options[this.#cursor]?.text ?? "");
  }

  /** @param {number} index */
  #moveTo(index) {
    const row = list.children[index];
    if (!row) return;
    list.querySelector(".cursor")?.classList.remove("cursor");
    this.#cursor = index;
    row.classList.add("cursor");
    list.setAttribute("aria-activedescendant", row.id);
    row.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} index */
  #tick(index) {
    const row = this.#rows()[index];
    if (!this.pair || !row || row.hidden) return;
    const { value } = this.#options[index];
    this.#moveTo(index);
    if (!several) return void this.answer([value]);
    if (!this.#ticked.delete(value)) this.#ticked.add(value);
    row.setAttribute("aria-selected", String(this.#ticked.has(value)));
    this.#count();
  }

  #count() {
    find("span", control("save")).textContent = this.#ticked.size ? `Save ${this.#ticked.size} ticked` : "Save";
  }
}
