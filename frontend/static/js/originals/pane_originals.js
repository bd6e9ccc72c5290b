/** Beside two documents: the slide, page or video at each cursor. It takes width, and never a line of text. */
import { find } from "../lib/dom.js";
import { originalElements, preferSide, setSegment } from "./originals.js";
import { fetchAhead } from "./pictures.js";

/** @typedef {import("../lib/segments.js").Segment} Segment */

const SEGMENTS_AHEAD = 20;

export class PaneOriginal {
  #shown = "";

  /** @param {"left" | "right"} side @param {HTMLElement} list */
  constructor(side, list) {
    this.side = side === "left" ? 0 : 1;
    this.box = find(`#originals [data-side=${side}]`);
    list.addEventListener("focus", () => preferSide(this.side));
  }

  /** @param {Segment[]} segments all that the pane holds */
  load(segments) {
    this.box.hidden = !segments.some(({ original }) => original && original.kind !== "audio");
    this.#shown = "";
  }

  /** A selected range of one recording plays as one. @param {Segment[]} segments @param {number} cursor @param {number} start */
  show(segments, cursor, start) {
    let segment = segments[cursor];
    const [first, last] = [Math.min(cursor, start), Math.max(cursor, start)].map((i) => segments[i]?.original);
    if (first && last && first.kind !== "image" && last.kind !== "image" && first.url === last.url)
      segment = { ...segment, original: { ...first, end: last.end } };
    const shown = JSON.stringify([segment?.segment_id, segment?.original]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    if (!this.box.hidden) {
      this.box.replaceChildren(...(segment ? originalElements(segment) : []));
      fetchAhead(segments.slice(cursor + 1, cursor + SEGMENTS_AHEAD));
    }
    setSegment(this.side, segment);
  }
}
