from playwright.sync_api import expect

from annotation.models import Assignment
from tests.browser.steps import press, wait_for_pair
from tests.cast import E, make_topics_campaign


def enter(visit, link, platform_id):
    page = visit(None, link.replace("{{%PROLIFIC_PID%}}", platform_id))
    page.get_by_role("button", name="I agree to take part").click()
    page.get_by_role("button", name="Start").click()
    return wait_for_pair(page)


def test_from_the_admins_form_to_the_code_which_waits_for_every_label(
    visit, campaign, admin, accessibility_faults
):
    admin.post(
        "campaigns/pilot/known-pairs", purpose="training", segment_a="herald:1", segment_b="post:1", label=E
    )
    admin.patch("campaigns/pilot/quality", pass_mark=0)
    form = visit(admin, "/campaigns/pilot/crowd")
    form.locator("[name=quota]").fill("2")
    form.locator("[name=code]").fill("C0DE")
    form.get_by_role("button", name="Make the link").click()
    page = enter(visit, form.locator("#crowd-link").input_value(), "abc123")
    expect(page.locator("#stage")).to_have_text("Training")
    expect(page.locator("#guidelines-notice")).to_be_hidden()
    expect(page.get_by_role("button", name="Documents")).to_be_hidden()
    press(page, "1")
    expect(page.locator("#feedback")).to_contain_text("You have passed")
    press(page, "Enter")
    expect(page.locator("#counts")).to_have_text("0 of 2 labelled")
    wait_for_pair(page)
    page.route("**/judgments{,/batch}", lambda route: route.abort())
    press(page, "1 2")
    expect(page.locator("#saving")).to_have_text("2 unsaved")
    assert "C0DE" not in page.content()
    page.unroute("**/judgments{,/batch}")
    expect(page.locator("#code")).to_have_text("C0DE")
    assert Assignment.objects.counted().count() == 2
    assert accessibility_faults(page) == []
    form.reload()
    expect(form.get_by_role("row", name="abc123")).to_contain_text("Completed")
    assert accessibility_faults(form) == []


def test_a_question_of_topics_loads_for_a_participant(visit, corpus, admin):
    make_topics_campaign(corpus, several=False)
    link = admin.patch("campaigns/themes/crowd", quota=1, code="C0DE").json()["crowd"]["link"]
    page = enter(visit, link.replace("http://testserver", ""), "abc123")
    expect(page.locator("#work")).to_contain_text("rescue")
    expect(page.locator("#counts")).to_have_text("0 of 1 labelled")
