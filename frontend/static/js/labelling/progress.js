/** An annotator's progress on the label page, or why there is nothing to label. */
import { find, setText } from "../lib/dom.js";
import { outbox } from "../lib/save_status.js";
import { showFailure, showMessage } from "./controls.js";

/** @typedef {import("./claimed_pairs.js").ClaimedPairs} ClaimedPairs */

/** @param {ClaimedPairs} claimed @param {boolean} isTraining @param {string} noun */
export function showProgress(claimed, isTraining, noun) {
  if (!claimed.latest) return;
  const { labelled, skipped, stage } = claimed.latest.progress;
  const since = claimed.judgedSinceClaim();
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
  const practice = `These ${noun}s are practice, and each has an answer.`;
  setText(find("#counts"), isTraining ? practice : counts.filter(Boolean).join(" · "));
}

/** @param {ClaimedPairs} claimed @param {string} noun */
export function showWhyEmpty({ isPaused, failure, isClaiming, latest, url }, noun) {
  const lookBack = "You can look back at your work under My labels.";
  if (isPaused) return showMessage("Paused", `Your ${noun}s go back to the team. Carry on whenever you like.`);
  if (failure) return showFailure(failure);
  if (isClaiming || !latest) return showMessage(`Fetching ${noun}s…`);
  if (outbox.waiting(url).length) return showMessage("Saving your labels…");
  if (!latest.is_open) return showMessage("This campaign is closed", lookBack);
  if (latest.training?.state === "failed") {
    const score = `You got ${latest.training.correct} of ${latest.training.total} right, which is below the pass mark.`;
    const advice = "Read the guidelines again, then ask an admin to let you retry.";
    return showMessage("Training not passed yet", `${score} ${advice}`);
  }
  const more = `More ${noun}s appear here if a teammate gives some back or an admin adds some.`;
  showMessage("Nothing to label right now", `${more} ${lookBack}`);
}
