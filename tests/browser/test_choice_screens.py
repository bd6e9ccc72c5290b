import json

from playwright.sync_api import expect

from annotation.models import Assignment, Pair
from tests.cast import make_sources_campaign, run_jobs


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def asked(page, words):
    expect(page.locator("#left [aria-current=true]")).to_contain_text(words)


def answers(page, person):
    expect(page.locator("#saving")).to_have_text("All saved")
    own = Assignment.objects.filter(annotator=person.user).order_by("pair_id")
    return [json.loads(label or "null") for label in own.values_list("label", flat=True)]


def test_sources_are_chosen_revised_and_adjudicated_by_keyboard(visit, serious_faults, corpus, admin, bob):
    campaign = make_sources_campaign(corpus)
    bob.label(campaign, ["herald:1"], ["herald:2"], [])
    page = visit(admin, "/campaigns/origins/label")
    asked(page, "Well the harbour")
    assert not serious_faults(page)
    press(page, "Enter", "Space", "Enter")  # with nothing ticked, Enter saves nothing
    asked(page, "We hear")
    press(page, "0")
    asked(page, "And schools")
    press(page, "u")
    asked(page, "We hear")
    press(page, "f")
    page.keyboard.type("rescued by")
    press(page, "Enter", "Space", "Enter")
    asked(page, "And schools")
    press(page, "s")
    assert answers(page, admin) == [["herald:1"], ["post:2"], None]

    page.goto("/campaigns/origins/history")
    asked(page, "And schools")
    press(page, "0")
    assert answers(page, admin)[2] == []

    page.goto("/campaigns/origins/adjudicate")
    asked(page, "We hear")
    press(page, "q")
    expect(page.locator("#saving")).to_have_text("All saved")
    assert Pair.objects.get(decided_by="adjudication").label == '["herald:2"]'


def test_a_topics_campaign_is_opened_labelled_and_used_to_score_clusters(visit, admin):
    page = visit(admin, "/corpora/storm/new-choice-campaign")
    form = page.get_by_role("form", name="Sub-topics")
    for name, value in (("name", "themes"), ("topics", "storm, rescue"), ("overlap", "1")):
        form.locator(f"[name={name}]").fill(value)
    form.get_by_role("button").click()
    page.get_by_role("link", name="Label", exact=True).click()
    asked(page, "The storm flooded")
    press(page, "1", "Enter")
    asked(page, "Rescue crews")
    press(page, "1", "2", "Enter")
    assert answers(page, admin)[:2] == [["storm"], ["rescue", "storm"]]

    page.goto("/corpora/storm/methods/clustering")
    page.get_by_role("button", name="Start").click()
    page.wait_for_url("**/evaluations/*")
    run_jobs()
    expect(page.get_by_text("Against the topics of 2 segments")).to_be_visible()
