/** Keep a job's progress bar (templates/parts/job.html) up to date. */
import { api } from "./api.js";
import { find, setText } from "./dom.js";

/** @type {Record<string, string>} */
const STATES = { queued: "Waiting for a worker", failed: "Failed", cancelled: "Cancelled", done: "Done" };

/** @param {HTMLElement} box */
export async function trackJob(box) {
  const problem = find("[data-part=problem]", box);
  /** @param {string} text */
  const warn = (text) => {
    setText(problem, text);
    problem.hidden = !text;
  };
  for (let wait = 300;; wait = Math.min(wait * 1.3, 1500)) {
    try {
      const job = await api("GET", box.dataset.job ?? "");
      if (job.state === "done") return box.dataset.next ? location.assign(box.dataset.next) : location.reload();
      const stopped = job.state === "failed" || job.state === "cancelled";
      /** @type {HTMLProgressElement} */ (find("progress", box)).value = job.progress;
      find("[data-part=state]", box).textContent = STATES[job.state] ?? `${Math.floor(job.progress * 100)}%`;
      warn(job.error || job.warning);
      box.querySelector("[data-part=cancel]")?.toggleAttribute("hidden", stopped);
      box.querySelector("[data-part=retry]")?.toggleAttribute("hidden", !stopped);
      if (stopped) return;
    } catch (error) {
      warn(/** @type {Error} */ (error).message);
    }
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}
