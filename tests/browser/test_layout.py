"""Nothing that matters is cut off or out of order, on a narrow screen or in Arabic."""

import pytest
from playwright.sync_api import expect

from annotation.models import Campaign, Guidelines
from annotation.services.campaigns import campaigns
from tests.browser.steps import press, wait_for_pair
from tests.cast import E, N, Person, S, X, make_corpus, make_run

ARABIC = "NASA أطلقت الصاروخ صباح اليوم"


def is_cut_off(locator):
    return locator.evaluate_all("parts => parts.map((part) => part.scrollWidth > part.clientWidth)")


@pytest.mark.parametrize("count", [2, 5])
def test_every_label_of_a_dispute_is_in_view_beside_long_comments(visit, corpus, run, judge, count):
    campaign = campaigns.create(corpus=corpus, name="pilot", run=run, overlap=count)
    for number in range(count):
        person = Person(f"annotator{number}", corpus, "annotator")
        person.judge(campaign, person.claim(campaign)[0], S if number else E, comment="It says more. " * 90)
    page = visit(judge, "/campaigns/pilot/adjudicate", viewport={"width": 768, "height": 1024})
    expect(page.locator("#opinions strong")).to_have_count(count)
    for part in page.locator("#opinions strong, #sides .text, #scale").all():
        expect(part).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("width", [360, 768])
def test_the_breadcrumb_is_whole_on_a_narrow_screen(visit, campaign, admin, ann, width):
    Campaign.objects.update(name="second-pilot-with-speech")
    ann.user.is_model = True  # this adds a long note to the same row
    ann.user.save()
    page = visit(admin, "/campaigns/second-pilot-with-speech", viewport={"width": width, "height": 800})
    assert is_cut_off(page.locator(".crumbs a")) == [False] * 3


def test_matrices_show_their_last_column_on_a_laptop(visit, corpus, campaign, admin, ann, bob):
    ann.label(campaign, E, S, N, X)
    bob.label(campaign, E, N, S, X)
    page = visit(admin, "/", viewport={"width": 1280, "height": 800})
    for path in ("agreement", "annotators/ann"):
        page.goto(f"/campaigns/pilot/{path}")
        assert set(is_cut_off(page.locator(".scroll:has(table)"))) == {False}, path


def test_arabic_that_opens_with_a_latin_word_runs_right_to_left_in_help(visit, campaign, ann):
    example = {"left": ARABIC, "right": "It rained.", "label": S, "reason": ARABIC}
    Guidelines.objects.create(
        campaign=campaign, version=2, text=f"Be strict.\n\n{ARABIC}", examples=[example]
    )
    Campaign.objects.update(guidelines_version=2)
    page = wait_for_pair(visit(ann, "/campaigns/pilot/label"))
    directions = "parts => parts.map((part) => getComputedStyle(part).direction)"
    texts = page.locator(".prose p, .text:not(#sides *), :is(.example, article) p bdi:not(strong *)")
    assert texts.evaluate_all(directions) == ["ltr", "rtl", "rtl", "ltr", "rtl"]
    page.goto("/campaigns/pilot/guidelines")
    assert texts.evaluate_all(directions) == ["ltr", "rtl", "rtl", "ltr", "rtl"]


def test_arabic_ids_keep_their_places_in_the_confirmation_of_a_link(visit, db):
    corpus = make_corpus(documents={("خبر", ""): ["مطر غزير", "ريح"], ("نشرة", ""): ["مطر اليوم"]})
    campaigns.create(corpus=corpus, name="pilot", run=make_run(corpus, threshold=0))
    page = visit(Person("ann", corpus, "annotator"), "/campaigns/pilot/compare")
    expect(page.locator("#left [role=listbox]")).to_be_focused()
    press(page, "Shift+ArrowDown 3")
    isolated = "\N{RIGHT-TO-LEFT ISOLATE}{}\N{POP DIRECTIONAL ISOLATE}".format
    expected = f"Similar for {isolated('خبر:1')} to {isolated('خبر:2')} and {isolated('نشرة:1')}."
    assert page.locator("#status").text_content() == expected
