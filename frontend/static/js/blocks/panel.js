/** The options and buttons under the documents. */
import { control } from "../labelling/controls.js";
import { element, find, setText } from "../lib/dom.js";
import { truncate } from "../lib/format.js";
import { textElement } from "../lib/segments.js";
import { sameSet } from "./alignment.js";

/**
 * @typedef {import("./alignment.js").Answer} Answer
 * @typedef {{answer: (Partial<Answer> & {right: string[]}) | null, heading: string, text: string, kind?: string,
 *   segment?: import("../lib/segments.js").Segment}} Option
 *   with no answer, it is only there to be read
 */

const MAX_KEYS = 9;

export class Panel {
  #list = find("#partners");
  #grades = [...document.querySelectorAll("button")].filter((button) => "grade" in button.dataset);
  #tags = [...document.querySelectorAll("button")].filter((button) => "tag" in button.dataset);
  #shown = "";
  #grade = "";
  #on;

  /**
   * @param {{grades: string[], defaultGrade: string}} settings
   * @param {{pick: (index: number) => void, grade: (label: string) => void, tag: (tag: string) => void}} on
   */
  constructor({ grades, defaultGrade }, on) {
    this.#on = on;
    for (const button of this.#grades) button.addEventListener("click", () => on.grade(button.value));
    for (const button of this.#tags) button.addEventListener("click", () => on.tag(button.value));
    control("grade").addEventListener("click", () => {
      on.grade(grades[(grades.indexOf(this.#grade || defaultGrade) + 1) % grades.length]);
    });
  }

  /** @param {{options: Option[], choice: Partial<Answer>, isDone: boolean}} state */
  show({ options, choice, isDone }) {
    this.#grade = choice.label ?? "";
    for (const button of this.#grades) button.ariaPressed = String(button.value === choice.label);
    for (const button of this.#tags) button.ariaPressed = String(Boolean(choice.tags?.includes(button.value)));
    const accept = control("accept");
    const usual = choice.right && !choice.right.length ? "Confirm none" : "Confirm";
    setText(find("span", accept), isDone ? accept.dataset.done ?? usual : usual);
    const isChosen = (/** @type {Option} */ { answer, kind }) =>
      Boolean(
        answer && choice.right && (kind ? sameSet(answer.right, choice.right) : choice.right.includes(answer.right[0])),
      );
    const shown = JSON.stringify([options, options.map(isChosen)]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    this.#list.replaceChildren(...options.map((option, i) => this.#card(option, i + 1, isChosen(option))));
  }

  /** @param {Option} option @param {number} number @param {boolean} isChosen */
  #card({ answer, heading, text, kind = "", segment }, number, isChosen) {
    const key = answer && number <= MAX_KEYS ? String(number) : "";
    const head = element(
      "span",
      { class: "small" },
      key && element("kbd", {}, key),
      element("bdi", { dir: "ltr" }, heading),
    );
    const attributes = { type: "button", class: kind, title: truncate(text, 1000), "aria-current": String(isChosen) };
    const passage = textElement({ ...segment, text: truncate(text, 200) });
    const card = element("button", { ...attributes, "aria-keyshortcuts": key }, head, passage);
    card.addEventListener("click", () => this.#on.pick(number - 1));
    return element("li", {}, card);
  }
}
