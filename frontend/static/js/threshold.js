/** Redraw a counted run's histogram and bands as the threshold and the cap move. No request is needed. */
import { element, find, pageData } from "./dom.js";

/** @type {{histogram: number[], capped: Record<string, number[]>}} */
const survey = pageData("survey");
const form = find("#cut");
/** @type {HTMLInputElement} */
const slider = find("[name=threshold]");
/** @type {HTMLSelectElement} */
const cap = find("[name=per_segment]");
const [LEFT, BIN, FLOOR, TALLEST] = [10, 5.4, 200, 176];

/** @param {string} tag @param {Record<string, string | number>} attributes @param {string} [text] */
function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}

/** @param {number[]} kept pairs per bin */
function drawHistogram(kept) {
  // Few pairs score high. On a linear scale the ones that matter most would be invisible.
  const top = Math.sqrt(Math.max(1, ...survey.histogram));
  /** @param {string} kind @returns {(count: number, bin: number) => Element} */
  const bar = (kind) => (count, bin) => {
    const height = count && Math.max(1, (TALLEST * Math.sqrt(count)) / top);
    return shape("rect", { class: kind, x: LEFT + bin * BIN, y: FLOOR - height, width: BIN - 0.8, height });
  };
  const x = LEFT + 100 * BIN * slider.valueAsNumber;
  find("#histogram").replaceChildren(
    shape("text", { x: 550, y: 12, "text-anchor": "end" }, "Pairs per 0.01 of score, on a square-root scale"),
    ...survey.histogram.map(bar("bar left-out")),
    ...kept.map(bar("bar")),
    shape("line", { class: "series series-1", x1: x, x2: x, y1: 20, y2: FLOOR }),
    ...Array.from({ length: 11 }, (_, i) => shape("text", { x: LEFT + 10 * BIN * i, y: FLOOR + 18, "text-anchor": "middle" }, String(i / 10))),
  );
}

/** @param {"td" | "th"} cell @param {string} name @param {number[]} bins */
function row(cell, name, bins) {
  const count = bins.reduce((sum, pairs) => sum + pairs, 0);
  const hours = (count * Number(form.dataset.seconds)) / 3600;
  const time = hours < 1 ? `${Math.round(hours * 60)} min` : `${hours.toLocaleString("en", { maximumFractionDigits: hours < 10 ? 1 : 0 })} h`;
  return element("tr", {}, element(cell, {}, name), element(cell, { class: "n" }, count.toLocaleString("en")), element(cell, { class: "n" }, time));
}

function update() {
  const first = Math.round(slider.valueAsNumber * 100);
  const kept = (survey.capped[cap.value] ?? survey.histogram).map((count, bin) => (bin < first ? 0 : count));
  const bands = [9, 8, 7, 6, 5, 4, 3, 2, 1, 0].filter((band) => band >= Math.floor(first / 10));
  find("#threshold").textContent = slider.valueAsNumber.toFixed(2);
  find("#bands").replaceChildren(...bands.map((band) => row("td", `${(band / 10).toFixed(1)}-${((band + 1) / 10).toFixed(1)}`, kept.slice(band * 10, band * 10 + 10))));
  find("#total").replaceChildren(row("th", "All", kept));
  drawHistogram(kept);
}

form.addEventListener("input", update);
update();
