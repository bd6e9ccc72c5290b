/** The originals of the segments in hand, and the tools in templates/originals/ that play and enlarge them. */
import { element, find } from "../lib/dom.js";
import { centre, pictureElement } from "./pictures.js";
import { Player } from "./player.js";

/** @typedef {import("../lib/segments.js").Segment} Segment */

const ZOOMS = [1, 1.5, 2.25, 3.4];

/** @param {string} action @returns {HTMLButtonElement} */
const tool = (action) => find(`[data-action=${action}]`);

/** The left segment and the right one. @type {(Segment | undefined)[]} */
const current = [undefined, undefined];
const players = current.map(() => new Player(showPlaying));
/** @type {WeakMap<Element, Segment>} */
const segmentOf = new WeakMap();
/** The side that the key starts with, and the side that it played last, if any. */
let [firstSide, lastSide] = [0, -1];
let zoom = 0;

/** A segment's picture, or its recording's button and screen. @param {Segment} segment @returns {HTMLElement[]} */
export function originalElements(segment) {
  const { original } = segment;
  if (!original) return [];
  const figure = element("figure", { class: `original ${original.kind}`, "data-segment": segment.segment_id });
  if (original.kind === "image") {
    figure.title = "Enlarge (Z)";
    figure.append(pictureElement(original, describe(segment)));
  } else {
    const length = original.end === null ? "" : ` ${Math.max(Math.round(original.end - original.start), 1)} s`;
    const attributes = { type: "button", class: "small", "aria-keyshortcuts": "", "aria-pressed": "false" };
    figure.append(element("button", attributes, `Play${length}`));
  }
  segmentOf.set(figure, segment);
  return [figure];
}

/** @param {Segment} segment */
function describe({ document, place }) {
  return `${place.slide ? `Slide ${place.slide}` : `Page ${place.page}`} of ${document}`;
}

/** Say which segment is in hand on one side. Call it once that is drawn. @param {number} side @param {Segment} [segment] */
export function setSegment(side, segment) {
  if (current[side]?.segment_id !== segment?.segment_id && side === lastSide) lastSide = -1;
  current[side] = segment;
  const original = segment?.original;
  players[side].cue(original?.kind === "image" ? undefined : original);
  if (original?.kind === "video") showScreen(side);
  else players[side].media.remove();
  offer(["play", "play-context"], players.some(({ clip }) => clip));
  offer(["zoom"], current.some((one) => one?.original?.kind === "image"));
}

/** The same for both sides of a new question. @param {Segment} [left] @param {Segment} [right] */
export function setSegments(left, right) {
  [left, right].forEach((segment, side) => setSegment(side, segment));
  lastSide = -1;
}

/** @param {number} side the one that the key should play first */
export function preferSide(side) {
  [firstSide, lastSide] = [side, -1];
}

/** A tool appears when first needed and then stays, so that its neighbours do not jump. */
function offer(/** @type {string[]} */ actions, /** @type {boolean} */ isUsable) {
  for (const button of actions.map(tool)) {
    if (isUsable && button.hidden) button.hidden = false;
    if (button.disabled === isUsable) button.disabled = !isUsable;
  }
}

/** The figure of a side's segment, outside the rows that are not current. @param {number} side */
function figureOf(side) {
  const figures = document.querySelectorAll(`.original[data-segment="${CSS.escape(current[side]?.segment_id ?? "")}"]`);
  return [...figures].find((one) => !one.closest(".pair-row:not([aria-current]), .rows ~ #sides"));
}

/** @param {number} side */
function showScreen(side) {
  const [figure, { media }] = [figureOf(side), players[side]];
  if (media.parentElement !== figure) figure?.append(media);
}

function showPlaying() {
  tool("play").ariaPressed = String(players.some(({ isPlaying }) => isPlaying));
  const playing = players.flatMap(({ isPlaying }, side) => (isPlaying ? [figureOf(side)] : []));
  for (const button of document.querySelectorAll(".original > button"))
    button.ariaPressed = String(playing.includes(button.parentElement ?? undefined));
}

/** @param {number} side */
function play(side, withContext = false) {
  players[1 - side].stop();
  lastSide = side;
  if (players[side].clip?.kind === "video") showScreen(side);
  players[side].play(withContext);
}

/** Each press goes on to the next side that has a recording. During the last, it stops. */
function playNext() {
  const sides = [firstSide, 1 - firstSide].filter((side) => players[side].clip);
  const next = sides[sides.indexOf(lastSide) + 1];
  if (next === undefined && players[lastSide]?.isPlaying) players[lastSide].stop();
  else play(next ?? sides[0]);
}

function playContext() {
  play([lastSide, firstSide, 1 - firstSide].find((side) => players[side]?.clip) ?? 0, true);
}

/** @param {(Segment | undefined)[]} segments */
function enlarge(segments) {
  /** @type {HTMLDialogElement} */
  const dialog = find("#zoom");
  const frames = segments.flatMap((segment) => {
    if (segment?.original?.kind !== "image") return [];
    const frame = pictureElement(segment.original, describe(segment));
    Object.assign(frame, { tabIndex: 0, role: "group", ariaLabel: describe(segment) });
    return frame;
  });
  find(".pictures", dialog).replaceChildren(...frames);
  dialog.showModal();
  setZoom(0);
  frames[0].focus();
}

/** @param {number} step */
function setZoom(step) {
  zoom = Math.max(0, Math.min(step, ZOOMS.length - 1));
  find("#zoom").style.setProperty("--zoom", String(ZOOMS[zoom]));
  document.querySelectorAll("#zoom .picture").forEach(centre);
}

/** On the document, so that a click in a row has first made that row current. @param {MouseEvent} event */
function onClick(event) {
  const target = /** @type {Element} */ (event.target);
  const segment = segmentOf.get(target.closest(".original") ?? target);
  if (target.closest("#zoom .picture")) return setZoom((zoom + 1) % ZOOMS.length);
  if (segment?.original?.kind === "image") return enlarge([segment]);
  const side = segment && target.closest("button, video")
    ? current.findIndex((one) => one?.segment_id === segment.segment_id)
    : -1;
  if (players[side]?.isPlaying) players[side].stop();
  else if (side >= 0) play(side, event.shiftKey);
}

document.addEventListener("click", onClick);
tool("play").addEventListener("click", playNext);
tool("play-context").addEventListener("click", playContext);
tool("zoom").addEventListener("click", () => enlarge(current));
tool("zoom-in").addEventListener("click", () => setZoom(zoom + 1));
tool("zoom-out").addEventListener("click", () => setZoom(zoom - 1));
