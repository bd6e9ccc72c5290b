"""A campaign's own question, labels, sides, tags and spans, from its form to adjudication."""

import pytest
from playwright.sync_api import expect

from annotation.models import Campaign, Scheme
from annotation.services.campaigns import campaigns
from tests.browser.steps import fits_window, press, wait_for_pair, wait_until_saved
from tests.cast import make_corpus

SOURCE = "👩‍👩‍👧 fled the 🌊 flood at dawn, and the harbour was shut."
WORDS_BOX = """([selector, words]) => {
  const text = document.querySelector(selector), range = new Range();
  const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
  const start = text.textContent.indexOf(words), end = start + words.length;
  for (let at = 0, node; (node = walker.nextNode()); at += node.length) {
    if (at <= start && start < at + node.length) range.setStart(node, start - at);
    if (at < end && end <= at + node.length) range.setEnd(node, end - at);
  }
  return range.getBoundingClientRect().toJSON();
}"""


@pytest.fixture
def corpus(db):
    return make_corpus(
        documents={
            ("claim", "summary"): ["A 🌊 flood came at dawn.", "Nobody fled."],
            ("source", "written"): [SOURCE],
        }
    )


@pytest.fixture
def claims(corpus, run):
    return campaigns.create(
        corpus=corpus,
        name="claims",
        run=run,
        scheme=Scheme.of_labels(["supports", "contradicts", "neither"], ["supports", "contradicts"]),
        question="Does the source support the claim?",
        descriptions={"supports": "The source states it."},
        side_names={"left": "Source", "right": "Claim"},
        left="written",
        tags=["hard", "loose"],
        spans=True,
        highlight=True,
    )


def drag_over(page, selector, words):
    box = page.evaluate(WORDS_BOX, [selector, words])
    middle = box["top"] + box["height"] / 2
    page.mouse.move(box["left"] + 1, middle)
    page.mouse.down()
    page.mouse.move(box["right"] - 1, middle, steps=2)
    page.mouse.up()


def in_words(row):
    return row["label"], row["tags"], row["spans"] and [(one["side"], one["text"]) for one in row["spans"]]


def own(page, person):
    wait_until_saved(page)
    return [in_words(row) for row in person.get("campaigns/claims/history").json()["results"]]


def test_the_form_opens_such_a_campaign(visit, accessibility_faults, run, admin):
    page = visit(admin, "/corpora/storm/new-campaign")
    page.get_by_label("Name", exact=True).fill("claims")
    page.select_option("[name=scheme]", label="Our own labels, with no order")
    page.fill("[name=question]", "Does it follow?")
    page.fill("[name=labels]", "yes, no")
    page.get_by_label("What “yes” means").fill("It follows.")
    page.get_by_label("Counts as aligned", exact=True).first.check()
    for title in ("Fixed sides", "Tags and evidence"):
        page.get_by_text(title, exact=True).click()
    page.select_option("[name=left]", "written")
    page.get_by_label("The left text is called").fill("Source")
    page.fill("[name=tags]", "hard")
    page.check("[name=spans]")
    assert not accessibility_faults(page)
    page.get_by_role("button", name="Open the campaign").click()
    page.wait_for_url("**/campaigns/claims")
    made = Campaign.objects.get()
    assert (made.scheme.question, made.scheme.left_name, made.aligned_labels) == (
        "Does it follow?",
        "Source",
        ["yes"],
    )
    assert made.scheme.labels[0].description == "It follows."
    assert made.task_options == {"sides": "modality", "left": "written", "tags": ["hard"], "spans": True}


@pytest.mark.also_firefox
def test_marks_go_through_undo_the_outbox_and_the_history(visit, accessibility_faults, claims, admin, ann):
    page = wait_for_pair(visit(ann, "/campaigns/claims/label"))
    expect(page.locator("#question")).to_have_text("Does the source support the claim?")
    expect(page.locator(".side-name")).to_have_text(["Source", "Claim"])
    page.context.set_offline(True)
    drag_over(page, "#left .text", " 🌊 flood ")
    drag_over(page, "#left .text", "harbour")
    drag_over(page, "#right .text", "came")
    page.locator("#left .evidence").last.click()
    press(page, "q")
    expect(page.locator("#saving")).to_have_text("Edit not saved")
    assert fits_window(page) and not accessibility_faults(page)
    press(page, "2")
    expect(page.locator(".evidence")).to_have_count(0)
    press(page, "u")
    expect(page.locator("#right .evidence")).to_have_text("came")
    press(page, "1")
    admin.patch("campaigns/claims", question="Is the claim supported?")
    page.context.set_offline(False)
    first = ("supports", ["hard"], [("left", "🌊 flood"), ("right", "came")])
    assert own(page, ann) == [first]
    expect(page.locator("#question")).to_have_text("Is the claim supported?")

    page.goto("/campaigns/claims/history")
    expect(page.locator(".row-answer")).to_contain_text("hard")
    drag_over(page, ".pair-row .text", "shut")
    assert own(page, ann)[0][2] == [("left", "🌊 flood"), ("left", "shut"), ("right", "came")]
    press(page, "w u u")
    assert own(page, ann) == [first]


def test_an_adjudicator_sees_takes_and_changes_marks(visit, accessibility_faults, claims, ann, bob, judge):
    for person, label, start, tag in ((ann, "supports", 17, "hard"), (bob, "neither", 26, "loose")):
        for pair in person.claim(claims, 2):
            person.judge(
                claims, pair, label, tags=[tag], spans=[{"side": "left", "start": start, "end": start + 4}]
            )
    page = wait_for_pair(visit(judge, "/campaigns/claims/adjudicate"))
    expect(page.locator("#opinions li")).to_contain_text(["hard, “floo”", "loose, “dawn”"])
    page.get_by_role("button", name="Take tags and evidence").last.click()
    drag_over(page, "#right .text", "came")
    assert fits_window(page) and not accessibility_faults(page)
    press(page, "1 3")
    wait_until_saved(page)
    cases = judge.get("campaigns/claims/adjudications", list="settled").json()["results"]
    assert [in_words(case["ruling"]) for case in cases] == [
        ("supports", ["loose"], [("left", "dawn"), ("right", "came")]),
        ("neither", None, None),
    ]
