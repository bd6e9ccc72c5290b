"""Words on screen per judgment in the list view, against the pair view of the same pairs.

python -m benchmarks.list_view DATA
"""

import argparse
from pathlib import Path

from playwright.sync_api import Page

from alignment_engine.text import words
from benchmarks.label_page import logged_in, on_news, wait_until_saved

# Enter scrolls a long list before it confirms it, so it is pressed until the list has gone.
READ_AND_CONFIRM = """async () => {
  const texts = [...document.querySelectorAll("#sides .text")];
  while (texts[1].isConnected && !document.querySelector("#work").hidden) {
    if (document.querySelector("[data-guarded]")) await new Promise((done) => setTimeout(done, 10));
    else document.querySelector("[data-action=confirm]").click();
  }
  return texts.map((text) => text.textContent);
}"""


def measure(page: Page, marks: list[int]) -> None:
    """Work through lists, and print the running figures as each mark is passed."""
    page.goto("/campaigns/listed/label")
    page.wait_for_selector("#right .text")
    page.keyboard.press("l")
    judged = in_lists = in_pairs = lists = 0
    while marks:
        page.wait_for_selector(".pair-row")
        anchor, *partners = (len(words(text)) for text in page.evaluate(READ_AND_CONFIRM))
        wait_until_saved(page)
        lists, judged = lists + 1, judged + len(partners)
        in_lists += anchor + sum(partners)
        in_pairs += anchor * len(partners) + sum(partners)
        if judged >= marks[0]:
            marks.pop(0)
            per_judgment = f"{in_pairs / judged:.1f} | {in_lists / judged:.1f}"
            print(
                f"| {judged} | {judged / lists:.1f} | {per_judgment} | {in_lists / in_pairs:.2f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--judgments", type=int, default=1000)
    arguments = parser.parse_args()
    marks = [mark for mark in (200, 500, 1000) if mark < arguments.judgments] + [arguments.judgments]
    print("| First judgments | Partners per list | Words, pair view | Words, list view | Ratio |")
    print("|---|---|---|---|---|")
    with logged_in(on_news(arguments.data, "listed")) as page:
        measure(page, marks)


if __name__ == "__main__":
    main()
