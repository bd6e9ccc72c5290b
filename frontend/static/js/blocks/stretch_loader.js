/** Fetch stretches for the editor, with what waits in the outbox laid over them. */
import { showFailure } from "../labelling/controls.js";
import { RETRY_DELAY } from "../lib/api.js";
import { element, find } from "../lib/dom.js";
import { outbox } from "../lib/save_status.js";

/** @typedef {import("./alignment.js").Stretch} Stretch @typedef {{id: number, title: string, count?: number}} Listed */

export class StretchLoader {
  /** The stretch that is shown or on its way, or 0. */
  id = 0;
  /** Called before a stretch is shown. @type {(stretch: Stretch) => void} */
  onOpen = () => {};
  /** @type {HTMLSelectElement} */
  #select = find("#stretch");
  #isStale = false;
  #changes = 0;

  /** @param {import("./editor.js").Editor} editor @param {string} listUrl @param {string} postUrl @param {string} [query] */
  constructor(editor, listUrl, postUrl, query = "") {
    this.editor = editor;
    this.listUrl = listUrl;
    this.postUrl = postUrl;
    this.query = query;
    this.#select.addEventListener("change", () => this.open(Number(this.#select.value)));
    // The server's blocks may now differ from those here. They are fetched once nothing waits to be sent.
    for (const type of /** @type {const} */ (["refused", "elsewhere"]))
      outbox.on(type, postUrl, () => this.markStale());
    find("#refusals").addEventListener("click", () => this.markStale());
    outbox.addEventListener("change", () => this.#isStale && this.markStale());
  }

  /** Fill the menu of documents. @returns {Promise<Listed[]>} */
  async list() {
    /** @type {{results: Listed[]}} */
    const { results } = await this.#insist(`${this.listUrl}${this.query}`);
    const name = (/** @type {Listed} */ { title, count }) => (count ? `${title} (${count})` : title);
    this.#select.replaceChildren(...results.map((one) => element("option", { value: String(one.id) }, name(one))));
    this.#select.hidden = results.length < 2;
    return results;
  }

  /** @param {number} id @returns {Promise<Stretch>} */
  fetch(id) {
    return outbox.call("GET", `${this.listUrl}/${id}${this.query}`);
  }

  /** @param {number} id @param {Stretch} [fetched] */
  async open(id, fetched) {
    this.id = id;
    const unsent = outbox.waiting(this.postUrl);
    if (id !== this.editor.alignment?.stretch.id) this.editor.close();
    const stretch = fetched ?? (await this.#insist(`${this.listUrl}/${id}${this.query}`, () => this.id === id));
    if (this.id === id) this.#show(stretch, unsent);
  }

  /** Queue a request about the open stretch. @param {object} body @param {string} summary */
  send(body, summary) {
    this.#changes++;
    return outbox.send(this.postUrl, { document: this.id, ...body }, summary);
  }

  async markStale() {
    const [id, changes] = [this.id, this.#changes];
    this.#isStale = outbox.waiting(this.postUrl).length > 0;
    if (this.#isStale || !this.editor.alignment) return;
    const stretch = await this.fetch(id).catch(() => undefined);
    if (!stretch || changes !== this.#changes) this.#isStale = true;
    else if (id === this.id) this.#show(stretch, []);
  }

  /** @param {Stretch} stretch @param {import("../lib/outbox.js").Entry[]} unsent when it was asked for */
  #show(stretch, unsent) {
    this.#select.value = String(stretch.id);
    this.onOpen(stretch);
    this.editor.open(stretch, unsent.flatMap(({ body }) => (body.document === stretch.id ? body.blocks : [])));
  }

  /** @param {string} url */
  async #insist(url, isWanted = () => true) {
    while (isWanted()) {
      try {
        return await outbox.call("GET", url);
      } catch (error) {
        if (isWanted()) showFailure(error);
        await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY));
      }
    }
  }
}
