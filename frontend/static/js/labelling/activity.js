/** Whether the annotator is at the label page, and for how long. */

const MAX_IDLE_SECONDS = 300;
const MAX_RENEWAL_SECONDS = 30;

let visibleSince = performance.now();
let visibleBefore = 0;

/** Seconds since the last call, without those in which the page was hidden. */
export function takeElapsedSeconds() {
  const seconds = (visibleBefore + performance.now() - visibleSince) / 1000;
  [visibleBefore, visibleSince] = [0, performance.now()];
  return seconds;
}

document.addEventListener("visibilitychange", () => {
  if (document.hidden) visibleBefore += performance.now() - visibleSince;
  visibleSince = performance.now();
});

/** Renew leases while someone is here, and on their return. @param {number} leaseSeconds @param {() => void} renew */
export function renewWhileActive(leaseSeconds, renew) {
  let lastActive = Date.now();
  const isActive = () => Date.now() - lastActive < Math.min(leaseSeconds, MAX_IDLE_SECONDS) * 1000;
  const onInput = () => {
    if (!isActive()) renew();
    lastActive = Date.now();
  };
  setInterval(() => isActive() && !document.hidden && renew(), Math.min(leaseSeconds / 3, MAX_RENEWAL_SECONDS) * 1000);
  for (const type of ["keydown", "pointerdown", "pointermove", "wheel"])
    addEventListener(type, onInput, { passive: true });
  document.addEventListener("visibilitychange", () => document.hidden || renew());
  addEventListener("online", renew);
}
