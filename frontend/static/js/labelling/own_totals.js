/** How many pairs an annotator has labelled and skipped, counting what the server has not heard of yet. */

export class OwnTotals {
  #stored = { labelled: 0, skipped: 0 };
  /**
   * For each pair judged on this page: the action that the server's totals count, the latest action, and the latest
   * that was no undo. A pair that is held counts as "undo".
   * @type {Map<number, {counted: string, latest: string, answered: string}>}
   */
  #actions = new Map();

  /** @param {number} id @param {string} action */
  add(id, action) {
    const { counted, answered } = this.#actions.get(id) ?? { counted: "undo", answered: action };
    this.#actions.set(id, { counted, latest: action, answered: action === "undo" ? answered : action });
  }

  /**
   * Take a claim's totals.
   * @param {{labelled: number, skipped: number}} stored @param {Set<number>} held the ids that the claim lists
   * @param {(id: number) => boolean} isUnsent whether the claim may have missed a pair's latest action
   */
  update(stored, held, isUnsent) {
    this.#stored = stored;
    for (const [id, actions] of this.#actions) {
      actions.counted = held.has(id) ? "undo" : isUnsent(id) ? actions.answered : actions.latest;
    }
  }

  get labelled() {
    return this.#stored.labelled + this.#change("label");
  }

  get skipped() {
    return this.#stored.skipped + this.#change("skip");
  }

  /** @param {string} action */
  #change(action) {
    let change = 0;
    for (const { counted, latest } of this.#actions.values()) {
      change += Number(latest === action) - Number(counted === action);
    }
    return change;
  }
}
