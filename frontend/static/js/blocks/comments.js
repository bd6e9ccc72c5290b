/** The editor's comment field. A comment belongs to one passage, and waits here until that has an answer. */
import { find } from "../lib/dom.js";
import { showDraft } from "../lib/save_status.js";

/** @typedef {import("./alignment.js").Block} Block */

export class Comments {
  /** @type {HTMLInputElement} */
  input = find("#comment");
  /** By left id. @type {Map<string, string>} */
  unsaved = new Map();
  #id = "";
  /** @type {{comment: string} | undefined} */
  #saved;

  /** @param {HTMLElement} returnTo @param {(id: string) => void} onTyped for each unsaved one, when typing ends */
  constructor(returnTo, onTyped) {
    const finish = () => [...this.unsaved.keys()].forEach(onTyped);
    this.input.addEventListener("input", () => {
      if (!this.#saved || this.#saved.comment === this.input.value) this.unsaved.delete(this.#id);
      else this.unsaved.set(this.#id, this.input.value);
      showDraft(this.unsaved.size > 0);
    });
    this.input.addEventListener("blur", finish);
    for (const type of ["beforeunload", "pagehide"]) addEventListener(type, finish);
    this.input.addEventListener("keydown", (event) => {
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) returnTo.focus();
    });
  }

  /** @param {string} id @param {{comment: string}} [state] a passage that is only context has none */
  show(id, state) {
    [this.#id, this.#saved] = [id, state];
    this.input.readOnly = !state;
    this.input.value = this.unsaved.get(id) ?? state?.comment ?? "";
  }

  /** The block to send, with each commented passage as a part of its own. @param {Block} block @returns {Block[]} */
  attachTo(block) {
    const commented = block.left.filter((id) => this.unsaved.has(id));
    if (!commented.length) return [block];
    const joins = block.joins ?? block.left;
    const parts = commented.map((id) => ({ ...block, left: [id], comment: this.unsaved.get(id), joins }));
    const rest = block.left.filter((id) => !this.unsaved.delete(id));
    return rest.length ? [{ ...block, left: rest }, ...parts] : parts;
  }
}
