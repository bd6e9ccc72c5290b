/** Find a passage in one of the two documents by its words or its number. */
import { find, setText } from "../lib/dom.js";

/** Without letter case or accents. @param {string} text */
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toUpperCase().toLowerCase();

/**
 * Typing moves the pane's cursor to the first hit from there, and the arrows to the others. Enter goes to the pane.
 * @param {import("./document_pane.js").DocumentPane} pane
 */
export function enableSearch(pane) {
  /** @type {HTMLInputElement} */
  const input = find("input[type=search]", pane.box);
  const count = find(".hits", pane.box);
  /** @type {WeakMap<object, string[]>} */
  const folded = new WeakMap();

  /** @param {-1 | 0 | 1} step */
  function go(step) {
    const query = input.value.trim();
    if (!query) return setText(count, "");
    const texts = folded.get(pane.segments) ?? pane.segments.map(({ text }) => fold(text));
    folded.set(pane.segments, texts);
    const words = fold(query).split(/\s+/);
    const isHit = (/** @type {number} */ i) =>
      query === `#${i + 1}` || query === pane.segments[i].segment_id || words.every((word) => texts[i].includes(word));
    const hits = [...texts.keys()].filter(isHit);
    const hit = step < 0
      ? hits.findLast((i) => i < pane.cursor) ?? hits.at(-1)
      : hits.find((i) => i >= pane.cursor + step) ?? hits[0];
    setText(count, hit === undefined ? "No hit" : `${hits.indexOf(hit) + 1} of ${hits.length}`);
    if (hit !== undefined) pane.move(hit);
  }

  input.addEventListener("input", () => go(0));
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || !["ArrowUp", "ArrowDown", "Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key.startsWith("Arrow")) return go(event.key === "ArrowUp" ? -1 : 1);
    input.value = "";
    setText(count, "");
    pane.list.focus();
  });
}
