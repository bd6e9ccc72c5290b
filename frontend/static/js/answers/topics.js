/** The widget that gives a segment its topics. */
import { element } from "../lib/dom.js";
import { segmentDetails, segmentView } from "../questions/segment.js";
import { Picker } from "./picker.js";

/** @param {import("./widgets.js").WidgetContext} context @returns {import("./widgets.js").Widget} */
export function createTopics(context) {
  const picker = new Picker(context, { noun: "topic", hasDigitKeys: true });
  return {
    question: segmentView,
    show(pair, state) {
      // The topics come with each question, as an admin may add some while the page is open.
      const { topics, descriptions } = segmentDetails.get(pair.id);
      const described = new Map(Object.entries(descriptions));
      picker.show(topics.map((value) => ({ value, text: value })), state, ({ text }) => [
        element("bdi", {}, text),
        element("p", { class: "source", dir: "auto" }, described.get(text) ?? ""),
      ]);
    },
    isEdited: () => picker.isEdited,
    describe: (answer) => answer.join(", "),
  };
}
