/** A list that the API gives a page at a time. A request that fails is tried again until it succeeds. */
import { RETRY_DELAY } from "./api.js";

/** @typedef {number | string} Cursor 0 for the first page, and then the last page's `next`, whatever that is */

/** @template T */
export class PagedList {
  /** @type {T[]} */
  items = [];
  /** The whole list's length at the first page, if the API gives it. @type {number | null} */
  total = null;
  /** A reset replaces this object, by which a late answer knows that it is no longer wanted. */
  #cursor = { next: /** @type {Cursor | null} */ (0), isLoading: false };

  /**
   * @param {(after: Cursor) => Promise<{results: T[], next: Cursor | null, total?: number | null}>} fetchPage
   * @param {(added: T[]) => void} onPage @param {(error: unknown) => void} onError
   */
  constructor(fetchPage, onPage, onError) {
    this.fetchPage = fetchPage;
    this.onPage = onPage;
    this.onError = onError;
  }

  get isComplete() {
    return this.#cursor.next === null;
  }

  reset() {
    [this.items, this.total, this.#cursor] = [[], null, { next: 0, isLoading: false }];
  }

  async loadMore() {
    const cursor = this.#cursor;
    if (cursor.isLoading || cursor.next === null) return;
    cursor.isLoading = true;
    const page = await this.fetchPage(cursor.next).catch((error) => {
      setTimeout(() => this.loadMore(), RETRY_DELAY);
      if (cursor === this.#cursor) this.onError(error);
    }).finally(() => (cursor.isLoading = false));
    if (!page || cursor !== this.#cursor) return;
    if (!this.items.length) this.total = page.total ?? null;
    this.items.push(...page.results);
    cursor.next = page.next;
    this.onPage(page.results);
  }
}
