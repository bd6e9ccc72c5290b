/** Where an annotator stands: their progress, or why there is no pair to show. */
import { find } from "../dom.js";
import { outbox, setText } from "../saving.js";
import { showFailure, showMessage } from "./tools.js";

/** @typedef {import("./hand.js").Hand} Hand */

/** @param {Hand} hand @param {boolean} isTraining */
export function showProgress(hand, isTraining) {
  if (!hand.claimed) return;
  const { labelled, skipped, stage } = hand.claimed.progress;
  // The claim's figures are from before the pairs that have left the hand since.
  const since = hand.judgedSinceClaim();
  const done = Math.min(Math.max((stage?.done ?? 0) + since.label + since.skip, 0), stage?.size ?? 0);
  const showsStage = stage && !isTraining;
  setText(find("#stage"), isTraining ? "Training" : stage ? `Stage ${stage.number} of ${stage.of}` : "Labelling");
  /** @type {HTMLProgressElement} */
  const bar = find("#stage-bar");
  bar.hidden = !showsStage;
  if (showsStage) [bar.max, bar.value] = [stage.size, done];
  const counts = [
    showsStage && `${done.toLocaleString("en")} of ${stage.size.toLocaleString("en")} in this stage`,
    `${(labelled + since.label).toLocaleString("en")} labelled by you`,
    skipped + since.skip > 0 && `${skipped + since.skip} skipped`,
  ];
  setText(find("#counts"), isTraining ? "These pairs are practice, and each has an answer." : counts.filter(Boolean).join(" · "));
}

/** @param {Hand} hand */
export function showEmpty(hand) {
  if (hand.isPaused) showMessage("Paused", "Your pairs go back to the team. Carry on whenever you like.");
  else if (hand.failure) showFailure(hand.failure);
  else if (hand.isClaiming || !hand.claimed) showMessage("Fetching pairs…");
  else if (outbox.waiting(hand.url).length) showMessage("Saving your labels…");
  else if (!hand.claimed.is_open) showMessage("This campaign is closed", "You can still look back at your labels under My labels.");
  else if (hand.claimed.training?.state === "failed") {
    const { correct, total } = hand.claimed.training;
    showMessage("Training not passed yet", `You got ${correct} of ${total} right, which is below the pass mark. Read the guidelines again, then ask an admin to let you retry.`);
  } else showMessage("Nothing to label right now", "More pairs appear here if a teammate gives some back or an admin adds some. You can look back at your work under My labels.");
}
