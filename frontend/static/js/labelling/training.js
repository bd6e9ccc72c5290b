/** The feedback on a training pair, which takes the place of the answer's buttons until it has been read. */
import { direction } from "../lib/direction.js";
import { element, find } from "../lib/dom.js";
import { control } from "./controls.js";

const box = find("#feedback");

export function hideFeedback() {
  [box.hidden, find("#answer").hidden] = [true, false];
}

export function awaitFeedback() {
  [box.hidden, find("#answer").hidden] = [false, true];
  box.className = "notice";
  find("div", box).replaceChildren("Checking your answer…");
  control("continue").disabled = true;
}

/**
 * @param {{correct: boolean, explanation?: string, done: number, total: number, passed: boolean | null}} result
 * @param {{chosen: string, expected: string, noun: string}} words
 */
export function showFeedback({ correct, explanation = "", done, total, passed }, { chosen, expected, noun }) {
  const heading = correct ? `Right: ${expected}.` : `Not quite. You chose ${chosen}; the answer is ${expected}.`;
  const outcome = passed ? " You have passed." : passed === false ? " This round did not reach the pass mark." : "";
  box.className = `notice ${correct ? "good" : "warning"}`;
  find("div", box).replaceChildren(
    element("p", {}, element("strong", {}, heading), " ", element("bdi", { dir: direction(explanation) }, explanation)),
    element("p", { class: "small" }, `Training ${noun} ${done} of ${total}.${outcome}`),
  );
  control("continue").disabled = false;
}
