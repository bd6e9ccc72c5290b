/** The server's suggestions for the open stretch. They arrive in the background, and no key waits for them. */
import { RETRY_DELAY } from "../lib/api.js";
import { outbox } from "../lib/save_status.js";
import { sameSet } from "./alignment.js";

/** @typedef {{counterparts: string[], shortlist: string[]}} Suggestion */

const NOTICE_TIME = 250; // milliseconds; a press that comes sooner was meant for what stood there before

export class Suggestions {
  isOn = true;
  /** @type {Map<string, Suggestion & {before?: Suggestion, changedAt: number}>} */
  #byId = new Map();
  #url = "";
  #isFetching = false;
  #isStale = false;
  #timer = 0;

  /** @param {() => string} cursor the current passage @param {() => void} onChange */
  constructor(cursor, onChange) {
    this.cursor = cursor;
    this.onChange = onChange;
  }

  /** @param {string} url @param {any} [known] an earlier answer of that route */
  open(url, known) {
    if (url !== this.#url) this.#byId.clear();
    this.#url = url;
    if (known) this.#take(known);
    this.update();
  }

  /** The latest for a passage. @param {string} id @returns {Suggestion | undefined} */
  get(id) {
    return this.#byId.get(id);
  }

  /** The one that a person has had time to see. @param {string} id @returns {Suggestion | undefined} */
  seen(id) {
    const found = this.#byId.get(id);
    return found?.before && performance.now() - found.changedAt < NOTICE_TIME ? found.before : found;
  }

  /** Ask again, as after an answer has been stored. Only one request is in flight at a time. */
  async update() {
    this.#isStale = true;
    if (this.#isFetching) return;
    this.#isFetching = true;
    clearTimeout(this.#timer);
    document.body.toggleAttribute("data-suggesting", true);
    try {
      while (this.#isStale) {
        const url = this.#url;
        this.#isStale = false;
        const answer = await outbox.call("GET", `${url}?${new URLSearchParams({ start: this.cursor() })}`);
        if (url === this.#url) this.#take(answer);
        this.onChange();
      }
    } catch {
      this.#timer = setTimeout(() => this.update(), RETRY_DELAY);
    } finally {
      this.#isFetching = false;
      document.body.removeAttribute("data-suggesting");
    }
  }

  /** @param {{is_on: boolean, results: (Suggestion & {segment_id: string})[]}} answer */
  #take({ is_on, results }) {
    this.isOn = is_on;
    if (!is_on) this.#byId.clear();
    for (const { segment_id: id, counterparts, shortlist } of results) {
      const before = this.seen(id);
      const isSame = before && sameSet(before.counterparts, counterparts)
        && String(before.shortlist) === String(shortlist);
      const earlier = before && !isSame
        ? { counterparts: before.counterparts, shortlist: before.shortlist }
        : undefined;
      this.#byId.set(id, { counterparts, shortlist, before: earlier, changedAt: performance.now() });
    }
  }
}
