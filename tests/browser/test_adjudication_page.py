from playwright.sync_api import expect

from annotation.models import Adjudication, Pair
from tests.browser.steps import fits_window, press, type_keys, wait_for_pair, wait_until_saved
from tests.cast import E, N, S, X


def test_disputes_are_ruled_on_by_keyboard(visit, campaign, ann, bob, judge, accessibility_faults):
    first, _, third = ann.label(campaign, E, S, N)
    bob.label(campaign, S, X, X)
    bob.judge(campaign, first, S, comment="<b>one</b> says more")
    page = visit(judge, "/campaigns/pilot/adjudicate")
    expect(page.locator("#opinions li")).to_have_text(
        ["Exactly similar by ann", "Similar by bob<b>one</b> says more"]
    )
    assert fits_window(page)
    assert not accessibility_faults(page)
    type_keys(page, "1ucidentical\n4s2")
    expect(page.locator("#message")).to_contain_text("You passed over 1 pair")
    wait_until_saved(page)
    gold = Pair.objects.filter(decided_by="adjudication").order_by("pk")
    assert list(gold.values_list("pk", "label", "adjudication__comment")) == [
        (first["id"], E, "identical"),
        (third["id"], N, ""),
    ]
    press(page, "Enter")
    expect(page.locator("#counts")).to_have_text("Pair 1 of 1")


def test_a_ruling_on_changed_labels_is_shown_and_the_pair_comes_back(visit, campaign, ann, bob, judge):
    (pair,) = ann.label(campaign, E)
    bob.label(campaign, S)
    page = visit(judge, "/campaigns/pilot/adjudicate")
    expect(page.locator("#opinions")).to_contain_text("Similar by bob")
    bob.judge(campaign, pair, X)
    press(page, "3")
    expect(page.locator("#refusals")).to_contain_text("changed after it was shown")
    expect(page.locator("#opinions")).to_contain_text("Not similar by bob")
    press(page, "2")
    expect(page.locator("#saving")).to_have_text("1 refused")
    assert Adjudication.objects.get().label == N


def test_the_lists_are_counted_and_the_first_with_work_opens(visit, campaign, admin, ann, bob, judge):
    ann.label(campaign, E, S)
    admin.patch("campaigns/pilot/annotators/bob", is_set_aside=True)
    page = wait_for_pair(visit(judge, "/campaigns/pilot/adjudicate"))
    expect(page.locator(".lists [aria-current]")).to_have_text("Stuck 2")
    press(page, "4")
    expect(page.locator(".lists a")).to_have_text(
        ["Disputed 0", "Skipped 0", "Stuck 1", "Withdrawn 0", "Settled 1"]
    )
    wait_until_saved(page)
    for name, message in (("Skipped", "No skipped pairs"), ("Withdrawn", "No pairs are withdrawn")):
        page.get_by_role("link", name=name).click()
        expect(page.locator("#message")).to_contain_text(message)


def test_a_case_says_that_its_segment_is_gone(visit, campaign, admin, ann, judge):
    (pair,) = ann.label(campaign, E)
    admin.post("corpora/storm/segments/exclude", segments=[pair["left"]["segment_id"]])
    page = wait_for_pair(visit(judge, "/campaigns/pilot/adjudicate?list=withdrawn"))
    expect(page.locator("#withdrawn")).to_be_visible()
