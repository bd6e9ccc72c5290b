"""Remake the manual's pictures, by following each tutorial in Chromium on a server of its own.

    python scripts/pictures.py

It needs the test extra and Chromium. The labels that it gives are thrown away with the server.
"""

import io
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page, expect, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.servers import says  # noqa: E402
from tests.sites import Site  # noqa: E402

PICTURES, FIXTURES = ROOT / "docs" / "pictures", ROOT / "fixtures"
WIDTH, HEIGHT = 1280, 720
TIMEOUT = 120_000  # milliseconds
COLOURS = 128  # enough for text, and a third of the size
PASSWORD = "only for these pictures"
# A preset, its corpus, its files, and the screens to keep.
TUTORIALS = [
    ("passages", "whale", ["demo/news"], {"start", "hours"}),
    ("versions", "lighthouse", ["tutorials/lighthouse"], {"label"}),
    (
        "talk",
        "bees",
        [
            "demo/lecture/lecture.vtt",
            "demo/lecture/lecture.mp3",
            "demo/lecture/slides.pdf",
            "demo/talk/paper.md",
        ],
        {"label"},
    ),
    ("summary", "bridge", ["tutorials/bridge"], {"check", "label"}),
    ("pairs", "headlines", ["tutorials/pairs.csv"], {"check"}),
]


def save(page: Page, path: Path) -> None:
    """The window, less the empty space under the content."""
    page.mouse.move(0, 0)
    page.wait_for_load_state("networkidle")
    bottom = page.evaluate("document.querySelector('main').getBoundingClientRect().bottom")
    shot = page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": min(bottom, HEIGHT)})
    Image.open(io.BytesIO(shot)).convert("RGB").quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(
        path, optimize=True
    )
    print(f"{path.relative_to(ROOT)}: {path.stat().st_size // 1000} kB")


def join(browser: Browser, link: str, name: str) -> Page:
    page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, color_scheme="light")
    page.set_default_timeout(TIMEOUT)
    page.goto(link)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_navigation():
        page.get_by_role("button", name="Create the account").click()
    return page


def press(page: Page, button: str) -> None:
    expect(page.get_by_role("button", name=button)).to_be_visible()
    page.wait_for_load_state()
    page.get_by_role("button", name=button).click()


def follow(browser: Browser, admin: Page, preset: str, corpus: str, files: list[str], kept: set[str]) -> None:
    def keep(page: Page, screen: str) -> None:
        if screen in kept:
            save(page, PICTURES / f"{preset}-{screen}.png")

    admin.locator(".brand").click()
    admin.locator(f"[type=radio][value={preset}]").check()
    admin.get_by_role("textbox", name="Name").fill(corpus)
    keep(admin, "start")
    press(admin, "Create the corpus")
    admin.wait_for_url("**/import?*")
    paths = [FIXTURES / name for name in files]
    admin.set_input_files("#folder" if paths[0].is_dir() else "#files", paths)
    expect(admin.get_by_role("heading", name="Check before importing")).to_be_visible()
    keep(admin, "check")
    press(admin, "Import")
    if preset != "pairs":
        expect(admin.locator("#hours")).to_be_visible()
        keep(admin, "hours")
        press(admin, "Open the campaign")
    press(admin, "Make a link")
    annotator = join(browser, admin.get_by_label("Copy this now").input_value(), f"ann-{corpus}")
    annotator.get_by_role("link", name=f"Label {corpus}-1").click()
    expect(annotator.locator("#partners button, #work .text").first).to_be_visible()
    annotator.keyboard.press("h")  # reading the guidelines takes their reminder away
    expect(annotator.get_by_role("dialog")).to_be_visible()
    annotator.keyboard.press("Escape")
    expect(annotator.get_by_text("Read the guidelines before")).to_be_hidden()
    if preset == "talk":  # past the greeting, to a passage that has a slide
        annotator.keyboard.press("ArrowDown")
    keep(annotator, "label")
    if preset == "passages":
        save(annotator, ROOT / "docs" / "labelling.png")
    annotator.context.close()


def main() -> None:
    program = shutil.which(os.environ.get("CHROMIUM", "chromium")) or sys.exit("Install Chromium first.")
    PICTURES.mkdir(exist_ok=True)
    expect.set_options(timeout=TIMEOUT)
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site, sync_playwright() as playwright:
        server = site.start("serve", "--port", site.port, is_ready=says("one-time link"))
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        )
        admin = join(browser, re.findall(r"http\S+/join/\S+", server.output())[0], "ada")
        for tutorial in TUTORIALS:
            follow(browser, admin, *tutorial)


if __name__ == "__main__":
    main()
