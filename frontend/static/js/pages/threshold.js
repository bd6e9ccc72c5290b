/** Redraw a counted run's histogram and bands as the threshold and the cap move. No request is needed. */
import { element, find, pageData, svgElement } from "../lib/dom.js";

/** @type {{histogram: number[], capped: Record<string, number[]>}} */
const scores = pageData("survey");
const form = find("#cut");
/** @type {HTMLInputElement} */
const slider = find("[name=threshold]");
/** @type {HTMLSelectElement} */
const cap = find("[name=per_segment]");
const [CHART_LEFT, BIN_WIDTH, BASELINE, MAX_HEIGHT] = [10, 5.4, 200, 176];

/** @param {number} bin */
const xOf = (bin) => CHART_LEFT + bin * BIN_WIDTH;

/** @param {number[]} kept pairs per bin */
function drawHistogram(kept) {
  // Few pairs score high. On a linear scale the ones that matter most would be invisible.
  const top = Math.sqrt(Math.max(1, ...scores.histogram));
  /** @param {string} kind @returns {(count: number, bin: number) => Element} */
  const bar = (kind) => (count, bin) => {
    const height = count && Math.max(1, (MAX_HEIGHT * Math.sqrt(count)) / top);
    return svgElement("rect", { class: kind, x: xOf(bin), y: BASELINE - height, width: BIN_WIDTH - 0.8, height });
  };
  const [x, y] = [xOf(100 * slider.valueAsNumber), BASELINE + 18];
  find("#histogram").replaceChildren(
    svgElement("text", { x: 550, y: 12, "text-anchor": "end" }, "Pairs per 0.01 of score, on a square-root scale"),
    ...scores.histogram.map(bar("bar left-out")),
    ...kept.map(bar("bar")),
    svgElement("line", { class: "series series-1", x1: x, x2: x, y1: 20, y2: BASELINE }),
    ...[...Array(11).keys()].map((i) =>
      svgElement("text", { x: xOf(10 * i), y, "text-anchor": "middle" }, `${i / 10}`)
    ),
  );
}

/** @param {"td" | "th"} cell @param {string} name @param {number[]} bins */
function row(cell, name, bins) {
  const count = bins.reduce((sum, pairs) => sum + pairs, 0);
  const hours = (count * Number(form.dataset.seconds)) / 3600;
  const rounded = hours.toLocaleString("en", { maximumFractionDigits: hours < 10 ? 1 : 0 });
  const figures = [count.toLocaleString("en"), hours < 1 ? `${Math.round(hours * 60)} min` : `${rounded} h`];
  return element("tr", {}, element(cell, {}, name), ...figures.map((text) => element(cell, { class: "n" }, text)));
}

function update() {
  const first = Math.round(slider.valueAsNumber * 100);
  const kept = (scores.capped[cap.value] ?? scores.histogram).map((count, bin) => (bin < first ? 0 : count));
  const bands = [9, 8, 7, 6, 5, 4, 3, 2, 1, 0].filter((band) => band >= Math.floor(first / 10));
  const nameOf = (/** @type {number} */ band) => `${(band / 10).toFixed(1)}-${((band + 1) / 10).toFixed(1)}`;
  find("#threshold").textContent = slider.valueAsNumber.toFixed(2);
  find("#bands").replaceChildren(...bands.map((band) => row("td", nameOf(band), kept.slice(band * 10).slice(0, 10))));
  find("#total").replaceChildren(row("th", "All", kept));
  drawHistogram(kept);
}

form.addEventListener("input", update);
update();
