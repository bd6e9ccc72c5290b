/** The pairs that an annotator holds and has not judged. More are claimed ahead of need, so nobody waits. */
import { RETRY_DELAY } from "../lib/api.js";
import { linkFor } from "../lib/link_requests.js";
import { outbox } from "../lib/save_status.js";
import { OwnTotals } from "./own_totals.js";

/** @typedef {import("../lib/segments.js").Pair} Pair */

const MAX_CLAIM_SIZE = 1000;

export class ClaimedPairs {
  /** @type {Pair[]} */
  pairs = [];
  /** The latest claim's answer. @type {any} */
  latest = null;
  /** Why the latest claim failed. @type {unknown} */
  failure = null;
  size = 8;
  isPaused = false;
  totals = new OwnTotals();
  /** Each pair's revision, counting unsent labels. A claim with less is out of date. @type {Map<number, number>} */
  #revisions = new Map();
  /** @type {Promise<void> | null} */
  #claiming = null;
  #isClaimQueued = false;
  /** Links from the document view that the claim in flight may miss. @type {import("../lib/outbox.js").Entry[]} */
  #links = [];
  #timer = 0;

  /** @param {string} api the campaign's address @param {() => Pair[]} onScreen @param {() => void} onChange */
  constructor(api, onScreen, onChange) {
    this.api = api;
    this.url = `${api}/judgments`;
    this.onScreen = onScreen;
    this.onChange = onChange;
    for (const { body } of outbox.waiting(this.url)) this.#revisions.set(body.pair, body.revision + 1);
    outbox.on("elsewhere", this.url, ({ body }) => {
      this.#revisions.set(body.pair, body.revision + 1);
      this.pairs = this.pairs.filter((pair) => pair.id !== body.pair);
      this.topUp();
      onChange();
    });
    outbox.on("elsewhere", `${api}/links`, (entry) => {
      this.#links.push(entry);
      this.pairs = this.pairs.filter((pair) => !linkFor(entry.body, pair));
      this.claim();
      onChange();
    });
    outbox.on("refused", this.url, ({ body, refusal }) => {
      this.#revisions.delete(body.pair);
      // An undo that a closed campaign refused has not brought its pair back.
      if (refusal?.code === "campaign_closed") this.pairs = this.pairs.filter((pair) => pair.id !== body.pair);
      this.claim();
    });
    // A claim also brings the progress up to date, and opens the work after the last training pair.
    outbox.on("stored", this.url, () => outbox.waiting(this.url).length || this.claim());
  }

  /**
   * Label, skip or undo.
   * @param {Pair} pair @param {{action: string, label?: unknown, seconds: number, view: string}} judgment
   * @param {string} summary
   */
  judge(pair, judgment, summary) {
    const body = { pair: pair.id, revision: pair.revision, comment: pair.comment, ...judgment };
    this.#revisions.set(pair.id, ++pair.revision);
    if (!pair.training) this.totals.add(pair.id, judgment.action);
    this.pairs = this.pairs.filter((other) => other.id !== pair.id);
    if (judgment.action === "undo") this.pairs.unshift(pair);
    return outbox.send(this.url, body, summary);
  }

  topUp() {
    if (this.pairs.length <= 0.7 * this.size) this.claim();
  }

  /** Claim up to `size` pairs, which also renews the leases. Only one claim is in flight at a time. */
  claim() {
    if (this.isPaused) return;
    this.#isClaimQueued = Boolean(this.#claiming);
    this.#claiming ??= this.#claim().then(() => {
      this.#claiming = null;
      if (this.#isClaimQueued) this.claim();
      this.onChange();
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
    this.#links = outbox.waiting(`${this.api}/links`);
    const count = Math.min(this.size + unsent.size, MAX_CLAIM_SIZE);
    try {
      this.latest = await outbox.call("POST", `${this.api}/claim`, { count, neighbours: true });
      this.failure = null;
    } catch (error) {
      this.failure = error;
      this.#timer = setTimeout(() => this.claim(), RETRY_DELAY);
      return;
    }
    /** @type {Pair[]} */
    const listed = this.latest.pairs;
    const isUnsent = (/** @type {number} */ id) => unsent.has(id) || before.get(id) !== this.#revisions.get(id);
    this.totals.update(this.latest.progress, new Set(listed.map((pair) => pair.id)), isUnsent);
    const held = listed.filter((pair) =>
      pair.revision >= (this.#revisions.get(pair.id) ?? 0) && !this.#links.some(({ body }) => linkFor(body, pair))
    );
    const revisions = new Map(held.map((pair) => [pair.id, pair.revision]));
    // What is being read stays even if its lease has gone: swapping it could misdirect a key press.
    const isInUse = (/** @type {Pair} */ pair) => this.onScreen().includes(pair) || isUnsent(pair.id);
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
