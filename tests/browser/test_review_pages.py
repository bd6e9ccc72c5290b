from playwright.sync_api import expect

from annotation.models import Adjudication, Assignment, Pair
from tests.cast import E, N, S, X


def saved(page):
    expect(page.locator("#saving")).to_have_text("All saved")


def test_disputes_are_settled_by_keyboard(visit, campaign, ann, bob, judge, serious_faults):
    first, _, third = ann.label(campaign, E, S, N)
    bob.label(campaign, S, X, X)
    bob.judge(campaign, first, S, comment="<b>one</b> says more")
    page = visit(judge, "/campaigns/pilot/adjudicate")
    expect(page.locator("#opinions li")).to_have_text(
        ["Exactly similar by ann", "Similar by bob<b>one</b> says more"]
    )
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    assert not serious_faults(page)
    page.keyboard.type("1ucidentical\n4s2")
    expect(page.locator("#message")).to_contain_text("You passed over one pair")
    saved(page)
    gold = Pair.objects.filter(decided_by="adjudication").order_by("pk")
    assert list(gold.values_list("pk", "label", "adjudication__comment")) == [
        (first["id"], E, "identical"),
        (third["id"], N, ""),
    ]
    page.keyboard.press("Enter")
    expect(page.locator("#counts")).to_have_text("Pair 1 of 1")


def test_a_ruling_on_changed_labels_is_shown_and_the_pair_comes_back(visit, campaign, ann, bob, judge):
    (pair,) = ann.label(campaign, E)
    bob.label(campaign, S)
    page = visit(judge, "/campaigns/pilot/adjudicate")
    expect(page.locator("#opinions")).to_contain_text("Similar by bob")
    bob.judge(campaign, pair, X)
    page.keyboard.press("3")
    expect(page.locator("#refusals")).to_contain_text("changed after it was shown")
    expect(page.locator("#opinions")).to_contain_text("Not similar by bob")
    page.keyboard.press("2")
    expect(page.locator("#saving")).to_have_text("1 refused")
    assert Adjudication.objects.get().label == N


def test_own_labels_are_revised_in_the_history(visit, campaign, ann, serious_faults):
    ann.label(campaign, E, S, *[X] * 33)
    page = visit(ann, "/campaigns/pilot/history")
    expect(page.locator(".pair-row")).to_have_count(30)
    assert not serious_faults(page)
    page.keyboard.type("2j3ucon reflection\n")
    saved(page)
    newest = Assignment.objects.order_by("-pk").values_list("label", "comment", "revision")[:2]
    assert list(newest) == [(N, "", 2), (X, "on reflection", 4)]
    page.keyboard.type("j" * 28)
    expect(page.locator(".pair-row")).to_have_count(35)
    page.select_option("#filter", label="Similar")
    expect(page.locator(".verdict")).to_have_text(["Similar"])
