/** The blocks of one stretch, as this page knows them. It changes only by `apply`, with what is sent to the server. */

/**
 * @typedef {import("../lib/segments.js").Segment} Segment
 * @typedef {{right: string[], label: string | null, tags: string[]}} Answer
 * @typedef {{annotator: string, label: Answer | null, comment: string, counted: boolean}} Opinion
 * @typedef {Segment & {row: number, revision?: number, comment?: string, skipped?: boolean, training?: boolean,
 *   basis?: string, judgments?: Opinion[], status?: string, is_listed?: boolean, review?: string,
 *   ruling?: {adjudicator: string | null, label: Answer, comment: string, is_known: boolean} | null}} Passage
 * @typedef {{id: number, title: string, left: Passage[], context: Passage[], right: Segment[], finished?: boolean,
 *   blocks: (Answer & {left: string[], decided_by?: string})[]}} Stretch
 * @typedef {Partial<Answer> & {left: string[], action?: "label" | "skip" | "undo", joins?: string[], comment?: string,
 *   suggestion?: string, revision?: number, basis?: string[]}} Block as the API takes it
 * @typedef {{answer?: Answer, isSkipped: boolean, isOwn: boolean, block: object, revision: number, comment: string,
 *   agreed?: Answer}} State `agreed` is gold that needed no ruling, which comes back when one is withdrawn
 */

/** @param {string[]} a @param {string[]} b */
export const sameSet = (a, b) => a.length === b.length && a.every((id) => b.includes(id));

/** @param {Answer | undefined} a @param {Answer | undefined} b */
export const sameAnswer = (a, b) =>
  Boolean(a && b && a.label === b.label && sameSet(a.right, b.right) && sameSet(a.tags, b.tags));

export class Alignment {
  /** By left id, in reading order. @type {Map<string, State>} */
  states = new Map();
  /** @type {Map<string, Passage>} */
  passages = new Map();

  /** @param {Stretch} stretch */
  constructor(stretch) {
    this.stretch = stretch;
    for (const passage of stretch.left) {
      const { revision = 0, skipped: isSkipped = false } = passage;
      const comment = passage.comment ?? passage.ruling?.comment ?? "";
      this.passages.set(passage.segment_id, passage);
      this.states.set(passage.segment_id, { isSkipped, isOwn: isSkipped, block: {}, revision, comment });
    }
    for (const block of stretch.blocks) {
      const answer = { right: block.right, label: block.label, tags: block.tags };
      for (const id of block.left) {
        const isOwn = !block.decided_by || Boolean(this.passages.get(id)?.ruling?.adjudicator);
        Object.assign(this.states.get(id) ?? {}, { answer, isOwn, block, agreed: isOwn ? undefined : answer });
      }
    }
    this.ids = [...this.states.keys()];
  }

  /** The state of a passage that is asked about. @param {string} id */
  state(id) {
    return /** @type {State} */ (this.states.get(id));
  }

  /** Whether a passage waits for this person: for an answer, or for a ruling on a difference. @param {string} id */
  isOpen(id) {
    const state = this.states.get(id);
    const passage = this.passages.get(id);
    if (!state || !passage) return false;
    if (!("is_listed" in passage)) return !state.answer && !state.isSkipped;
    return Boolean(passage.is_listed) && (!state.answer || state.revision === passage.revision);
  }

  get openCount() {
    return this.ids.reduce((sum, id) => sum + Number(this.isOpen(id)), 0);
  }

  /** The left side of the block that holds this passage. @param {string} id */
  mates(id) {
    const own = this.states.get(id);
    if (!own?.answer) return own ? [id] : [];
    return this.ids.filter((other) =>
      this.state(other).block === own.block && sameAnswer(this.state(other).answer, own.answer)
    );
  }

  /** @param {string[]} ids */
  revisionOf(ids) {
    return ids.reduce((sum, id) => sum + (this.states.get(id)?.revision ?? 0), 0);
  }

  /** @param {Block} block */
  apply({ left, right = [], label = null, tags = [], action = "label", joins = [], comment }) {
    const block = {};
    for (const state of left.flatMap((id) => this.states.get(id) ?? [])) {
      const answer = action === "label" ? { right, label, tags } : action === "undo" ? state.agreed : undefined;
      Object.assign(state, { answer, isSkipped: action === "skip", isOwn: action !== "undo", block });
      state.revision++;
      state.comment = comment ?? state.comment;
    }
    for (const id of joins) Object.assign(this.states.get(id) ?? {}, { block });
  }

  /** The blocks that would put these passages back as they are now. @param {string[]} ids @returns {Block[]} */
  snapshot(ids) {
    /** @type {Map<unknown, Block>} */
    const blocks = new Map();
    for (const id of ids) {
      const { answer, isSkipped, isOwn, block, comment } = this.state(id);
      const isLabelled = isOwn && answer;
      const key = isLabelled && !comment ? block : id;
      const fresh = isLabelled ? { ...answer, joins: this.mates(id) } : { action: isSkipped ? "skip" : "undo" };
      if (!blocks.has(key)) blocks.set(key, /** @type {Block} */ ({ left: [], comment, ...fresh }));
      blocks.get(key)?.left.push(id);
    }
    return [...blocks.values()];
  }
}
