"""Time from a label's key press until the next pair or passage has been drawn, with and without network
delay.

python -m benchmarks.keypress DATA [--editor]
"""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import CDPSession, Page

from alignment_engine import read_segments
from benchmarks.label_page import logged_in, on_news, wait_until_saved

FRAME = 1000 / 60  # ms
BETWEEN_PRESSES = 400  # ms; fifty times the pace of a reader
EDITOR_SIZE = 2000  # segments a side

# A message posted from a frame's callback arrives once that frame has been laid out and painted.
STOPWATCH = """(selector) => {
  window.timings = [];
  const shown = () => document.querySelector(`#work:not([hidden]) ${selector}`);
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


def _cpu_time(session: CDPSession) -> float:
    """Milliseconds of work on the page's thread so far. Unlike the clock, other programs do not add to it."""
    metrics = session.send("Performance.getMetrics")["metrics"]
    return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def measure(page: Page, delay: int, presses: int, in_editor: bool) -> np.ndarray:
    """For each press: milliseconds, frames, and all the CPU time until the next, saving included."""
    page.goto("/campaigns/timed/label")
    page.wait_for_selector("#left .accept" if in_editor else "#right .text", timeout=120_000)
    page.wait_for_timeout(BETWEEN_PRESSES)
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    conditions = {"offline": False, "latency": delay, "downloadThroughput": -1, "uploadThroughput": -1}
    session.send("Network.emulateNetworkConditions", conditions)
    page.evaluate(STOPWATCH, "#left .cursor" if in_editor else "#right .text")
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    spent = [_cpu_time(session)]
    for press in range(presses):
        page.keyboard.press(["Enter", "Enter", "2", "0"][press % 4] if in_editor else str(press % 4 + 1))
        page.wait_for_timeout(BETWEEN_PRESSES)
        spent.append(_cpu_time(session))
    wait_until_saved(page)
    timings = np.array(page.evaluate("timings"))
    assert len(timings) == presses
    session.detach()
    return np.column_stack([timings, np.diff(spent)])


def on_long_documents(data: Path, folder: Path) -> list[list[str]]:
    """The commands for one stretch of the lectures' sentences, which faces as many of the following ones."""
    rows = read_segments(data / "alignments/lectures/segments.csv")
    texts = [row.text for row in rows if row.modality == "speech"][: 2 * EDITOR_SIZE]
    with (folder / "long.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [["document", "text"], *(("ab"[i // EDITOR_SIZE], t) for i, t in enumerate(texts))]
        )
    campaign = ["campaign", "long", "timed", "--task", "documents", "--stretch-size", str(EDITOR_SIZE)]
    return [["import", "long", str(folder / "long.csv")], campaign]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--presses", type=int, default=200)
    parser.add_argument("--editor", action="store_true", help="time the editor of blocks")
    arguments = parser.parse_args()
    print(f"Two frames are {2 * FRAME:.1f} ms.\n")
    print("| Network delay | Median | 95th percentile | Drawn in the next frame | CPU, 95th percentile |")
    print("|---|---|---|---|---|")
    data, folder = arguments.data, tempfile.TemporaryDirectory()
    commands = on_long_documents(data, Path(folder.name)) if arguments.editor else on_news(data, "timed")
    with folder, logged_in(commands) as page:
        for delay in (0, 300):
            times, frames, cpu = measure(page, delay, arguments.presses, arguments.editor).T
            median, high = np.percentile(times, [50, 95])
            drawn, work = np.mean(frames == 1), np.percentile(cpu, 95)
            print(f"| {delay} ms | {median:.1f} ms | {high:.1f} ms | {drawn:.1%} | {work:.1f} ms |")


if __name__ == "__main__":
    main()
