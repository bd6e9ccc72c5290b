/** The adjudicator's editor: everyone's alignment at once, from one difference to the next. */
import { campaign, showMessage } from "../labelling/controls.js";
import { find, setText } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { Editor } from "./editor.js";
import { StretchLoader } from "./stretch_loader.js";

const COLOURS = 3;

const list = find("[data-list]").dataset.list ?? "";
const total = find(`[data-total=${list}]`);
/** @type {import("./stretch_loader.js").Listed[]} */
let listed = [];
/** How many passages of each stretch have been settled on this page. @type {Map<number, number>} */
const settled = new Map();

const editor = new Editor({
  save(blocks, summary) {
    const basis = (/** @type {string} */ id) => editor.alignment?.passages.get(id)?.basis;
    loader.send({ blocks: blocks.map((block) => ({ ...block, basis: block.left.map(basis) })) }, summary);
  },
  proposals: (id) => options(id).flatMap(({ answer, kind = "" }) => (answer ? [{ right: answer.right, kind }] : [])),
  options,
  onFinish: openNext,
  onChange,
});
const loader = new StretchLoader(
  editor,
  `${campaign.api}/document-cases`,
  `${campaign.api}/block-rulings`,
  `?list=${list}`,
);

/** Each annotator's answer, in a colour that they keep through the stretch, then any ruling. @param {string} id */
function options(id) {
  const { judgments = [], ruling, review } = editor.alignment?.passages.get(id) ?? {};
  const { index, segments } = editor.board.right;
  /** @param {string} name @param {import("./alignment.js").Answer | null} answer @param {string} comment @param {string} kind */
  const option = (name, answer, comment, kind) => {
    const texts = answer?.right.map((one) => segments[index.get(one) ?? -1]?.text ?? one).join(" ") ?? "";
    const heading = `${name}: ${answer ? editor.board.describe(answer) : "Skipped"}`;
    return { answer, heading, text: [comment && `✎ ${comment}`, texts].filter(Boolean).join(" — "), kind };
  };
  const given = judgments.toSorted((a, b) => a.annotator.localeCompare(b.annotator)).map((one, i) =>
    option(
      `${one.annotator}${one.counted || !one.label ? "" : " (not counted)"}`,
      one.label,
      one.comment,
      `opinion-${i % COLOURS}`,
    )
  );
  const ruler = ruling?.adjudicator ? `Ruled by ${ruling.adjudicator}` : "Known answer";
  if (ruling) given.push(option(ruler, ruling.label, ruling.comment, "ruled"));
  return review ? [...given, { answer: null, heading: "Needs a new ruling", text: review, kind: "ruled" }] : given;
}

function onChange() {
  const { alignment } = editor;
  if (!alignment) return;
  const open = alignment.openCount;
  setText(find("#counts"), `${plural(open, "passage")} left in this document`);
  const atFirst = listed.find(({ id }) => id === alignment.stretch.id)?.count ?? open;
  settled.set(alignment.stretch.id, list === "settled" ? 0 : atFirst - open);
  const rest = Number(total.dataset.count) - [...settled.values()].reduce((sum, count) => sum + count, 0);
  setText(total, Math.max(rest, 0).toLocaleString("en"));
}

function openNext() {
  const following = listed[listed.findIndex(({ id }) => id === loader.id) + 1];
  if (following) return void loader.open(following.id);
  editor.close();
  setText(find("#counts"), "");
  showMessage(
    listed.length ? "That was the last document" : "Nothing in this list",
    "Load the page again to look for more.",
  );
}

loader.list().then((found) => {
  listed = found;
  openNext();
});
