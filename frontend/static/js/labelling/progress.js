/** An annotator's progress on the label page, or why there is nothing to label. */
import { find, setText } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { outbox } from "../lib/save_status.js";
import { showFailure, showMessage } from "./controls.js";

/** @typedef {import("./claimed_pairs.js").ClaimedPairs} ClaimedPairs */

/** @param {ClaimedPairs} claimed @param {boolean} isTraining @param {string} noun */
export function showProgress(claimed, isTraining, noun) {
  if (!claimed.latest) return;
  const { stage } = claimed.latest.progress;
  const { labelled, skipped } = claimed.totals;
  const showsStage = stage && !isTraining;
  setText(find("#stage"), isTraining ? "Training" : stage ? `Stage ${stage.number} of ${stage.of}` : "Labelling");
  /** @type {HTMLProgressElement} */
  const bar = find("#stage-bar");
  bar.hidden = !showsStage;
  if (showsStage) [bar.max, bar.value] = [stage.size, stage.done];
  const counts = [
    // `done` moves in steps, so that it cannot give a check away.
    showsStage
    && `${stage.done ? `${stage.done.toLocaleString("en")}+ of ` : ""}${plural(stage.size, noun)} in this stage`,
    `${labelled.toLocaleString("en")} labelled by you`,
    skipped > 0 && `${skipped} skipped`,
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
  if (!latest.is_open) return showMessage("This campaign is closed", `Labels can no longer change. ${lookBack}`);
  if (latest.is_set_aside) {
    const meaning = `They are kept, but stay outside agreement and gold, and you get no more ${noun}s.`;
    return showMessage("An admin has set your labels aside", `${meaning} Ask an admin why.`);
  }
  if (latest.training?.state === "failed") {
    const score = `You got ${latest.training.correct} of ${latest.training.total} right, which is below the pass mark.`;
    const advice = "Read the guidelines again, then ask an admin to let you retry.";
    return showMessage("Training not passed yet", `${score} ${advice}`);
  }
  const more = `More ${noun}s appear here if a teammate gives some back or an admin adds some.`;
  showMessage("Nothing to label right now", `${more} ${lookBack}`);
}
