/** The reader over gold blocks. */
import { campaign, showMessage } from "../labelling/controls.js";
import { Editor } from "./editor.js";
import { StretchLoader } from "./stretch_loader.js";

const loader = new StretchLoader(new Editor({}), `${campaign.api}/gold-documents`, "");

loader.list().then(([first]) => {
  if (first) loader.open(first.id);
  else
    showMessage("No gold yet", "Blocks appear here once annotators agree on a passage or an adjudicator settles it.");
});
