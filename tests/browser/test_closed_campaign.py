"""A closed campaign is read-only, apart from what was already on its way."""

from datetime import timedelta

from django.db.models import F
from playwright.sync_api import expect

from annotation.models import Assignment, Campaign
from tests.browser.steps import press, wait_for_pair, wait_until_saved
from tests.cast import E, S, X, make_topics_campaign


def close(admin, name="pilot"):
    assert admin.patch(f"campaigns/{name}", is_open=False).status_code == 200


def labels():
    return list(Assignment.objects.exclude(label="").order_by("pk").values_list("label", flat=True))


def test_a_change_that_waited_since_before_the_closing_is_stored(visit, campaign, admin, ann):
    ann.label(campaign, E)
    page = visit(ann, "/")
    page.clock.install()
    page.goto("/campaigns/pilot/history")
    wait_for_pair(page).context.set_offline(True)
    press(page, "3")
    close(admin)
    page.clock.fast_forward("01:00")  # the time that a request spends on its way is not counted
    page.context.set_offline(False)
    wait_until_saved(page)
    assert labels() == [S]


def test_a_later_change_is_refused_visibly_and_the_history_turns_read_only(visit, campaign, admin, ann):
    ann.label(campaign, E)
    page = wait_for_pair(visit(ann, "/campaigns/pilot/history"))
    close(admin)
    press(page, "3")
    expect(page.locator("#refusals")).to_contain_text("is closed")
    expect(page.locator(".row-answer")).to_have_text("Exactly similar")
    expect(page.locator("#scale button").first).to_be_disabled()
    assert labels() == [E]


def test_the_history_of_closed_topics_takes_no_tick_or_comment(visit, corpus, admin, ann):
    ann.label(make_topics_campaign(corpus, several=False), ["storm"])
    close(admin, "themes")
    page = wait_for_pair(visit(ann, "/campaigns/themes/history"))
    expect(page.locator("#closed")).to_be_visible()
    press(page, "2 ArrowDown Space")
    expect(page.locator("#comment")).to_be_disabled()
    expect(page.locator(".row-answer")).to_have_text("storm")
    expect(page.locator("#saving")).to_have_text("All saved")


def test_pairs_in_hand_can_be_finished_but_nothing_undone(visit, campaign, admin, ann):
    page = wait_for_pair(visit(ann, "/campaigns/pilot/label"))
    press(page, "4")
    wait_until_saved(page)
    close(admin)
    press(page, "1")
    expect(page.locator("[data-action=undo]")).to_be_disabled()
    wait_until_saved(page)
    assert labels() == [E, X]


def test_the_document_view_turns_read_only(visit, campaign, admin, ann):
    page = visit(ann, "/campaigns/pilot/compare")
    expect(page.locator("#left [role=listbox]")).to_be_focused()
    close(admin)
    Campaign.objects.update(closed=F("closed") - timedelta(hours=1))
    press(page, "3")
    expect(page.locator("#refusals")).to_contain_text("is closed")
    expect(page.locator("#scale button").first).to_be_disabled()
    expect(page.locator("#link-count")).to_contain_text("0 links")
