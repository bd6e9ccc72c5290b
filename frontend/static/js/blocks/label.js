/** The label page of a campaign that aligns documents: claim a stretch, align it, finish it, and take the next. */
import { renewWhileActive } from "../labelling/activity.js";
import { campaign, control, onPress, showMessage } from "../labelling/controls.js";
import { updateGuidelines } from "../labelling/help.js";
import { showWhyEmpty } from "../labelling/progress.js";
import { RETRY_DELAY } from "../lib/api.js";
import { find, setText, showStatus, showWarning } from "../lib/dom.js";
import { outbox } from "../lib/save_status.js";
import { editor, fetchAhead, loader, ownWork } from "./own_work.js";

const CLAIM_AHEAD = 20; // open passages; with fewer, the next stretch is claimed, so that it is there at once

const state = {
  isPaused: false,
  failure: /** @type {unknown} */ (null),
  isClaiming: false,
  latest: /** @type {any} */ (null),
};
/** The next stretch, if it has been claimed. @type {import("./alignment.js").Stretch | undefined} */
let next;
let wantsNext = false;
let isClaimQueued = false;
let timer = 0;

/** The stretches whose finishing the server has yet to hear of. */
const finishing = () =>
  outbox.waiting(loader.postUrl).filter(({ body }) => body.finished).map(({ body }) => body.document);
const isTraining = () => Boolean(editor.alignment?.stretch.left[0]?.training);

/** Renew the leases, and open or fetch ahead what comes next. */
async function claim() {
  if (state.isPaused) return;
  isClaimQueued = state.isClaiming;
  if (state.isClaiming) return;
  state.isClaiming = true;
  clearTimeout(timer);
  try {
    const [passed, current] = [finishing(), loader.id];
    const count = passed.length + 1 + Number(Boolean(current) && wantsNext);
    state.latest = await outbox.call("POST", `${campaign.api}/claim`, { count, brief: true });
    /** @type {number | undefined} */
    const id = state.latest.documents.map((/** @type {{id: number}} */ one) => one.id).find((
      /** @type {number} */ one,
    ) => one !== current && !passed.includes(one));
    if (id !== next?.id) next = id ? await fetchAhead(id) : undefined;
    state.failure = null;
    updateGuidelines(state.latest.guidelines_version);
  } catch (error) {
    state.failure = error;
    timer = setTimeout(claim, RETRY_DELAY);
  }
  state.isClaiming = false;
  if (!loader.id) showNext();
  if (isClaimQueued) claim();
}

function showNext() {
  const stretch = state.isPaused ? undefined : next;
  [next, wantsNext, loader.id] = [undefined, false, 0];
  editor.close();
  control("resume").hidden = !state.isPaused;
  if (stretch) return void loader.open(stretch.id, stretch);
  find("#stage-bar").hidden = true;
  setText(find("#counts"), "");
  showWhyEmpty({ ...state, url: loader.postUrl }, "document");
}

function finish() {
  const title = editor.alignment?.stretch.title;
  if (isTraining() && outbox.waiting(loader.postUrl).length) return showStatus("Checking your answer…");
  if (!isTraining()) loader.send({ blocks: [], finished: true }, `Finishing ${title}.`);
  showStatus(`Finished ${title}. You can still change it under My labels.`);
  if (!next) claim();
  showNext();
}

async function pause() {
  if (outbox.waiting(loader.postUrl).length)
    return showStatus("Some blocks are unsaved. Pause when they have been sent.");
  if (editor.hasUnsavedComment) return showWarning("Answer the passage that has your comment, or delete it, first.");
  state.isPaused = true;
  showNext();
  const failure = "The server did not answer. Others get your document when its lease ends.";
  showStatus(await outbox.call("POST", `${campaign.api}/give-back`).then(() => "", () => failure));
}

function resume() {
  state.isPaused = false;
  control("resume").hidden = true;
  showMessage("Fetching documents…");
  claim();
}

onPress({ pause, resume });
ownWork.addEventListener("finish", finish);
ownWork.addEventListener("change", () => {
  const { alignment } = editor;
  setText(find("#stage"), isTraining() ? "Training" : "Aligning");
  const isNearEnd = alignment && alignment.openCount < Math.min(CLAIM_AHEAD, alignment.ids.length / 2);
  if (wantsNext || !isNearEnd || isTraining()) return;
  wantsNext = true;
  claim();
});
outbox.on("stored", loader.postUrl, ({ body }) => body.finished && claim());
outbox.on("refused", loader.postUrl, () => loader.id || claim());
renewWhileActive(campaign.leaseSeconds, claim);
resume();
