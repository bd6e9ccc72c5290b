/** Draw segments, with their sources and shared words. */
import { originalElements } from "../originals/originals.js";
import { direction } from "./direction.js";
import { element } from "./dom.js";

/**
 * @typedef {{segment_id: string, text: string, document: string, modality: string, place: Record<string, any>,
 *   language?: string, direction?: string,
 *   original?: import("../originals/player.js").Clip | import("../originals/pictures.js").Picture}} Segment
 * @typedef {[number, number][]} Spans
 * @typedef {{side: "left" | "right", start: number, end: number}} Span of evidence
 * @typedef {{tags?: string[] | null, spans?: Span[] | null}} Marks
 * @typedef {{number: number, total: number}} Position in a document
 * @typedef {{text: string, speaker: string}} Excerpt
 * @typedef {{position: Position | null, before: Excerpt[], after: Excerpt[]}} Neighbours
 * @typedef {Marks & {id: number, left: Segment, right: Segment, revision: number, comment: string, training?: boolean,
 *   shared?: {left: Spans, right: Spans}, suggestion?: string, savedComment?: string, hasUnsavedMarks?: boolean,
 *   neighbours?: {left: Neighbours, right: Neighbours}}} Pair
 *   `savedComment` is set while a comment is edited
 */

const NUMBER = new Intl.NumberFormat("en");

export const language = document.querySelector("[data-language]")?.getAttribute("data-language") ?? "";

/**
 * A text with its spans in <mark>. Spans may overlap, and count code points where a string counts UTF-16 units.
 * @param {string} text @param {Spans} spans
 */
function withHighlights(text, spans) {
  const points = [...text];
  /** @type {Spans} */
  const merged = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  const pieces = merged.flatMap(([start, end], i) => [
    points.slice(merged[i - 1]?.[1] ?? 0, start).join(""),
    element("mark", {}, points.slice(start, end).join("")),
  ]);
  return [...pieces, points.slice(merged.at(-1)?.[1] ?? 0).join("")];
}

/**
 * A segment's text in its own language and direction, or a bare text in the corpus's language.
 * @param {string | {text: string, language?: string, direction?: string}} segment @param {Spans} [spans]
 */
export function textElement(segment, spans = []) {
  const { text, ...own } = typeof segment === "string" ? { text: segment } : segment;
  const attributes = { class: "text", dir: own.direction || direction(text), lang: own.language ?? language };
  return element("p", attributes, ...withHighlights(text, spans));
}

/** @param {number} seconds */
function formatTime(seconds) {
  const [hours, ...rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const padded = rest.map((part) => String(part).padStart(2, "0")).join(":");
  return hours ? `${hours}:${padded}` : padded.replace(/^0/, "");
}

/** Speaker, time, slide and page, as far as they are known. @param {Segment} segment @returns {string[]} */
export function placeDetails({ place }) {
  const time = place.start_time == null ? "" : formatTime(place.start_time);
  const where = place.slide ? `slide ${place.slide}` : place.page && `page ${place.page}`;
  return [place.speaker, time, where, place.region, place.transcribed_by && "machine transcript"].filter(Boolean).map(
    String,
  );
}

/** Each detail that is not empty, after a dot. @param {string[]} details */
export const dotted = (details) => details.filter(Boolean).flatMap((detail) => [" · ", element("bdi", {}, detail)]);

/** @param {Segment} segment @param {Position | null} [position] */
export function sourceElement(segment, position) {
  const place = position ? `passage ${NUMBER.format(position.number)} of ${NUMBER.format(position.total)}` : "";
  const details = dotted([segment.modality, place, ...placeDetails(segment)]);
  return element("p", { class: "source" }, element("bdi", { class: "document" }, segment.document), ...details);
}

/** @param {Pair} pair @param {"left" | "right"} which */
export function sideElements(pair, which) {
  const source = sourceElement(pair[which], pair.neighbours?.[which].position);
  const name = document.querySelector(`#${which}-name`)?.textContent;
  if (name) source.prepend(element("bdi", { class: "side-name" }, name));
  const text = textElement(pair[which], pair.shared?.[which]);
  Object.assign(text.dataset, { pair: pair.id, side: which });
  return [source, text, ...originalElements(pair[which])];
}

/** @param {Excerpt[]} excerpts nearest first @param {Segment} segment @param {"before" | "after"} where */
function neighboursElement(excerpts, segment, where) {
  const hasTurns = excerpts.some(({ speaker }) => speaker !== segment.place.speaker);
  const paragraphs = excerpts.map(({ text, speaker }) => {
    const name = speaker && hasTurns ? [element("bdi", {}, speaker), ": "] : [];
    return element("p", { dir: segment.direction || direction(text) }, element("span", {}, ...name, text));
  });
  // A screen reader would take them for the pair. It gets them from the dialog of neighbours instead.
  const attributes = { class: `neighbours ${where}`, lang: segment.language ?? language, "aria-hidden": "true" };
  return element("div", attributes, ...paragraphs);
}

/** A side for a pane of its own: between its neighbours, if it came with them. @param {Pair} pair @param {"left" | "right"} which */
export function paneElements(pair, which) {
  const [own, around] = [sideElements(pair, which), pair.neighbours?.[which]];
  if (!around) return own;
  const [source, ...passage] = own;
  const before = neighboursElement(around.before.toReversed(), pair[which], "before");
  const after = neighboursElement(around.after, pair[which], "after");
  return [element("div", { class: "above-passage" }, source, before), ...passage, after];
}
