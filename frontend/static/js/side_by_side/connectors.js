/** Draw lines between two documents. Callers give only those with an end in view, so long documents stay fast. */

import { find, svgElement } from "../lib/dom.js";

/** @typedef {import("./document_pane.js").DocumentPane} DocumentPane */

/**
 * A function that gives the height at which a segment's line starts: the middle of its visible part, or else the
 * nearer edge of the list.
 * @param {DocumentPane} pane @param {number} origin
 */
function connectorHeights(pane, origin) {
  const { scrollTop, clientHeight } = pane.list;
  const offset = pane.list.getBoundingClientRect().top - origin;
  const clamp = (/** @type {number} */ y) => Math.max(0, Math.min(y - scrollTop, clientHeight));
  return (/** @type {number} */ index) => {
    const { offsetTop, offsetHeight } = pane.options[index];
    return offset + (clamp(offsetTop) + clamp(offsetTop + offsetHeight)) / 2;
  };
}

/** @typedef {{i: number, j: number, kind: string}} Line from the left segment `i` to the right `j`, with its classes */

/** @param {DocumentPane} left @param {DocumentPane} right @param {Line[]} lines */
export function drawConnectors(left, right, lines) {
  const canvas = find("#connectors");
  const { top, width } = canvas.getBoundingClientRect();
  const [leftY, rightY] = [connectorHeights(left, top), connectorHeights(right, top)];
  const paths = lines.map(({ i, j, kind }) => {
    const d = `M0 ${leftY(i)}C${width / 2} ${leftY(i)} ${width / 2} ${rightY(j)} ${width} ${rightY(j)}`;
    return svgElement("path", { d, class: kind });
  });
  canvas.replaceChildren(...paths);
}

/** The class of a line with this label. @param {string[]} grades lowest first @param {string | null} label */
export function weightOf(grades, label) {
  if (grades.length < 2) return "";
  return label === grades[0] ? "weakest" : label === grades.at(-1) ? "strongest" : "";
}
