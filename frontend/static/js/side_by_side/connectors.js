/** Draw links as lines between two documents. Only those with an end in view are drawn, so long documents stay fast. */

import { svgElement } from "../lib/dom.js";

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

/**
 * @param {Element} canvas @param {DocumentPane} left @param {DocumentPane} right
 * @param {import("./links.js").Links} links @param {DocumentPane} current
 * @param {boolean} joinsCursors whether to join the two cursors with a dotted line
 */
export function drawConnectors(canvas, left, right, links, current, joinsCursors) {
  if (!left.options.length || !right.options.length) return;
  const { top, width } = canvas.getBoundingClientRect();
  const [leftY, rightY] = [connectorHeights(left, top), connectorHeights(right, top)];
  /** @param {number} i @param {number} j @param {string} kind */
  const path = (i, j, kind) => {
    const d = `M0 ${leftY(i)}C${width / 2} ${leftY(i)} ${width / 2} ${rightY(j)} ${width} ${rightY(j)}`;
    return svgElement("path", { d, class: kind });
  };
  /** @type {Map<string, {i: number, j: number, label: string, ends: number}>} */
  const found = new Map();
  for (const [pane, otherPane] of [[left, right], [right, left]]) {
    const [first, last] = pane.inView;
    for (let own = first; own <= last; own++) {
      for (const { id, label } of links.partners(pane.segments[own].segment_id)) {
        const other = otherPane.index.get(id);
        if (other === undefined) continue;
        const [i, j] = pane === left ? [own, other] : [other, own];
        found.set(`${i} ${j}`, { i, j, label, ends: found.has(`${i} ${j}`) ? 2 : 1 });
      }
    }
  }
  const weights = links.aligned.length > 1
    ? new Map([[links.aligned[0], "weakest"], [links.aligned.at(-1), "strongest"]])
    : new Map();
  const paths = [...found.values()].map(({ i, j, label, ends }) => {
    const isChosen = current.cursor === (current === left ? i : j);
    return path(i, j, [weights.get(label), ends < 2 && "out-of-view", isChosen && "chosen"].filter(Boolean).join(" "));
  });
  if (joinsCursors && !found.has(`${left.cursor} ${right.cursor}`))
    paths.push(path(left.cursor, right.cursor, "proposed"));
  canvas.replaceChildren(...paths);
}
