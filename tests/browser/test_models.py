from playwright.sync_api import expect

from tests.cast import X, run_jobs
from tests.chat_stub import completion


def test_a_model_is_tried_run_reviewed_and_shown(visit, campaign, chat, root, ann, bob, accessibility_faults):
    for person in (ann, bob):
        person.label(campaign, X, X)
    chat.answer = lambda left, right: completion("2", p2=0.9, p0=0.1)
    page = visit(root, "/server")
    page.get_by_label("Endpoint's name").fill("local")
    page.get_by_label("Base address").fill(chat.url)
    page.get_by_role("button", name="Add the endpoint").click()
    expect(page.get_by_role("cell", name=chat.url, exact=True)).to_be_visible()

    page.goto("/campaigns/pilot/predictions")
    page.locator("input[name=model]").fill("stub")
    page.get_by_label("Name in reports").fill("tiny")
    page.get_by_role("button", name="Start the trial").click()
    expect(page.get_by_text("Trying the model tiny")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("3,500 tokens")).to_be_visible()
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Label these pairs").click()
    expect(page.get_by_text("Running the model tiny")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("40 pairs asked")).to_be_visible()

    page.get_by_label("Show the labels of").select_option("tiny")
    page.get_by_label("Blind share").fill("5")
    with page.expect_navigation():
        page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Review them").click()
    expect(page.locator("#opinions")).to_contain_text("90% sure")

    while "suggestion" not in ann.claim(campaign)[0]:
        ann.label(campaign, X)
    page = visit(ann, "/campaigns/pilot/label")
    expect(page.locator("#model-suggestion")).to_contain_text("Similar")
