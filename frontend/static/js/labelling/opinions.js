/** The annotators' labels and the ruling, as the adjudication page shows them. */
import { marksOf } from "../answers/marks.js";
import { direction, isolate } from "../lib/direction.js";
import { element, fillPane, find } from "../lib/dom.js";

const TAKE_KEYS = "QWER";

/** @param {string} answer @param {string} who @param {string} comment */
function card(answer, who, comment, kind = "") {
  const heading = [element("strong", { dir: "auto" }, answer), " ", element("bdi", { class: "muted" }, who)];
  const note = comment && element("p", { class: "small comment", dir: direction(comment), tabindex: "0" }, comment);
  return element("li", { class: kind }, element("p", {}, ...heading), note);
}

/**
 * @param {import("./adjudicate.js").Case} shown @param {import("../lib/segments.js").Marks} marks
 * @param {import("./workspace.js").Workspace} workspace @param {boolean} canTake
 */
function marksLine(shown, marks, { marks: editor }, canTake) {
  const words = editor?.describe(shown, marks);
  if (!words) return [];
  const button = element("button", { type: "button", class: "small" }, "Take tags and evidence");
  button.addEventListener("click", () => editor?.set(marksOf(marks)));
  return [element("p", { class: "small comment", dir: "auto", tabindex: "0" }, words), canTake ? button : ""];
}

/** @param {string} key @param {() => void} onClick */
function takeButton(key, onClick) {
  const attributes = { type: "button", class: "small", "aria-keyshortcuts": key };
  const button = element("button", attributes, element("kbd", {}, key), "Take this answer");
  button.addEventListener("click", onClick);
  return button;
}

/**
 * @param {import("./adjudicate.js").Case} shown @param {import("./workspace.js").Workspace} workspace
 * @returns {string[]} the same in words, for a screen reader
 */
export function showOpinions(shown, workspace) {
  const { judgments, ruling, is_withdrawn, review } = shown;
  find("#withdrawn").hidden = !is_withdrawn;
  const cards = judgments.map(({ annotator, label, comment, counted }, i) => {
    const who = `by ${isolate(annotator)}${label !== null && !counted ? ", not counted" : ""}`;
    const made = card(workspace.describe(label), who, comment);
    made.append(...marksLine(shown, judgments[i], workspace, true));
    const canTake = label !== null && i < TAKE_KEYS.length && !workspace.widget.hasKeyPerAnswer;
    if (canTake) made.append(takeButton(TAKE_KEYS[i], () => workspace.submit(label)));
    return made;
  });
  if (ruling) {
    const source = ruling.is_known ? "the known answer" : `ruled by ${isolate(ruling.adjudicator ?? "")}`;
    const who = `${source}${ruling.stands || review ? "" : ", before a label changed"}`;
    cards.push(card(workspace.describe(ruling.label), who, ruling.comment, "ruling"));
    cards.at(-1)?.append(...marksLine(shown, ruling, workspace, false));
  }
  if (review) cards.push(card("Needs a new ruling", "", review));
  fillPane(find("#opinions"), cards);
  return cards.map((made) => [...made.querySelectorAll("p")].map((line) => line.textContent).join(". "));
}
