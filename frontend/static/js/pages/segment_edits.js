/** Split, merge, exclude and restore a document's segments. */
import { api } from "../lib/api.js";
import { find } from "../lib/dom.js";

const editor = find("#editor");
const dialog = /** @type {HTMLDialogElement} */ (find("#split"));
const textarea = /** @type {HTMLTextAreaElement} */ (find("textarea", dialog));
const confirmSplit = /** @type {HTMLButtonElement} */ (find("[data-part=confirm]", dialog));
let segmentToSplit = "";

const checkedBoxes = () => [.../** @type {NodeListOf<HTMLInputElement>} */ (editor.querySelectorAll("input:checked"))];

/** @param {string} action @param {object} body @param {HTMLElement} problem */
async function send(action, body, problem) {
  try {
    await api("POST", `${editor.dataset.base}/${action}`, body);
    // Browsers tick the same boxes again after a reload, and they would be other segments by then.
    for (const box of checkedBoxes()) box.checked = false;
    location.reload();
  } catch (error) {
    problem.textContent = /** @type {Error} */ (error).message;
    problem.hidden = false;
  }
}

function updateToolbar() {
  const active = checkedBoxes().filter((box) => box.dataset.state === "active").length;
  const excluded = checkedBoxes().length - active;
  /** @type {Record<string, boolean>} */
  const possible = { merge: active > 1 && !excluded, exclude: active > 0, restore: excluded > 0 };
  for (const button of /** @type {NodeListOf<HTMLButtonElement>} */ (editor.querySelectorAll("[data-action]"))) {
    button.disabled = !possible[button.dataset.action ?? ""];
  }
  find("[data-part=count]", editor).textContent = checkedBoxes().length
    ? `${checkedBoxes().length} selected`
    : "Select segments to merge or exclude them.";
}

const halves = () => [textarea.value.slice(0, textarea.selectionStart), textarea.value.slice(textarea.selectionStart)];

function showHalves() {
  const [before, after] = halves().map((half) => [...half.trim()]);
  confirmSplit.disabled = !before.length || !after.length;
  find("[data-part=halves]", dialog).textContent = confirmSplit.disabled
    ? "Put the cursor where the second segment should start."
    : `…${before.slice(-40).join("")}  ✂  ${after.slice(0, 40).join("")}…`;
}

function split() {
  // The server counts code points, and the browser counts UTF-16 units.
  const offsets = [[...halves()[0]].length];
  if (!confirmSplit.disabled) send("split", { segment: segmentToSplit, offsets }, find("[role=alert]", dialog));
}

editor.addEventListener("change", updateToolbar);
editor.addEventListener("click", (event) => {
  const button = /** @type {HTMLElement} */ (event.target).closest("button");
  if (button?.dataset.action) {
    send(button.dataset.action, { segments: checkedBoxes().map((box) => box.value) }, find("[role=alert]", editor));
  } else if (button?.dataset.split) {
    segmentToSplit = button.dataset.split;
    textarea.value = button.closest("li")?.querySelector(".text")?.textContent ?? "";
    dialog.showModal();
    textarea.setSelectionRange(0, 0);
    showHalves();
  }
});

// A read-only field shows no cursor, so this one stays editable and refuses every change.
textarea.addEventListener("beforeinput", (event) => {
  event.preventDefault();
  if (event.inputType === "insertLineBreak") split();
});
for (const name of ["selectionchange", "keyup", "pointerup"]) textarea.addEventListener(name, showHalves);
confirmSplit.addEventListener("click", split);
updateToolbar();
