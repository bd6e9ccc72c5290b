/** The widget that gives a pair one of the campaign's labels. */
import { find } from "../lib/dom.js";
import { labelTitle } from "../lib/format.js";
import { createPairView } from "../questions/pair.js";

/** @param {import("./widgets.js").WidgetContext} context @returns {import("./widgets.js").Widget} */
export function createScale({ settings, currentPair, submit }) {
  const buttons = [...find("#scale").querySelectorAll("button")];
  for (const button of buttons) button.addEventListener("click", () => submit(button.value));
  return {
    question: createPairView(currentPair),
    show(_, { answer }) {
      for (const button of buttons) button.setAttribute("aria-current", String(button.value === answer));
    },
    describe: labelTitle,
    hasKeyPerAnswer: true,
    defaultAnswer: settings.negative || undefined,
  };
}
