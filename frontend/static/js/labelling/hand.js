/** The pairs that an annotator holds and has not judged. It is topped up ahead of need, so nobody waits. */
import { outbox } from "../saving.js";

/** @typedef {import("./texts.js").Pair} Pair */

const RETRY = 3_000;

export class Hand {
  /** @type {Pair[]} */
  pairs = [];
  /** The latest claim's answer. @type {any} */
  claimed = null;
  /** Why the latest claim failed. @type {unknown} */
  failure = null;
  size = 8;
  isPaused = false;
  /** The revision of each pair once the outbox is empty. A claim that reports less is out of date. @type {Map<number, number>} */
  #revisions = new Map();
  /** @type {Promise<void> | null} */
  #claiming = null;
  #isDue = false;
  /** The latest action on each pair that the latest claim knew nothing of. @type {Map<number, string>} */
  #actions = new Map();
  #timer = 0;

  /** @param {string} api the campaign's address @param {() => Pair[]} onScreen @param {() => void} changed */
  constructor(api, onScreen, changed) {
    this.api = api;
    this.url = `${api}/judgments`;
    this.onScreen = onScreen;
    this.changed = changed;
    for (const { body } of outbox.waiting(this.url)) this.#revisions.set(body.pair, body.revision + 1);
    outbox.on("elsewhere", this.url, ({ body }) => {
      this.#revisions.set(body.pair, body.revision + 1);
      this.pairs = this.pairs.filter((pair) => pair.id !== body.pair);
      this.topUp();
      changed();
    });
    outbox.on("refused", this.url, ({ body }) => {
      this.#revisions.delete(body.pair);
      this.claim();
    });
    // A claim also brings the progress up to date, and opens the work after the last training pair.
    outbox.on("stored", this.url, () => outbox.waiting(this.url).length || this.claim());
  }

  /**
   * Label, skip or undo.
   * @param {Pair} pair @param {{action: string, label?: string | string[], seconds: number, view: string}} judgment @param {string} summary
   */
  judge(pair, judgment, summary) {
    const body = { pair: pair.id, revision: pair.revision, comment: pair.comment, ...judgment };
    this.#revisions.set(pair.id, ++pair.revision);
    if (!pair.training) this.#actions.set(pair.id, judgment.action);
    this.pairs = this.pairs.filter((other) => other.id !== pair.id);
    if (judgment.action === "undo") this.pairs.unshift(pair);
    return outbox.send(this.url, body, summary);
  }

  /** What to add to the latest claim's totals. */
  judgedSinceClaim() {
    const count = (/** @type {string} */ action) => [...this.#actions.values()].filter((last) => last === action).length;
    return { label: count("label"), skip: count("skip") };
  }

  topUp() {
    if (this.pairs.length <= 0.7 * this.size) this.claim();
  }

  /** This also renews the leases. */
  claim() {
    if (this.isPaused) return;
    this.#isDue = Boolean(this.#claiming);
    this.#claiming ??= this.#claim().then(() => {
      this.#claiming = null;
      if (this.#isDue) this.claim();
      this.changed();
    });
  }

  get isClaiming() {
    return Boolean(this.#claiming);
  }

  async #claim() {
    clearTimeout(this.#timer);
    // The server counts a pair as held until its label arrives.
    const unsent = new Set(outbox.waiting(this.url).map(({ body }) => body.pair));
    const before = new Map(this.#revisions);
    try {
      this.claimed = await outbox.call("POST", `${this.api}/claim`, { count: Math.min(this.size + unsent.size, 1000) });
      this.failure = null;
    } catch (error) {
      this.failure = error;
      this.#timer = setTimeout(() => this.claim(), RETRY);
      return;
    }
    /** @type {Pair[]} */
    const held = this.claimed.pairs.filter((/** @type {Pair} */ pair) => pair.revision >= (this.#revisions.get(pair.id) ?? 0));
    const uncounted = new Set(this.claimed.pairs.map((/** @type {Pair} */ pair) => pair.id));
    for (const id of this.#actions.keys()) if (!uncounted.has(id)) this.#actions.delete(id);
    const revisions = new Map(held.map((pair) => [pair.id, pair.revision]));
    // What is being read stays even if its lease has gone: swapping it could misdirect a key press.
    const isInUse = (/** @type {Pair} */ pair) =>
      this.onScreen().includes(pair) || unsent.has(pair.id) || before.get(pair.id) !== this.#revisions.get(pair.id);
    const kept = this.pairs.filter((pair) => revisions.has(pair.id) || isInUse(pair));
    for (const pair of kept) pair.revision = revisions.get(pair.id) ?? pair.revision;
    this.pairs = [...kept, ...held.filter((pair) => !kept.some(({ id }) => id === pair.id))];
  }

  /** Give the pairs back. The outbox must be empty, or its labels could lose their seats. */
  async giveBack() {
    this.isPaused = true;
    this.pairs = [];
    clearTimeout(this.#timer);
    await this.#claiming;
    this.pairs = [];
    await outbox.call("POST", `${this.api}/give-back`);
  }
}
