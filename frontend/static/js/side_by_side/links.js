/** The labels between segments, looked up from either end. */

/** @typedef {{segment_a: string, segment_b: string, label: string | null, revision: number}} Link */

export class Links {
  /** @type {Map<string, Map<string, Link>>} */
  #bySegment = new Map();

  /** @param {string[]} aligned the labels that make a link, lowest first @param {Link[]} links */
  constructor(aligned, links) {
    this.aligned = aligned;
    this.reset(links);
  }

  /** @param {Link[]} links */
  reset(links) {
    this.#bySegment.clear();
    for (const link of links) this.set(link);
  }

  /** @param {Link} link */
  set(link) {
    for (const [from, to] of [[link.segment_a, link.segment_b], [link.segment_b, link.segment_a]]) {
      this.#bySegment.set(from, (this.#bySegment.get(from) ?? new Map()).set(to, link));
    }
  }

  /** @param {string} a @param {string} b */
  between(a, b) {
    return this.#bySegment.get(a)?.get(b);
  }

  /** The segments that are aligned with this one. @param {string} id @returns {{id: string, label: string}[]} */
  partners(id) {
    const all = [...(this.#bySegment.get(id) ?? [])].map(([other, link]) => ({ id: other, label: link.label ?? "" }));
    return all.filter(({ label }) => this.aligned.includes(label));
  }
}
