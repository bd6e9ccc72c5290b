"""The badge says "All saved" only when leaving the page would lose nothing."""

from playwright.sync_api import expect

from annotation.models import Assignment
from tests.browser.steps import press, type_keys, wait_for_pair, wait_until_saved
from tests.cast import E, S, make_topics_campaign


def expect_unsaved(page):
    expect(page.locator("#saving")).to_have_text("Edit not saved")


def test_a_comment_that_is_being_typed_in_the_history_survives_a_reload(visit, campaign, ann):
    ann.label(campaign, E)
    page = wait_for_pair(visit(ann, "/campaigns/pilot/history"))
    type_keys(page, "cunsure")
    expect_unsaved(page)
    page.reload()
    expect(page.locator(".row-answer")).to_contain_text("unsure")
    wait_until_saved(page)
    assert list(Assignment.objects.values_list("comment", "revision")) == [("unsure", 2)]


def test_a_comment_that_waits_for_its_label_warns_before_leaving(visit, campaign, ann):
    page = wait_for_pair(visit(ann, "/campaigns/pilot/label"))
    type_keys(page, "cunsure\np")
    expect(page.locator("#status")).to_contain_text("has your comment")
    expect_unsaved(page)
    with page.expect_event("dialog") as warning:
        page.close(run_before_unload=True)
    warning.value.dismiss()
    press(page, "3")
    wait_until_saved(page)
    assert Assignment.objects.get(label=S).comment == "unsure"


def test_a_comment_on_a_dispute_that_was_passed_over_is_unsaved(visit, campaign, ann, bob, judge):
    ann.label(campaign, E, E)
    bob.label(campaign, S, S)
    page = wait_for_pair(visit(judge, "/campaigns/pilot/adjudicate"))
    type_keys(page, "cask bob\nj3")
    expect_unsaved(page)
    press(page, "k k 3")
    wait_until_saved(page)


def test_ticks_are_unsaved_until_enter(visit, corpus, ann):
    ann.label(make_topics_campaign(corpus), ["storm"])
    page = wait_for_pair(visit(ann, "/campaigns/themes/history"))
    expect(page.locator("#options [aria-selected=true]")).to_have_count(1)
    press(page, "2")
    expect_unsaved(page)
    press(page, "2")
    wait_until_saved(page)
    press(page, "3 Enter")
    expect(page.locator(".row-answer")).to_have_text("money, storm")
    wait_until_saved(page)
