from playwright.sync_api import expect

from annotation.models import Assignment
from tests.browser.steps import press, type_keys, wait_for_pair, wait_until_saved
from tests.cast import E, N, S, X


def test_own_labels_are_revised_in_the_history(visit, campaign, ann, accessibility_faults):
    ann.label(campaign, E, S, *[X] * 33)
    page = visit(ann, "/campaigns/pilot/history")
    expect(page.locator(".pair-row")).to_have_count(30)
    assert not accessibility_faults(page)
    type_keys(page, "2j3ucon reflection\n")
    wait_until_saved(page)
    newest = Assignment.objects.order_by("-pk").values_list("label", "comment", "revision")[:2]
    assert list(newest) == [(N, "", 2), (X, "on reflection", 4)]
    type_keys(page, "j" * 28)
    expect(page.locator(".pair-row")).to_have_count(35)
    page.select_option("#filter", label="Similar")
    expect(page.locator(".row-answer")).to_have_text(["Similar"])


def test_a_refused_change_reloads_the_list_and_keeps_the_current_row(visit, campaign, ann):
    pairs = ann.label(campaign, *[X] * 35)
    page = visit(ann, "/campaigns/pilot/history")
    expect(page.locator(".pair-row")).to_have_count(30)
    type_keys(page, "j" * 29)
    expect(page.locator(".pair-row")).to_have_count(35)
    ann.judge(campaign, pairs[2], E)
    page.context.set_offline(True)
    type_keys(page, "jjj3j")
    current = page.locator(".pair-row[aria-current]").text_content()
    page.context.set_offline(False)
    expect(page.locator("#refusals")).to_contain_text("The saved label is Exactly similar")
    expect(page.locator(".row-answer").first).to_have_text("Exactly similar")  # the latest comes first
    expect(page.locator(".pair-row[aria-current]")).to_have_text(current)


def test_keys_work_after_choosing_a_filter(visit, campaign, ann):
    ann.label(campaign, X, S, X)
    page = wait_for_pair(visit(ann, "/campaigns/pilot/history"))
    page.focus("#filter")
    press(page, "ArrowDown")
    expect(page.locator(".row-answer")).to_have_text(["Not similar"] * 2)
    press(page, "j 4")
    expect(page.locator(".row-answer")).to_have_text(["Not similar", "Exactly similar"])
    page.click("#filter")
    page.select_option("#filter", index=0)
    expect(page.locator("#filter")).not_to_be_focused()
