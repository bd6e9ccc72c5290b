"""A press changes only what the person has had the chance to see."""

import pytest
from playwright.sync_api import expect

from annotation.models import Adjudication, Judgment
from annotation.services.training import known_answers
from tests.browser.steps import press, wait_for_guard, wait_for_pair, wait_until_saved
from tests.cast import E, N, S, X, make_sources_campaign, make_topics_campaign


@pytest.fixture
def visit_frozen(visit):
    """Open a page and stop its clock, so that presses come at one instant however busy the machine is."""

    def open_page(person, path, keys=""):
        page = visit(person, "/")
        page.clock.install()
        page.goto(path)
        press(wait_for_pair(page), keys)
        wait_for_pair(page).wait_for_load_state("networkidle")
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 10)
        return page

    return open_page


def stored(page):
    page.clock.resume()
    wait_until_saved(page)
    return list(Judgment.objects.order_by("pk").values_list("label", flat=True))


def expect_ignored(page):
    expect(page.locator("#status .alert")).to_contain_text("Too quick")


def test_a_press_counts_once_a_new_pair_has_stood_for_a_quarter_of_a_second(visit_frozen, campaign, ann):
    page = visit_frozen(ann, "/campaigns/pilot/label")
    page.get_by_role("button", name="Exactly similar").dblclick()
    expect_ignored(page)
    page.clock.run_for(240)
    page.keyboard.type("1s")
    page.clock.run_for(10)
    page.keyboard.type("3")
    expect(page.locator("#status")).to_have_text("Last pair: Similar")
    page.keyboard.type("u2")  # a pair that comes back has been read
    assert stored(page) == [E, S, "", N]


def test_a_list_ignores_a_doubled_digit_or_enter_but_not_quick_marking(visit_frozen, campaign, ann):
    page = visit_frozen(ann, "/campaigns/pilot/label", "l")
    expect(page.locator(".pair-row")).to_have_count(7)
    page.keyboard.type("44")
    expect_ignored(page)
    page.keyboard.type("3j3\n\n")
    expect_ignored(page)
    assert stored(page) == [E, S, S, X, X, X, X]


@pytest.mark.parametrize(
    ("make_campaign", "key"),
    [(make_sources_campaign, "0"), (lambda corpus: make_topics_campaign(corpus, several=False), "1")],
    ids=["sources", "topics"],
)
def test_a_doubled_key_answers_one_segment(visit_frozen, corpus, ann, make_campaign, key):
    page = visit_frozen(ann, f"/campaigns/{make_campaign(corpus).name}/label")
    page.keyboard.type(key * 2)
    expect_ignored(page)
    assert len(stored(page)) == 1


def test_a_doubled_key_rules_on_one_dispute(visit_frozen, campaign, ann, bob, judge):
    ann.label(campaign, E, E)
    bob.label(campaign, S, S)
    page = visit_frozen(judge, "/campaigns/pilot/adjudicate")
    page.keyboard.type("33")
    expect_ignored(page)
    stored(page)
    assert Adjudication.objects.count() == 1


def test_a_doubled_press_does_not_dismiss_training_feedback(visit_frozen, campaign, ann):
    known = {"segment_a": "herald:1", "segment_b": "post:1", "label": E}
    known_answers.add(campaign=campaign, purpose="training", actor=None, **known)
    known_answers.set_rules(campaign=campaign, actor=None, pass_mark=1.0)
    page = visit_frozen(ann, "/campaigns/pilot/label")
    page.keyboard.press("4")
    page.clock.run_for(1)
    expect(page.locator("#feedback")).to_contain_text("Right")
    page.keyboard.press("Enter")
    expect_ignored(page)
    expect(page.locator("#feedback")).to_be_visible()


def scroll_to_end(page, pane):
    page.locator(pane).evaluate("pane => { pane.scrollTop = pane.scrollHeight; }")


def test_a_row_that_is_scrolled_away_keeps_its_label(visit, campaign, ann):
    ann.label(campaign, *[X] * 20)
    page = wait_for_pair(visit(ann, "/campaigns/pilot/history"))
    scroll_to_end(page, ".pane.rows")
    press(page, "3")
    expect(page.locator("#status")).to_contain_text("out of view")
    press(page, "ArrowDown 4")
    wait_until_saved(page)
    expect(page.locator(".pair-row", has_text="Exactly similar")).to_be_in_viewport()
    expect(page.locator(".row-answer").first).to_have_text("Not similar")
    assert Judgment.objects.count() == 21


def test_a_partner_that_is_scrolled_away_is_not_marked(visit, campaign, ann):
    page = wait_for_pair(visit(ann, "/campaigns/pilot/label", viewport={"width": 1366, "height": 560}))
    press(page, "l")
    expect(page.locator(".pair-row")).to_have_count(7)
    wait_for_guard(page)
    scroll_to_end(page, "#right")
    press(page, "3")
    expect(page.locator("#status")).to_contain_text("out of view")
    expect(page.locator(".row-answer").first).to_have_text("Unmarked")


def test_a_choice_that_is_scrolled_away_is_shown_before_it_is_linked(visit, campaign, ann):
    campaign.corpus.segments.filter(key="herald:4").update(text="Schools stay closed. " * 80)
    page = visit(ann, "/campaigns/pilot/compare", viewport={"width": 1000, "height": 544})
    expect(page.locator("#left [role=listbox]")).to_be_focused()
    scroll_to_end(page, "#left .passages")
    press(page, "3")
    expect(page.locator("#status")).to_contain_text("out of view")
    press(page, "4")
    wait_until_saved(page)
    assert Judgment.objects.get().label == E
