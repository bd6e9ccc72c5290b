/** Draw the links between two documents. Only those with an end in view exist, so length costs nothing. */

/** @typedef {import("./leaf.js").Leaf} Leaf */

const SVG = "http://www.w3.org/2000/svg";

/** Where a segment's thread leaves its list: its middle in view, or the edge behind which it lies. @param {Leaf} leaf @param {number} origin */
function heights(leaf, origin) {
  const { scrollTop, clientHeight } = leaf.list;
  const offset = leaf.list.getBoundingClientRect().top - origin;
  const clamp = (/** @type {number} */ y) => Math.max(0, Math.min(y - scrollTop, clientHeight));
  return (/** @type {number} */ index) => {
    const { offsetTop, offsetHeight } = leaf.options[index];
    return offset + (clamp(offsetTop) + clamp(offsetTop + offsetHeight)) / 2;
  };
}

/**
 * @param {Element} canvas @param {Leaf} left @param {Leaf} right @param {import("./links.js").Links} links
 * @param {Leaf} current @param {boolean} proposes whether to join the two cursors with a dotted line
 */
export function draw(canvas, left, right, links, current, proposes) {
  if (!left.options.length || !right.options.length) return;
  const { top, width } = canvas.getBoundingClientRect();
  const [leftY, rightY] = [heights(left, top), heights(right, top)];
  /** @param {number} i @param {number} j @param {string} kind */
  const path = (i, j, kind) => {
    const made = document.createElementNS(SVG, "path");
    made.setAttribute("d", `M0 ${leftY(i)}C${width / 2} ${leftY(i)} ${width / 2} ${rightY(j)} ${width} ${rightY(j)}`);
    made.setAttribute("class", kind);
    return made;
  };
  /** @type {Map<string, {i: number, j: number, label: string, ends: number}>} */
  const found = new Map();
  for (const [near, far] of [[left, right], [right, left]]) {
    const [first, last] = near.inView;
    for (let own = first; own <= last; own++) {
      for (const { id, label } of links.partners(near.segments[own].segment_id)) {
        const other = far.index.get(id);
        if (other === undefined) continue;
        const [i, j] = near === left ? [own, other] : [other, own];
        found.set(`${i} ${j}`, { i, j, label, ends: found.has(`${i} ${j}`) ? 2 : 1 });
      }
    }
  }
  const weights = links.aligned.length > 1 ? new Map([[links.aligned[0], "weakest"], [links.aligned.at(-1), "strongest"]]) : new Map();
  const paths = [...found.values()].map(({ i, j, label, ends }) => {
    const isChosen = current.cursor === (current === left ? i : j);
    return path(i, j, [weights.get(label), ends < 2 && "distant", isChosen && "chosen"].filter(Boolean).join(" "));
  });
  if (proposes && !found.has(`${left.cursor} ${right.cursor}`)) paths.push(path(left.cursor, right.cursor, "proposed"));
  canvas.replaceChildren(...paths);
}
