/** The widget that gives a slide's region the passages that it comes from, or none. */
import { campaign, control, onPress } from "../labelling/controls.js";
import { element, find } from "../lib/dom.js";
import { truncate } from "../lib/format.js";
import { RequestCache } from "../lib/request_cache.js";
import { outbox } from "../lib/save_status.js";
import { sourceElement, textElement } from "../lib/segments.js";
import { segmentDetails, segmentView } from "../questions/segment.js";
import { Picker } from "./picker.js";

/** @typedef {import("./picker.js").Option} Option */

/** The text of every source loaded so far, by id. @type {Map<string, string>} */
const texts = new Map();

const noSource = () => find("#no-source").textContent ?? "";

const optionsByGroup = new RequestCache(async (/** @type {string} */ group) => {
  /** @type {Option[]} */
  const options = [];
  for (let after = 0; after !== null;) {
    const page = await outbox.call("GET", `${campaign.api}/sources?group=${encodeURIComponent(group)}&after=${after}`);
    for (const segment of page.results) {
      options.push({ value: segment.segment_id, text: segment.text, segment });
      texts.set(segment.segment_id, segment.text);
    }
    after = page.next;
  }
  return options;
});

/** The likeliest first, and then the others in reading order. @param {Option[]} options @param {string[]} likeliest */
function ranked(options, likeliest) {
  const first = likeliest.flatMap((id) => options.filter(({ value }) => value === id));
  const rest = options.filter((option) => !first.includes(option));
  const headed = (/** @type {Option[]} */ list, /** @type {string} */ heading) =>
    list.map((option, i) => (i ? option : { ...option, heading }));
  return first.length ? [...headed(first, "Likeliest"), ...headed(rest, "The others, in reading order")] : rest;
}

/** A passage. The first of each document has the document's name. @param {Option} option @param {Option} [above] */
function optionContent({ text, segment, heading }, above) {
  const isFirst = segment && segment.document !== above?.segment?.document;
  const title = heading ? [element("p", { class: "option-heading" }, heading)] : [];
  return [...title, ...(isFirst ? [sourceElement({ ...segment, place: {} })] : []), textElement({ ...segment, text })];
}

/** @param {import("./widgets.js").WidgetContext} context @returns {import("./widgets.js").Widget} */
export function createSources(context) {
  const picker = new Picker(context, { noun: "source", hasDigitKeys: false });
  onPress({ none: () => context.submit([]) });
  return {
    question: segmentView,
    load: async (pair) => optionsByGroup.load((await segmentDetails.load(pair.id)).group),
    show(pair, state) {
      const { group, likeliest } = segmentDetails.get(pair.id);
      picker.show(ranked(optionsByGroup.get(group), likeliest), state, optionContent);
      control("none").setAttribute("aria-current", String((state.answer ?? state.draft)?.length === 0));
    },
    isEdited: () => picker.isEdited,
    describe(/** @type {string[]} */ answer) {
      return answer.map((id) => `“${truncate(texts.get(id) ?? id, 48)}”`).join(", ") || noSource();
    },
  };
}
