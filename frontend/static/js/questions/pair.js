/** A question about two segments, with the tools that show their neighbours and their documents. */
import { campaign, control, onPress } from "../labelling/controls.js";
import { element, fillPane, find } from "../lib/dom.js";
import { outbox } from "../lib/save_status.js";
import { paneElements, placeDetails, sideElements, sourceElement, textElement } from "../lib/segments.js";

/** @typedef {import("../lib/segments.js").Pair} Pair @typedef {import("../lib/segments.js").Segment} Segment */

const SIDES = /** @type {const} */ (["left", "right"]);

/** @param {Segment} segment @param {{before: Segment[], after: Segment[]}} neighbours */
function neighboursPane(segment, { before, after }) {
  const passages = [...before, segment, ...after].map((one) => {
    const place = element("p", { class: "source" }, placeDetails(one).join(" · "));
    return element("div", { class: "passage", "aria-current": String(one === segment) }, place, textElement(one));
  });
  const attributes = { class: "pane", tabindex: "0", "aria-label": segment.document };
  return element("section", attributes, sourceElement({ ...segment, place: {} }), ...passages);
}

/** @param {Pair | undefined} pair */
async function showNeighbours(pair) {
  if (!pair) return;
  /** @type {HTMLDialogElement} */
  const dialog = find("#neighbours");
  const box = find(".sides", dialog);
  box.replaceChildren(element("p", { class: "muted" }, "Loading…"));
  dialog.showModal();
  dialog.dataset.pair = String(pair.id);
  const content = await outbox.call("GET", `${campaign.api}/pairs/${pair.id}/context`).then(
    ({ left, right }) =>
      [pair.left, pair.right].map((one) => neighboursPane(one, left.segment_id === one.segment_id ? left : right)),
    (error) => [element("p", { class: "notice error", role: "alert" }, error.message)],
  );
  if (dialog.dataset.pair !== String(pair.id)) return;
  box.replaceChildren(...content);
  for (const own of box.querySelectorAll("[aria-current=true]")) own.scrollIntoView({ block: "center" });
}

/** @param {Pair | undefined} pair */
function openDocuments(pair) {
  if (!pair) return;
  const query = new URLSearchParams({ left: pair.left.segment_id, right: pair.right.segment_id });
  open(`${control("documents").dataset.url}?${query}`, "goldalign-documents");
}

/** @param {() => Pair | undefined} currentPair @returns {import("../answers/widgets.js").QuestionView} */
export function createPairView(currentPair) {
  onPress({ neighbours: () => showNeighbours(currentPair()), documents: () => openDocuments(currentPair()) });
  return {
    noun: "pair",
    show: (pair) => SIDES.forEach((side) => fillPane(find(`#${side}`), paneElements(pair, side))),
    rowContent: (pair) => SIDES.map((side) => element("div", {}, ...sideElements(pair, side))),
    texts: (pair) => [pair.left.text, pair.right.text],
  };
}
