/** A question about one segment, shown within its slide or between its neighbours. The segment is `pair.left`. */
import { campaign } from "../labelling/controls.js";
import { element, find } from "../lib/dom.js";
import { RequestCache } from "../lib/request_cache.js";
import { outbox } from "../lib/save_status.js";
import { sideElements, sourceElement, textElement } from "../lib/segments.js";
import { originalElements } from "../originals/originals.js";

/** @typedef {import("../lib/segments.js").Segment} Segment */

/** @typedef {{group: string, surroundings: Segment[], likeliest: string[], topics: string[],
 *   descriptions: Record<string, string>, position: import("../lib/segments.js").Position | null}} Details */

/** By pair id. @type {RequestCache<number, Details>} */
export const segmentDetails = new RequestCache((pairId) => outbox.call("GET", `${campaign.api}/questions/${pairId}`));

/** @type {import("../answers/widgets.js").QuestionView} */
export const segmentView = {
  noun: "segment",
  load: (pair) => segmentDetails.load(pair.id),
  show({ id, left }) {
    const { surroundings, position } = segmentDetails.get(id);
    const passages = surroundings.map((one) =>
      element("div", { class: "passage", "aria-current": String(one.segment_id === left.segment_id) }, textElement(one))
    );
    const around = element("div", { class: "passages-around" }, ...passages);
    if (left.original?.kind === "image") around.tabIndex = 0; // it scrolls under the picture
    find("#segment").replaceChildren(sourceElement(left, position), ...originalElements(left), around);
    const reveal = () => find("#segment [aria-current=true]").scrollIntoView({ block: "nearest" });
    document.querySelector("#segment img")?.addEventListener("load", reveal);
    reveal();
  },
  rowContent: (pair) => [element("div", {}, ...sideElements(pair, "left"))],
  texts: (pair) => [pair.left.text],
};
