from playwright.sync_api import expect

from tests.browser.steps import press, wait_for_pair
from tests.cast import E, S, X, run_jobs


def test_an_admin_publishes_guidelines_with_an_example(visit, accessibility_faults, campaign, admin):
    page = visit(admin, "/campaigns/pilot/guidelines")
    page.locator("[name=text]").fill("Be **strict**.")
    page.get_by_role("button", name="Add a worked example").click()
    page.get_by_label("First text").fill("It rained.")
    page.get_by_label("Second text").fill("Rain fell.")
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Publish version 2").click()
    expect(page.locator("article")).to_contain_text("Rain fell.")
    expect(page.locator("[name=text]")).to_have_value("Be **strict**.")
    assert campaign.guidelines.get(version=2).examples[0]["label"] == E


def test_an_admin_sets_up_training_sets_labels_aside_and_adds_an_audit(
    visit, accessibility_faults, campaign, admin, ann, bob
):
    for person in (ann, bob):
        person.label(campaign, S, X)
    page = visit(admin, "/campaigns/pilot/known-pairs")
    page.get_by_role("button", name="Pick").click()
    expect(page.get_by_text("until you set a pass mark")).to_be_visible()
    page.get_by_label("Pass mark").fill("80")
    page.get_by_role("button", name="Save the rules").click()
    expect(page.get_by_text("until you set a pass mark")).to_be_hidden()
    assert admin.get("campaigns/pilot/quality").json() == {"pass_mark": 0.8, "check_rate": 0}

    page.goto("/campaigns/pilot/annotators/bob")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Set aside").click()
    expect(page.get_by_role("button", name="Bring back")).to_be_visible()
    assert accessibility_faults(page) == []

    page.goto("/campaigns/pilot/recall")
    page.get_by_role("button", name="Add an audit").click()
    expect(page.get_by_text("Drawing an audit")).to_be_visible()
    run_jobs()
    page.reload()
    expect(page.get_by_role("button", name="Stop the audit")).to_be_visible()
    assert accessibility_faults(page) == []


def test_an_annotator_fails_the_training_retries_and_gets_work(visit, campaign, admin, ann):
    known = {"segment_a": "herald:1", "segment_b": "post:1", "label": E, "explanation": "Word for word."}
    admin.post("campaigns/pilot/known-pairs", purpose="training", **known)
    admin.patch("campaigns/pilot/quality", pass_mark=1)
    page = visit(ann, "/campaigns/pilot/label")
    press(wait_for_pair(page), "1")
    expect(page.locator("#feedback")).to_contain_text("did not reach the pass mark")
    admin.post("campaigns/pilot/annotators/ann/training", decision="retry")
    page.reload()
    press(wait_for_pair(page), "4")
    expect(page.locator("#feedback")).to_contain_text("You have passed")
    press(page, "Enter")
    expect(page.locator("#stage")).to_contain_text("Stage 1")
