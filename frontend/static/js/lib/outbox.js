/**
 * Requests that must not be lost. Each waits in the browser's storage until the server has answered it.
 *
 * An entry has a storage key of its own, so two tabs never overwrite each other. Both may send the same
 * entry, which its request id makes harmless, and neither sends one ahead of an earlier, unanswered one.
 * Entries written by earlier releases may still be waiting, so the keys must not change, and `Entry` may only gain
 * optional fields.
 */
import { api, ApiError } from "./api.js";

const REQUEST_TIMEOUT = 15_000;
const MAX_RETRY_DELAY = 8_000;
const MAX_SERVER_ERRORS = 5; // in a row; then the entry counts as refused, so that it does not block the others
const MAX_BATCH_SIZE = 50;
const UNKNOWN_WAIT = 1e9; // seconds, for an entry of release 0.1, which has no time

/**
 * @typedef {{code: string, message: string, details: any}} Refusal
 * @typedef {{key: string, url: string, body: any, summary: string, created?: number, refusal?: Refusal}} Entry
 * @typedef {{answer?: any, refusal?: Refusal}} Outcome
 */

/** A random UUID. `crypto.randomUUID` is missing on a plain-HTTP lab server. */
function newRequestId() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  const hex = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12})/, "$1-$2-4$3-8$4-$5");
}

/** What an entry changes: a pair, the two ranges of a link, or the left sides of blocks. @param {Entry} entry */
function subjectOf({ body }) {
  const blocks = body.blocks?.map((/** @type {{left: string[]}} */ block) => block.left);
  return JSON.stringify(body.pair ?? (blocks ? [body.document, blocks] : [body.left, body.right]));
}

/**
 * An entry's age in seconds. A closed campaign still takes a change that was made before it closed, and a wait needs no
 * agreement between clocks.
 * @param {Entry} entry
 */
function waitOf({ created }) {
  return created ? Math.max(Date.now() - created, 0) / 1000 : UNKNOWN_WAIT;
}

/**
 * The first entries, as far as they are one campaign's judgments on different pairs. A second one on a pair builds on
 * the first, so it must not be sent if that is refused.
 * @param {Entry[]} waiting
 */
function batchOf(waiting) {
  /** @type {Map<string, Entry>} */
  const batch = new Map();
  for (const entry of waiting.slice(0, MAX_BATCH_SIZE)) {
    if (!entry.url.endsWith("/judgments") || entry.url !== waiting[0].url || batch.has(subjectOf(entry))) break;
    batch.set(subjectOf(entry), entry);
  }
  return [...batch.values()];
}

/**
 * Events: "change"; and with the entry as `detail`, "refused", "elsewhere" (another tab added it) and "stored", which
 * adds the server's `answer` to it.
 */
export class Outbox extends EventTarget {
  /** Why sending has stalled, if it has. @type {"" | "unreachable" | "login"} */
  stallReason = "";
  /** Unanswered entries, each with its promise's resolver. @type {Map<string, [Entry, (outcome: Outcome) => void]>} */
  #sentHere = new Map();
  /** Entries that the browser's storage would not take. @type {Map<string, Entry>} */
  #unwritten = new Map();
  #isSending = false;
  #failures = 0;
  #serverErrors = 0;
  #timer = 0;

  /** @param {string} owner names the logged-in account */
  constructor(owner) {
    super();
    this.owner = owner;
    this.prefix = `goldalign.outbox.${owner}.`;
    addEventListener("online", () => this.flush());
    addEventListener("focus", () => this.flush());
    addEventListener("storage", ({ key, oldValue, newValue }) => {
      if (!key?.startsWith(this.prefix)) return;
      const entry = oldValue ? null : JSON.parse(newValue ?? "null");
      if (entry && !entry.refusal) {
        this.#emit("elsewhere", entry);
        setTimeout(() => this.flush(), MAX_RETRY_DELAY); // in case that tab closes first
      }
      this.#emit("change");
    });
    this.flush();
  }

  /**
   * Queue a POST, adding its `request_id`. The promise resolves when the server has answered, however late.
   * @param {string} url @param {object} body @param {string} summary what to call it if it is refused
   * @returns {Promise<Outcome>}
   */
  send(url, body, summary) {
    const latest = Number(this.#entries().at(-1)?.key.slice(this.prefix.length).split(".")[0] ?? 0);
    const order = String(Math.max(Date.now(), latest + 1)).padStart(15, "0"); // even if the clock goes back
    const id = newRequestId();
    const key = `${this.prefix}${order}.${id}`;
    const entry = { key, url, body: { ...body, request_id: id }, summary, created: Date.now() };
    this.#write(entry);
    return new Promise((resolve) => {
      this.#sentHere.set(entry.key, [entry, resolve]);
      this.#emit("change");
      setTimeout(() => this.flush()); // it is stored, so drawing the next pair comes first
    });
  }

  /** Unanswered entries, oldest first. @param {string} [url] */
  waiting(url) {
    return this.#entries().filter((entry) => !entry.refusal && (!url || entry.url === url));
  }

  refused() {
    return this.#entries().filter((entry) => entry.refusal);
  }

  /** False while closing the page would lose something. */
  get isDurable() {
    return this.#unwritten.size === 0;
  }

  /** Send a refused entry again, over the newer revision if that was the objection. @param {Entry} entry */
  resend(entry) {
    const revision = entry.refusal?.details.revision;
    this.send(entry.url, revision === undefined ? entry.body : { ...entry.body, revision }, entry.summary);
    this.discard(entry);
  }

  /** @param {Entry} entry */
  discard(entry) {
    this.#remove(entry);
    this.#emit("change");
  }

  /**
   * Call the API now. It answers 401 if someone else has logged in meanwhile.
   * @param {string} method @param {string} url @param {object} [body] @param {Record<string, string>} [moreHeaders]
   */
  call(method, url, body, moreHeaders = {}) {
    const headers = { "X-Goldalign-Account": this.owner, ...moreHeaders };
    return api(method, url, body, { headers, signal: AbortSignal.timeout(REQUEST_TIMEOUT) });
  }

  async flush() {
    if (this.#isSending) return;
    this.#isSending = true;
    clearTimeout(this.#timer);
    try {
      let mayBatch = true;
      for (let waiting; (waiting = this.waiting()).length;) {
        const batch = batchOf(waiting);
        if (mayBatch && batch.length > 1) mayBatch = await this.#deliverBatch(batch);
        else if (!(await this.#deliver(waiting[0]))) {
          this.#timer = setTimeout(() => this.flush(), Math.min(250 * 2 ** ++this.#failures, MAX_RETRY_DELAY));
          break;
        }
      }
    } finally {
      this.#isSending = false;
      this.#emit("change");
    }
  }

  /** @param {Entry} entry @returns {Promise<boolean>} whether the server has dealt with it */
  async #deliver(entry) {
    let answer, refusal;
    try {
      answer = await this.call("POST", entry.url, entry.body, { "X-Goldalign-Waited": String(waitOf(entry)) });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (this.#isTemporary(error)) {
        this.stallReason = error.status === 401 ? "login" : "unreachable";
        return false;
      }
      refusal = { code: error.code, message: error.message, details: error.details };
    }
    this.#settle(entry, { answer, refusal });
    return true;
  }

  /**
   * A batch that fails as a whole says nothing about its entries. Sending them singly finds out what is wrong.
   * @param {Entry[]} batch @returns {Promise<boolean>} whether the server has dealt with them
   */
  async #deliverBatch(batch) {
    const judgments = batch.map((entry) => ({ ...entry.body, waited: waitOf(entry) }));
    let results;
    try {
      results = (await this.call("POST", `${batch[0].url}/batch`, { judgments }))?.results;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
    }
    if (results?.length !== batch.length) return false;
    for (const [i, { status, ...body }] of results.entries()) {
      this.#settle(batch[i], status < 300 ? { answer: body } : { refusal: body });
    }
    return true;
  }

  /** @param {Entry} entry @param {Outcome} outcome */
  #settle(entry, { answer, refusal }) {
    this.stallReason = "";
    this.#failures = this.#serverErrors = 0;
    if (refusal) this.#refuse(entry, refusal);
    else {
      this.#resolve(entry, { answer });
      this.#emit("stored", { ...entry, answer });
    }
    this.#emit("change");
  }

  /** Whether the same request may succeed later. @param {ApiError} error */
  #isTemporary({ status, code }) {
    if (code === "server_error") return ++this.#serverErrors < MAX_SERVER_ERRORS;
    return !code || [0, 401, 408, 429].includes(status) || status >= 500;
  }

  /**
   * Refuse an entry and the later ones on its pair, which built on it. Only the latest is kept, to show to the person.
   * @param {Entry} entry @param {Refusal} refusal
   */
  #refuse(entry, refusal) {
    const isLater = (/** @type {Entry} */ other) => other.key > entry.key && subjectOf(other) === subjectOf(entry);
    const chain = [entry, ...this.waiting(entry.url).filter(isLater)];
    const latest = { ...chain[chain.length - 1], refusal };
    this.#write(latest);
    for (const one of chain) this.#resolve(one, { refusal }, one.key === latest.key);
    this.#emit("refused", latest);
  }

  /** @param {Entry} entry @param {Outcome} outcome */
  #resolve(entry, outcome, isKept = false) {
    if (!isKept) this.#remove(entry);
    this.#sentHere.get(entry.key)?.[1](outcome);
    this.#sentHere.delete(entry.key);
  }

  /** All entries, oldest first. One sent here stays until this tab has its answer, even if another tab delivered it. */
  #entries() {
    const found = new Map(this.#unwritten);
    try {
      for (const key of Object.keys(localStorage)) {
        const text = key.startsWith(this.prefix) && !found.has(key) && localStorage.getItem(key);
        if (text) found.set(key, JSON.parse(text));
      }
    } catch {
      // Storage is switched off, so everything is in #unwritten.
    }
    for (const [key, [entry]] of this.#sentHere) found.set(key, entry);
    return [...found.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  /** @param {Entry} entry */
  #write(entry) {
    try {
      localStorage.setItem(entry.key, JSON.stringify(entry));
    } catch {
      this.#unwritten.set(entry.key, entry);
    }
  }

  /** @param {Entry} entry */
  #remove({ key }) {
    this.#unwritten.delete(key);
    try {
      localStorage.removeItem(key);
    } catch {
      // Storage is switched off, so it was never there.
    }
  }

  /** @param {string} type @param {Entry & Outcome} [detail] */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /**
   * @param {"stored" | "refused" | "elsewhere"} type @param {string} url
   * @param {(entry: Entry & Outcome) => void} listener
   */
  on(type, url, listener) {
    this.addEventListener(type, (event) => {
      const entry = /** @type {CustomEvent<Entry>} */ (event).detail;
      if (entry.url === url) listener(entry);
    });
  }
}
