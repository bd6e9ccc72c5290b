/** Draw a slide or page with a segment's region outlined, and fetch pictures ahead of need. */
import { element } from "../lib/dom.js";

/** @typedef {{kind: "image", url: string, box: [number, number, number, number]}} Picture */

const MAX_WAITING = 40;

/** @type {string[]} */
const waiting = [];
/** @type {Set<string>} */
const fetched = new Set();
let isFetching = false;

/** The picture in a frame that is scrolled to the region. @param {Picture} picture @param {string} description */
export function pictureElement({ url, box: [left, top, right, bottom] }, description) {
  const image = element("img", { src: url, alt: description, loading: "lazy" });
  const outline = element("span", { class: "outline" });
  outline.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
  outline.hidden = right - left >= 1 && bottom - top >= 1;
  const frame = element("div", { class: "picture" }, element("div", {}, image, outline));
  frame.classList.toggle("loaded", image.complete); // or it would flicker from one region of a slide to the next
  image.addEventListener("load", () => {
    frame.classList.add("loaded");
    centre(frame);
  });
  image.addEventListener("error", async () => {
    const refusal = await fetch(url).then((response) => response.json()).catch(() => null);
    const words = refusal?.message ?? "The picture did not arrive. Check the connection.";
    frame.replaceChildren(element("p", { class: "muted small" }, words));
  });
  return frame;
}

/** Scroll a frame so that its region is in the middle, or its start in view. @param {Element} frame */
export function centre(frame) {
  const outline = frame.querySelector(".outline");
  if (!(outline instanceof HTMLElement)) return;
  frame.scrollTop = outline.offsetTop - Math.max((frame.clientHeight - outline.offsetHeight) / 2, 8);
  frame.scrollLeft = outline.offsetLeft - Math.max((frame.clientWidth - outline.offsetWidth) / 2, 8);
}

/**
 * One at a time, since a browser has few connections to a server, and labels must always find one free.
 * @param {(import("../lib/segments.js").Segment | undefined)[]} segments
 */
export async function fetchAhead(segments) {
  for (const original of segments.map((segment) => segment?.original)) {
    if (original?.kind === "image" && !fetched.has(original.url) && !waiting.includes(original.url))
      waiting.push(original.url);
  }
  waiting.splice(0, waiting.length - MAX_WAITING);
  if (isFetching) return;
  isFetching = true;
  for (let url; (url = waiting.shift());) {
    fetched.add(url);
    await new Promise((done) =>
      Object.assign(new Image(), { onload: done, onerror: done, fetchPriority: "low", src: url })
    );
  }
  isFetching = false;
}
