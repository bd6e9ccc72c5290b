/** What a request to the links route does to each pair. The label pages follow those made in the document view. */

/**
 * @typedef {{left: string[], right: string[], label?: string, labels?: (string | null)[]}} LinkRequest
 *   `labels` has one for each pair, in the order of `pairsOf`. Null takes a label back
 */

/** @param {{left: string[], right: string[]}} ranges */
export const pairsOf = ({ left, right }) => left.flatMap((a) => right.map((b) => [a, b]));

/** @param {LinkRequest} request */
export function linksOf(request) {
  return pairsOf(request).map(([a, b], i) => ({ a, b, label: request.label ?? request.labels?.[i] ?? null }));
}

/** The request's link between a pair's two segments, if any. @param {LinkRequest} request */
export function linkFor(request, /** @type {import("./segments.js").Pair} */ { left, right }) {
  const ids = [left.segment_id, right.segment_id];
  return linksOf(request).find(({ a, b }) => ids.includes(a) && ids.includes(b));
}
