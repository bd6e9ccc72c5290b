/**
 * Ignores a press that comes too soon after something new appeared: nobody reads that fast, so it is the second half of
 * a double tap. While it is on, `#work` has the attribute `data-guarded`, which scripts that drive the page wait out.
 */
import { find, showWarning } from "../lib/dom.js";

const GUARD_TIME = 250; // milliseconds

const work = find("#work");
let endsAt = 0;
let timer = 0;
/** @type {(answer: unknown) => boolean} */
let isGuarded = () => true;

/** Call it when something new has been drawn. @param {(answer: unknown) => boolean} [covers] which answers; or all */
export function startGuard(covers = () => true) {
  isGuarded = covers;
  clearTimeout(timer);
  endsAt = performance.now() + GUARD_TIME;
  work.toggleAttribute("data-guarded", true);
  timer = setTimeout(endGuard, GUARD_TIME);
}

export function endGuard() {
  endsAt = 0;
  work.removeAttribute("data-guarded");
}

/** Whether the press that is being handled must be ignored. If so, the page says it. @param {unknown} [answer] */
export function rejectsPress(answer) {
  // The clock decides, as a busy browser may run the timer late.
  if (performance.now() >= endsAt || !isGuarded(answer)) return false;
  showWarning("Too quick: that press was ignored. Read, then press again.");
  return true;
}
