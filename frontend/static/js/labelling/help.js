/** The help dialog, and the notice that points to guidelines which this person has not read. */
import { setDirections } from "../lib/direction.js";
import { find, setText } from "../lib/dom.js";
import { campaign, preference } from "./controls.js";

const notice = find("#guidelines-notice");

export function openHelp() {
  /** @type {HTMLDialogElement} */ (find("#help")).showModal();
  preference("guidelines", String(campaign.guidelinesVersion));
  notice.hidden = true;
}

/** Fetch the guidelines if they have changed, and show the notice until they are opened. @param {number} version */
export async function updateGuidelines(version) {
  if (version !== campaign.guidelinesVersion) {
    const page = await fetch(location.pathname).then((response) => response.text()).catch(() => "");
    const parsed = new DOMParser().parseFromString(page, "text/html");
    const fresh = parsed.querySelector("#guidelines");
    if (!fresh) return;
    for (const part of parsed.querySelectorAll("[data-wording]")) setText(find(`#${part.id}`), part.textContent ?? "");
    find("#guidelines").replaceWith(fresh);
    setDirections(fresh);
    preference("guidelines", preference("guidelines") ?? String(campaign.guidelinesVersion));
    campaign.guidelinesVersion = version;
  }
  const read = preference("guidelines");
  notice.hidden = read === String(version) || (read === null && !("written" in find("#guidelines").dataset));
  const changed = `The guidelines have changed, to version ${version}.`;
  setText(find("span", notice), read === null ? "Read the guidelines before you start." : changed);
}

find("button", notice).addEventListener("click", openHelp);
// They may be read in another tab, or on the Guidelines page before going back to this one.
for (const type of ["storage", "pageshow"]) {
  addEventListener(type, () => notice.hidden || updateGuidelines(campaign.guidelinesVersion));
}
