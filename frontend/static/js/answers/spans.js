/** Evidence spans in a pair's texts. Offsets count code points, where the DOM counts UTF-16 units. */
import { element } from "../lib/dom.js";

/**
 * @typedef {import("../lib/segments.js").Pair} Pair @typedef {import("../lib/segments.js").Span} Span
 * @typedef {"left" | "right"} Side
 */

/** @param {Pair} pair @returns {NodeListOf<HTMLElement>} */
const textsOf = (pair) => document.querySelectorAll(`.text[data-pair="${pair.id}"]`);

/** @param {HTMLElement} text */
const sideOf = (text) => /** @type {Side} */ (text.dataset.side);

/** @param {Pair} pair @param {Span} span */
export const quote = (pair, { side, start, end }) => [...pair[side].text].slice(start, end).join("");

/** The spans with one more, which comes last and takes in those that it touches. @param {Span[]} spans @param {Span} added */
export function withSpan(spans, { side, start, end }) {
  const touched = spans.filter((span) => span.side === side && span.start <= end && start <= span.end);
  const [starts, ends] = [touched.map((span) => span.start), touched.map((span) => span.end)];
  const joined = { side, start: Math.min(start, ...starts), end: Math.max(end, ...ends) };
  return [...spans.filter((span) => !touched.includes(span)), joined];
}

/** What is selected in the text of this pair where the selection began, less any spaces at its ends. @param {Pair} pair */
export function selectedSpan(pair) {
  const selection = getSelection();
  const text = [...textsOf(pair)].find((one) => one.contains(selection?.anchorNode ?? null));
  if (!text || !selection || selection.isCollapsed) return null;
  const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
  const unitsBefore = (/** @type {Node} */ node, /** @type {number} */ offset) => {
    const range = new Range();
    range.selectNodeContents(text);
    const place = range.comparePoint(node, offset);
    if (place < 0) return 0;
    if (place === 0) range.setEnd(node, offset);
    return range.toString().length;
  };
  const [side, from, to] = [
    sideOf(text),
    unitsBefore(startContainer, startOffset),
    unitsBefore(endContainer, endOffset),
  ];
  const [whole, chosen] = [pair[side].text, pair[side].text.slice(from, to)];
  if (!chosen.trim()) return null;
  const start = [...whole.slice(0, to - chosen.trimStart().length)].length;
  return { side, start, end: [...whole.slice(0, from + chosen.trimEnd().length)].length };
}

/** The place in `pair.spans` of the span that was drawn here, or -1. @param {Pair} pair @param {Element} target */
export function spanAt(pair, target) {
  const isOwn = [...textsOf(pair)].some((text) => text.contains(target));
  return isOwn ? Number(target.closest("[data-span]")?.getAttribute("data-span") ?? -1) : -1;
}

/** Draw a pair's spans wherever its texts are shown. @param {Pair} pair @param {Span[]} others those of annotators */
export function drawSpans(pair, others) {
  const own = pair.spans ?? [];
  for (const text of textsOf(pair)) {
    const [side, points] = [sideOf(text), [...pair[sideOf(text)].text]];
    const shared = (pair.shared?.[side] ?? []).map(([start, end]) => ({ side, start, end }));
    const edges = [...own, ...others, ...shared].flatMap((span) => (span.side === side ? [span.start, span.end] : []));
    const cuts = [...new Set([0, ...edges, points.length])].sort((a, b) => a - b);
    text.replaceChildren(
      ...cuts.slice(1).map((end, i) => {
        const covers = (/** @type {Span} */ span) => span.side === side && span.start <= cuts[i] && end <= span.end;
        const [words, index] = [points.slice(cuts[i], end).join(""), own.findIndex(covers)];
        const inner = shared.some(covers) ? element("mark", {}, words) : words;
        if (index >= 0) return element("span", { class: "evidence", "data-span": String(index) }, inner);
        return others.some(covers) ? element("span", { class: "others-evidence" }, inner) : inner;
      }),
    );
  }
}
