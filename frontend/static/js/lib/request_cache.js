/** Fetches each key's value once, ahead of need, so that it can then be read without waiting. @template K, V */
export class RequestCache {
  /** @type {Map<K, Promise<V>>} */
  #requests = new Map();
  /** @type {Map<K, V>} */
  #values = new Map();

  /** @param {(key: K) => Promise<V>} fetchValue */
  constructor(fetchValue) {
    this.fetchValue = fetchValue;
  }

  /** A request that fails is forgotten, so that the next call tries again. @param {K} key */
  load(key) {
    let request = this.#requests.get(key);
    if (!request) {
      this.#requests.set(key, request = this.fetchValue(key));
      request.then((value) => this.#values.set(key, value), () => this.#requests.delete(key));
    }
    return request;
  }

  /** The value of a key that has loaded. @param {K} key */
  get(key) {
    return /** @type {V} */ (this.#values.get(key));
  }
}
