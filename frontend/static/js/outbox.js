/**
 * Requests that must not be lost. Each waits in the browser's storage until the server has answered it.
 *
 * An entry has a storage key of its own, so two tabs never overwrite each other. Both may send the same
 * entry, which its request id makes harmless, and neither sends one before all earlier ones are answered.
 */
import { api, ApiError, csrfToken } from "./api.js";

const ANSWER_WITHIN = 15_000;
const LONGEST_WAIT = 8_000;
const MOST_SERVER_ERRORS = 5; // in a row; then the entry steps aside, so that the others can go

/**
 * @typedef {{code: string, message: string, details: any}} Refusal
 * @typedef {{key: string, url: string, body: any, summary: string, refusal?: Refusal}} Entry
 * @typedef {{answer?: any, refusal?: Refusal}} Outcome
 */

/** `crypto.randomUUID` is missing on a plain-HTTP lab server. */
function newRequestId() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  const hex = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12})/, "$1-$2-4$3-8$4-$5");
}

/** Events: "change"; and with the entry as `detail`, "stored", "refused" and "elsewhere" (another tab added it). */
export class Outbox extends EventTarget {
  /** Why sending has stalled, if it has. @type {"" | "unreachable" | "login"} */
  trouble = "";
  /** This tab's unanswered entries, with who waits for each. @type {Map<string, [Entry, (outcome: Outcome) => void]>} */
  #own = new Map();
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
        this.#announce("elsewhere", entry);
        setTimeout(() => this.flush(), LONGEST_WAIT); // in case that tab closes first
      }
      this.#announce("change");
    });
    this.flush();
  }

  /**
   * Queue a POST, adding its `request_id`. The promise is kept when the server has answered, however late.
   * @param {string} url @param {object} body @param {string} summary what to call it if it is refused
   * @returns {Promise<Outcome>}
   */
  send(url, body, summary) {
    const latest = Number(this.#entries().at(-1)?.key.slice(this.prefix.length).split(".")[0] ?? 0);
    const order = String(Math.max(Date.now(), latest + 1)).padStart(15, "0"); // even if the clock goes back
    const id = newRequestId();
    const entry = { key: `${this.prefix}${order}.${id}`, url, body: { ...body, request_id: id }, summary };
    this.#write(entry);
    return new Promise((resolve) => {
      this.#own.set(entry.key, [entry, resolve]);
      this.#announce("change");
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
    this.#announce("change");
  }

  /** Call the API now. It answers 401 if someone else has logged in meanwhile. @param {string} method @param {string} url @param {object} [body] */
  call(method, url, body) {
    const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken(), "X-Goldalign-Account": this.owner };
    return api(method, url, body, { headers, signal: AbortSignal.timeout(ANSWER_WITHIN) });
  }

  async flush() {
    if (this.#isSending) return;
    this.#isSending = true;
    clearTimeout(this.#timer);
    try {
      for (let entry; (entry = this.waiting()[0]); ) {
        if (!(await this.#deliver(entry))) {
          this.#timer = setTimeout(() => this.flush(), Math.min(250 * 2 ** ++this.#failures, LONGEST_WAIT));
          break;
        }
      }
    } finally {
      this.#isSending = false;
      this.#announce("change");
    }
  }

  /** @param {Entry} entry @returns {Promise<boolean>} whether the server has dealt with it */
  async #deliver(entry) {
    let answer, refusal;
    try {
      answer = await this.call("POST", entry.url, entry.body);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (this.#mayPass(error)) {
        this.trouble = error.status === 401 ? "login" : "unreachable";
        return false;
      }
      refusal = { code: error.code, message: error.message, details: error.details };
    }
    this.trouble = "";
    this.#failures = this.#serverErrors = 0;
    if (refusal) this.#refuse(entry, refusal);
    else {
      this.#close(entry, { answer });
      this.#announce("stored", entry);
    }
    this.#announce("change");
    return true;
  }

  /** Whether the same request may succeed later. @param {ApiError} error */
  #mayPass({ status, code }) {
    if (code === "server_error") return ++this.#serverErrors < MOST_SERVER_ERRORS;
    return !code || [0, 401, 408, 429].includes(status) || status >= 500;
  }

  /** Later entries on the pair built on this one, so they stop too. The last is what the person meant. @param {Entry} entry @param {Refusal} refusal */
  #refuse(entry, refusal) {
    const isLater = (/** @type {Entry} */ other) => other.key > entry.key && other.body.pair === entry.body.pair;
    const chain = [entry, ...(entry.body.pair === undefined ? [] : this.waiting(entry.url).filter(isLater))];
    const meant = { ...chain[chain.length - 1], refusal };
    this.#write(meant);
    for (const link of chain) this.#close(link, { refusal }, link.key === meant.key);
    this.#announce("refused", meant);
  }

  /** @param {Entry} entry @param {Outcome} outcome */
  #close(entry, outcome, isKept = false) {
    if (!isKept) this.#remove(entry);
    this.#own.get(entry.key)?.[1](outcome);
    this.#own.delete(entry.key);
  }

  /** An own entry stays until this tab has heard its answer, even if another tab delivered it. */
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
    for (const [key, [entry]] of this.#own) found.set(key, entry);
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

  /** @param {string} type @param {Entry} [detail] */
  #announce(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /** @param {"stored" | "refused" | "elsewhere"} type @param {string} url @param {(entry: Entry) => void} listener */
  on(type, url, listener) {
    this.addEventListener(type, (event) => {
      const entry = /** @type {CustomEvent<Entry>} */ (event).detail;
      if (entry.url === url) listener(entry);
    });
  }
}
