"""Actions per passage, when a perfect annotator aligns all of the lectures through the real page.

python -m benchmarks.editor DATA

The annotator sees only what is on the screen. An action is a key or a click, and scrolling to a slide that is
out of view costs one more.
"""

import argparse
import csv
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from benchmarks.label_page import logged_in, wait_until_saved

# Waits until the page is at rest, and then as long as a person needs to notice a new suggestion.
LOOK = """async () => {
  const pause = (time) => new Promise((done) => setTimeout(done, time));
  const message = document.querySelector("#message");
  const isBusy = () => document.querySelector("#saving").textContent !== "All saved"
    || document.querySelector("[data-suggesting], [data-guarded]")
    || document.querySelector("#work").hidden && !message.textContent.includes("Nothing");
  do {
    while (isBusy()) await pause(20);
    await pause(260);
  } while (isBusy());
  if (document.querySelector("#work").hidden) return null;
  const bottom = (element) => element.getBoundingClientRect().bottom;
  const inView = (row) => bottom(row) <= bottom(row.parentNode) + 1;
  const idOf = (row) => row.title.split(" · ")[0];
  const rows = [];
  let row = document.querySelector("#left .cursor");
  for (; row?.querySelector(".accept") && (!rows.length || inView(row)); row = row.nextElementSibling)
    rows.push({ element: row.id, id: idOf(row), suggested: row.querySelector(".accept").textContent });
  const right = [...document.querySelectorAll("#right [role=option]")];
  const top = document.querySelector("#right .passages").getBoundingClientRect().top;
  return {
    rows,
    right: right.map(idOf),
    visible: right.filter((row) => inView(row) && bottom(row) > top).map(idOf),
    shortlist: [...document.querySelectorAll("#partners bdi")].map((one) => one.textContent.split(" · ")[0]),
  };
}"""


def act(page: Page, screen: dict[str, Any], gold: dict[str, str]) -> list[str]:
    """Take the cheapest right step, and name its actions."""

    def wanted(row: dict[str, str]) -> str:
        return f"→ {screen['right'].index(gold[row['id']]) + 1}"

    if not (rows := screen["rows"]):
        page.keyboard.press("Enter")
        return ["finish a stretch"]
    wrong = [row["suggested"] != f"{wanted(row)}?" for row in rows]
    if run := [*wrong, True].index(True):
        page.click(f"#{rows[run - 1]['element']} .accept")
        return ["accept a run"]
    if wanted(rows[0]) in screen["shortlist"]:
        page.keyboard.press(str(screen["shortlist"].index(wanted(rows[0])) + 1))
        return ["pick from the shortlist"]
    slide = gold[rows[0]["id"]]
    page.click(f"#right-{screen['right'].index(slide)}")
    page.keyboard.press("Enter")
    return ["choose on the right"] * (2 + (slide not in screen["visible"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "alignments/lectures"
    with (folder / "gold.csv").open(encoding="utf-8") as file:
        gold = {row["segment_a"]: row["segment_b"] for row in csv.DictReader(file)}
    campaign = ["campaign", "lectures", "whole", "--task", "documents", "--left", "speech", "--overlap", "1"]
    actions: Counter[str] = Counter()
    with logged_in([["import", "lectures", str(folder / "segments.csv")], campaign]) as page:
        page.goto("/campaigns/whole/label")
        page.keyboard.press("h")
        page.keyboard.press("Escape")
        while screen := page.evaluate(LOOK):
            actions.update(act(page, screen, gold))
        wait_until_saved(page)
        found = stored_gold()
    for name, count in actions.most_common():
        print(f"{count:6,}  {name}")
    print(f"{actions.total():6,}  actions for {len(gold):,} passages: {actions.total() / len(gold):.3f} each")
    assert found == {left: {right} for left, right in gold.items()}, "the gold is not what was meant"


def stored_gold() -> dict[str, set[str]]:
    from annotation.models import Campaign  # these need Django set up
    from annotation.services.blocks import gold_blocks

    campaign, found = Campaign.objects.get(), defaultdict(set)
    for one in gold_blocks.among(campaign, campaign.work_pairs):
        for left, right in one.block.links:
            found[left].add(right)
    return found


if __name__ == "__main__":
    main()
