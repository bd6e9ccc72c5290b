/** My labels, in a campaign that aligns documents: read and change the stretches that one has worked on. */
import { campaign, showMessage } from "../labelling/controls.js";
import { showStatus } from "../lib/dom.js";
import { editor, loader, ownWork } from "./own_work.js";

editor.lockReason = campaign.isOpen ? "" : "This campaign is closed, so blocks stay.";
ownWork.addEventListener("finish", () => {
  const stretch = editor.alignment?.stretch;
  if (stretch && !editor.lockReason) loader.send({ blocks: [], finished: true }, `Finishing ${stretch.title}.`);
  showStatus("This document is finished.");
});
loader.list().then(([latest]) => {
  if (latest) loader.open(latest.id);
  else showMessage("Nothing here yet", "The documents that you align appear here.");
});
