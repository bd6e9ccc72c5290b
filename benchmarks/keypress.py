"""Time from a label's key press until the next pair has been drawn, with and without network delay.

python -m benchmarks.keypress DATA
"""

import argparse
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from benchmarks.label_page import logged_in, wait_until_saved

FRAME = 1000 / 60  # ms
BETWEEN_PRESSES = 400  # ms; fifty times the pace of a reader

# A message posted from a frame's callback arrives once that frame has been laid out and painted.
STOPWATCH = """() => {
  window.timings = [];
  const shown = () => document.querySelector("#work:not([hidden]) #right .text");
  addEventListener("keydown", (event) => {
    const before = shown();
    let frames = 0;
    const look = () => {
      frames++;
      if (!shown() || shown() === before) return requestAnimationFrame(look);
      const channel = new MessageChannel();
      channel.port1.onmessage = () => timings.push([performance.now() - event.timeStamp, frames]);
      channel.port2.postMessage(null);
    };
    requestAnimationFrame(look);
  }, { capture: true });
}"""


def measure(page: Page, delay: int, presses: int) -> np.ndarray:
    """Milliseconds and frames for each press."""
    page.goto("/campaigns/timed/label")
    page.wait_for_selector("#right .text")
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    conditions = {"offline": False, "latency": delay, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", conditions)
    page.evaluate(STOPWATCH)
    for press in range(presses):
        page.keyboard.press(str(press % 4 + 1))
        page.wait_for_timeout(BETWEEN_PRESSES)
    wait_until_saved(page)
    timings = np.array(page.evaluate("timings"))
    assert len(timings) == presses
    network.detach()
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--presses", type=int, default=200)
    arguments = parser.parse_args()
    print(f"Two frames are {2 * FRAME:.1f} ms.\n")
    print("| Network delay | Median | 95th percentile | Drawn in the next frame |\n|---|---|---|---|")
    with logged_in(arguments.data, {"timed": "bands"}) as page:
        for delay in (0, 300):
            times, frames = measure(page, delay, arguments.presses).T
            median, high = np.percentile(times, [50, 95])
            print(f"| {delay} ms | {median:.1f} ms | {high:.1f} ms | {np.mean(frames == 1):.1%} |")


if __name__ == "__main__":
    main()
