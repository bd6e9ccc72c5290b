/** Draw segments, with their sources and shared words. */
import { element } from "../dom.js";

/**
 * @typedef {{segment_id: string, text: string, document: string, modality: string, place: Record<string, any>}} Side
 * @typedef {[number, number][]} Spans
 * @typedef {{id: number, left: Side, right: Side, revision: number, comment: string, training?: boolean,
 *   shared?: {left: Spans, right: Spans}}} Pair
 */

const language = document.querySelector("[data-language]")?.getAttribute("data-language") ?? "";

/** Spans count code points, where a string counts UTF-16 units, and they may overlap. @param {string} text @param {Spans} spans */
function marked(text, spans) {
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

/** The direction of most letters: `dir="auto"` would follow a Latin name that opens an Arabic sentence. @param {string} text */
function direction(text) {
  const backwards = text.match(/[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu)?.length ?? 0;
  return backwards && 2 * backwards > (text.match(/\p{L}/gu)?.length ?? 0) ? "rtl" : "auto";
}

/** @param {string} text @param {Spans} [spans] */
export function textOf(text, spans = []) {
  return element("p", { class: "text", dir: direction(text), lang: language }, ...marked(text, spans));
}

/** @param {number} seconds */
function clock(seconds) {
  const [hours, ...rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const padded = rest.map((part) => String(part).padStart(2, "0")).join(":");
  return hours ? `${hours}:${padded}` : padded.replace(/^0/, "");
}

/** Speaker, time, slide and page, as far as they are known. @param {Side} side @returns {string[]} */
export function placeOf({ place }) {
  const time = place.start_time == null ? "" : clock(place.start_time);
  return [place.speaker, time, place.slide && `slide ${place.slide}`, place.page && `page ${place.page}`, place.region].filter(Boolean).map(String);
}

/** @param {Side} side */
export function sourceOf(side) {
  const details = [side.modality, ...placeOf(side)].filter(Boolean).flatMap((detail) => [" · ", element("bdi", {}, detail)]);
  return element("p", { class: "source" }, element("bdi", { class: "document" }, side.document), ...details);
}

/** @param {Pair} pair @param {"left" | "right"} which */
export function sideOf(pair, which) {
  return [sourceOf(pair[which]), textOf(pair[which].text, pair.shared?.[which])];
}

/** Put a side in one of the template's two panes. @param {HTMLElement} pane @param {Node[]} content */
export function fill(pane, content) {
  pane.replaceChildren(...content);
  pane.scrollTop = 0;
}

/** How a refusal names a request. @param {string} what @param {Pair} pair */
export function summary(what, pair) {
  const short = (/** @type {Side} */ { text }) => ([...text].length > 70 ? `${[...text].slice(0, 69).join("")}…` : text);
  return `${what} (“${short(pair.left)}” and “${short(pair.right)}”).`;
}
