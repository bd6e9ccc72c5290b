"""From a fresh server to exported gold, without a mouse."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import fits_window, press
from tests.cast import PASSWORD, STORM
from tests.servers import says
from tests.sites import Site

FOCUSED_NAME = """() => {
    const at = document.activeElement;
    if (at === document.body) return "";
    return (at.ariaLabel || at.labels?.[0]?.textContent || at.textContent).trim();
}"""


def tab_to(page, name):
    """Press Tab until the control whose name starts so has the focus."""
    expect(page.get_by_text(name).or_(page.get_by_label(name)).first).to_be_attached()
    page.wait_for_load_state()
    for _ in range(80):
        if page.evaluate(FOCUSED_NAME).startswith(name):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {name!r} on {page.url}")


def activate(page, name):
    tab_to(page, name)
    with page.expect_navigation():
        page.keyboard.press("Enter")


@pytest.fixture
def sign_up(browser):
    pages = []

    def join(link, name):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        pages.append(page)
        page.on("filechooser", lambda chooser: None)  # listening starts a moment after it is asked for
        page.goto(link)
        tab_to(page, "Name")
        page.keyboard.type(name)
        tab_to(page, "Password")
        page.keyboard.type(PASSWORD)
        activate(page, "Create the account")
        return page

    yield join
    for page in pages:
        page.context.close()


def invite(admin, role):
    tab_to(admin, "Role")
    admin.keyboard.type(role)
    tab_to(admin, "Make a link")
    with admin.expect_response("**/invitations"):
        admin.keyboard.press("Enter")
    expect(admin.get_by_label("Copy this now")).to_be_focused()
    link = admin.get_by_label("Copy this now").input_value()
    admin.reload()
    return link


def test_the_whole_job_by_keyboard(sign_up, accessibility_faults, tmp_path):
    with (tmp_path / "storm.csv").open("w", newline="") as file:
        rows = [(document, text) for (document, _), texts in STORM.items() for text in texts[:2]]
        csv.writer(file).writerows([("document", "text"), *rows])

    with Site(tmp_path) as site:
        server = site.start("serve", "--port", site.port, is_ready=says("one-time link"))
        admin = sign_up(re.search(r"http\S+/join/\S+", server.output())[0], "ada")
        tab_to(admin, "Name")
        admin.keyboard.type("storm")
        activate(admin, "Create the corpus")
        tab_to(admin, "Choose files")
        with admin.expect_file_chooser() as chooser:
            admin.keyboard.press("Space")
        chooser.value.set_files(tmp_path / "storm.csv")
        activate(admin, "Import 1 file")
        expect(admin.locator("#hours")).to_be_visible()

        activate(admin, "Scoring")
        activate(admin, "Count the pairs")
        expect(admin.locator("#total")).to_contain_text(
            "All",
        )
        tab_to(admin, "Threshold")
        admin.keyboard.press("Home")
        expect(admin.locator("#total th")).to_have_text(["All", "12", "4 min"])
        assert not accessibility_faults(admin)
        activate(admin, "Keep these candidates")
        activate(admin, "Open a campaign on this run")
        tab_to(admin, "Name")
        admin.keyboard.type("pilot")
        assert not accessibility_faults(admin)
        activate(admin, "Open the campaign")
        activate(admin, "Invite people")
        assert not accessibility_faults(admin)

        for name, keys in (("ann", "432111111111"), ("bob", "431111111111")):
            annotator = sign_up(invite(admin, "annotator"), name)
            activate(annotator, "Label pilot")
            for done, key in enumerate(keys):
                expect(annotator.locator("#counts")).to_contain_text(f"{done} labelled by you")
                expect(annotator.locator("#work")).to_be_visible()
                assert fits_window(annotator)
                press(annotator, key)
            expect(annotator.locator("#saving")).to_have_text("All saved")

        adjudicator = sign_up(invite(admin, "adjudicator"), "jude")
        activate(adjudicator, "Adjudicate pilot")
        expect(adjudicator.locator("#opinions li")).to_have_count(2)
        assert fits_window(adjudicator)
        with adjudicator.expect_response(lambda response: response.status == 201):
            press(adjudicator, "3")

        researcher = sign_up(invite(admin, "researcher"), "rea")
        activate(researcher, "pilot")
        assert not accessibility_faults(researcher)
        activate(researcher, "Quality")
        # They agree on 11 of 12 pairs, and chance would give (1 + 1 + 9 * 10) / 144.
        expect(researcher.locator("main")).to_contain_text(f"{(132 - 92) / (144 - 92):.2f}")
        activate(researcher, "Gold")
        tab_to(researcher, "Download the table")
        with researcher.expect_download() as download:
            researcher.keyboard.press("Enter")
        gold = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
        assert [(row["label"], row["decided_by"]) for row in gold[:4]] == [
            ("exactly_similar", "agreement"),
            ("similar", "agreement"),
            ("similar", "adjudication"),
            ("not_similar", "agreement"),
        ]
        assert len(gold) == 12
