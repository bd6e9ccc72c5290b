/** Note that the guidelines have been opened, so that the labelling pages stop pointing to them. */
import { find } from "../lib/dom.js";
import { campaignPreference } from "../lib/preferences.js";

const { guidelinesApi = "", version } = find("[data-guidelines-api]").dataset;
campaignPreference(guidelinesApi.replace(/\/guidelines$/, ""), "guidelines", version);
