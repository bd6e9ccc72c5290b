from playwright.sync_api import expect

from annotation.models import Assignment
from tests.browser.steps import wait_until_saved
from tests.cast import E, N, S, X


def test_own_labels_are_revised_in_the_history(visit, campaign, ann, accessibility_faults):
    ann.label(campaign, E, S, *[X] * 33)
    page = visit(ann, "/campaigns/pilot/history")
    expect(page.locator(".pair-row")).to_have_count(30)
    assert not accessibility_faults(page)
    page.keyboard.type("2j3ucon reflection\n")
    wait_until_saved(page)
    newest = Assignment.objects.order_by("-pk").values_list("label", "comment", "revision")[:2]
    assert list(newest) == [(N, "", 2), (X, "on reflection", 4)]
    page.keyboard.type("j" * 28)
    expect(page.locator(".pair-row")).to_have_count(35)
    page.select_option("#filter", label="Similar")
    expect(page.locator(".row-answer")).to_have_text(["Similar"])


def test_a_refused_change_reloads_the_list_and_keeps_the_current_row(visit, campaign, ann):
    pairs = ann.label(campaign, *[X] * 35)
    page = visit(ann, "/campaigns/pilot/history")
    expect(page.locator(".pair-row")).to_have_count(30)
    page.keyboard.type("j" * 29)
    expect(page.locator(".pair-row")).to_have_count(35)
    ann.judge(campaign, pairs[2], E)
    page.context.set_offline(True)
    page.keyboard.type("jjj3j")
    current = page.locator(".pair-row[aria-current]").text_content()
    page.context.set_offline(False)
    expect(page.locator("#refusals")).to_contain_text("The saved label is Exactly similar")
    expect(page.locator(".row-answer").nth(32)).to_have_text("Exactly similar")
    expect(page.locator(".pair-row[aria-current]")).to_have_text(current)
