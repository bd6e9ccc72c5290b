/** An annotator's progress on the label page, or why there is nothing to label. */
import { find, setText } from "../lib/dom.js";
import { outbox } from "../lib/save_status.js";
import { campaign, preference, showFailure, showMessage } from "./controls.js";

/** @typedef {import("./claimed_pairs.js").ClaimedPairs} ClaimedPairs */

const MAX_STAGE_DRIFT = 50; // pairs; more than a pause gives back

let isLeaving = false;

/**
 * How far into its stage the annotator is. The server gives a place in the queue, which leaps after a pause and moves
 * in steps while checks are on. So the count starts there and follows their own answers, unless the two drift apart.
 * @param {{labelled: number, skipped: number, stage: {number: number, done: number, size: number}}} progress a claim's
 * @param {number} judged their labels and skips, with those that the claim does not count
 */
function doneInStage({ labelled, skipped, stage }, judged) {
  const [number, stored] = (preference("stage") ?? "").split(" ").map(Number);
  const fresh = stage.done - labelled - skipped;
  const offset = number === stage.number && Math.abs(fresh - stored) <= MAX_STAGE_DRIFT ? stored : fresh;
  preference("stage", `${stage.number} ${offset}`);
  return Math.min(Math.max(offset + judged, 0), stage.size);
}

/** A member of a crowd works towards a quota, and has no stages. @param {number} labelled @param {number} quota */
function showQuota(labelled, quota) {
  setText(find("#stage"), "Labelling");
  Object.assign(find("#stage-bar"), { hidden: false, max: quota, value: labelled });
  setText(find("#counts"), `${labelled.toLocaleString("en")} of ${quota.toLocaleString("en")} labelled`);
}

/** Go to the page with the participant's code. Nothing may be left in the outbox. @param {string} address */
function leaveForCode(address) {
  if (outbox.refused().length) return showMessage("A label was not saved", "Answer the notice above to get your code.");
  showMessage("Fetching your code…");
  if (!isLeaving) location.replace(address);
  isLeaving = true;
}

/** @param {ClaimedPairs} claimed @param {boolean} isTraining @param {string} noun */
export function showProgress(claimed, isTraining, noun) {
  if (!claimed.latest) return;
  if (campaign.crowd && !isTraining) return showQuota(claimed.totals.labelled, campaign.crowd.quota);
  const { stage } = claimed.latest.progress;
  const { labelled, skipped } = claimed.totals;
  const done = stage ? doneInStage(claimed.latest.progress, labelled + skipped) : 0;
  const showsStage = stage && !isTraining;
  setText(find("#stage"), isTraining ? "Training" : stage ? `Stage ${stage.number} of ${stage.of}` : "Labelling");
  /** @type {HTMLProgressElement} */
  const bar = find("#stage-bar");
  bar.hidden = !showsStage;
  if (showsStage) [bar.max, bar.value] = [stage.size, done];
  const counts = [
    showsStage && `${done.toLocaleString("en")} of ${stage.size.toLocaleString("en")} in this stage`,
    `${labelled.toLocaleString("en")} labelled by you`,
    skipped > 0 && `${skipped} skipped`,
  ];
  const practice = `These ${noun}s are practice, and each has an answer.`;
  setText(find("#counts"), isTraining ? practice : counts.filter(Boolean).join(" · "));
}

/** @param {Pick<ClaimedPairs, "isPaused" | "failure" | "isClaiming" | "latest" | "url">} claimed @param {string} noun */
export function showWhyEmpty({ isPaused, failure, isClaiming, latest, url }, noun) {
  const lookBack = "You can look back at your work under My labels.";
  if (isPaused) return showMessage("Paused", `Your ${noun}s go back to the team. Carry on whenever you like.`);
  if (failure) return showFailure(failure);
  if (isClaiming || !latest) return showMessage(`Fetching ${noun}s…`);
  if (outbox.waiting(url).length) return showMessage("Saving your labels…");
  if (campaign.crowd) return leaveForCode(campaign.crowd.end);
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
