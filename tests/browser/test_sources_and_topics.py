"""The label, history and adjudication pages with the widgets for sources and for topics."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import fits_window, press, type_keys, wait_until_saved
from tests.cast import make_sources_campaign, make_topics_campaign, run_jobs


@pytest.fixture
def sources(corpus):
    return make_sources_campaign(corpus)


def expect_question(page, words):
    expect(page.locator("#segment [aria-current=true]")).to_contain_text(words)


def expect_ticked(page, texts):
    expect(page.locator("#options [aria-selected=true]")).to_contain_text(texts)
    expect(page.locator("#options [aria-selected=true]")).to_have_count(len(texts))


def own_labels(page, person, campaign_name):
    wait_until_saved(page)
    listed = person.get(f"campaigns/{campaign_name}/history").json()["results"]
    return [pair["label"] for pair in sorted(listed, key=lambda pair: pair["id"])]


def rulings(page, person, campaign_name):
    wait_until_saved(page)
    cases = person.get(f"campaigns/{campaign_name}/adjudications", list="settled").json()["results"]
    return [case["ruling"]["label"] for case in cases]


def test_sources_are_chosen_found_undone_and_skipped(visit, accessibility_faults, sources, ann):
    page = visit(ann, "/campaigns/origins/label")
    expect_question(page, "Well the harbour")
    assert fits_window(page)
    assert not accessibility_faults(page)
    press(page, "l Enter Space Enter")  # there is no list view, and with nothing ticked Enter saves nothing
    expect_question(page, "We hear")
    press(page, "0")
    expect_question(page, "And schools")
    press(page, "u")
    expect_question(page, "We hear")
    expect(page.locator("[data-action=none]")).to_have_attribute("aria-current", "true")
    type_keys(page, "frescued by\n")
    press(page, "Space")
    with page.expect_response("**/claim"):
        page.evaluate("dispatchEvent(new Event('online'))")
    press(page, "Enter")  # a claim that arrives meanwhile leaves the tick alone
    expect_question(page, "And schools")
    press(page, "s")
    assert own_labels(page, ann, "origins") == [["herald:1"], ["post:2"], None]


def test_the_next_question_shows_without_the_network(visit, sources, ann):
    page = visit(ann, "/campaigns/origins/label")
    expect_question(page, "Well the harbour")
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    press(page, "0 Space Enter")
    expect_question(page, "And schools")
    page.context.set_offline(False)
    assert own_labels(page, ann, "origins") == [[], ["post:2"]]  # the likeliest comes first


def test_keys_do_nothing_until_the_question_has_loaded(visit, sources, ann):
    page = visit(ann, "/")
    page.route("**/sources?*", lambda route: route.abort())
    page.goto("/campaigns/origins/label")
    expect(page.locator("#message")).to_contain_text("Waiting for the server")
    press(page, "s 0")
    page.unroute_all(behavior="wait")
    expect_question(page, "Well the harbour")
    assert own_labels(page, ann, "origins") == []


def test_sources_are_revised_in_the_history(visit, accessibility_faults, sources, ann):
    ann.label(sources, ["herald:1"], ["herald:2"], [])
    page = visit(ann, "/campaigns/origins/choose?mine")
    expect(page.locator(".row-answer")).to_contain_text(["Not in the paper", "Rescue crews", "The storm"])
    assert fits_window(page)
    assert not accessibility_faults(page)
    press(page, "ArrowRight")
    expect_ticked(page, ["Rescue crews"])
    press(page, "ArrowDown Space Enter ArrowRight")
    expect_question(page, "Well the harbour")
    press(page, "0 u")
    type_keys(page, "cunsure\n")
    assert own_labels(page, ann, "origins") == [["herald:1"], ["herald:1", "herald:2"], []]
    page.select_option("#filter", label="With a comment")
    expect(page.locator(".pair-row")).to_contain_text(["unsure"])
    expect(page.locator(".pair-row")).to_have_count(1)


def test_sources_are_adjudicated(visit, accessibility_faults, sources, ann, bob, judge):
    ann.label(sources, ["herald:1", "post:1"], ["herald:2"])
    bob.label(sources, ["herald:1"], [])
    page = visit(judge, "/campaigns/origins/adjudicate")
    expect_ticked(page, ["annbob"])  # the source that both chose, with their names
    assert fits_window(page)
    assert not accessibility_faults(page)
    press(page, "Enter")
    expect_question(page, "We hear")
    press(page, "w")
    assert rulings(page, judge, "origins") == [["herald:1"], []]
    page.goto("/campaigns/origins/settle?list=settled")
    expect(page.locator("#counts")).to_have_text("Segment 1 of 2")
    expect(page.locator("#opinions .ruling")).to_contain_text("ruled by")


@pytest.mark.parametrize(("several", "confirm"), [(True, "Enter"), (False, "")])
def test_topics_are_labelled_revised_and_adjudicated(visit, corpus, admin, bob, several, confirm):
    bob.label(make_topics_campaign(corpus, several=several), ["money"])
    page = visit(admin, "/campaigns/themes/label")
    expect_question(page, "The storm flooded")
    press(page, f"1 {confirm}")
    assert own_labels(page, admin, "themes") == [["storm"]]

    page.goto("/campaigns/themes/history")
    expect_ticked(page, ["storm"])
    press(page, f"2 {confirm}")
    assert own_labels(page, admin, "themes") == [["rescue", "storm"] if several else ["rescue"]]

    page.goto("/campaigns/themes/adjudicate")
    expect_question(page, "The storm flooded")
    press(page, f"1 {confirm} u")
    expect_ticked(page, [])
    press(page, "q")
    assert rulings(page, admin, "themes") == [["money"]]


def test_training_on_topics_gives_feedback(visit, corpus, admin, ann):
    make_topics_campaign(corpus)
    known = {"segment_a": "post:2", "segment_b": "post:2", "label": ["rescue"], "explanation": "Sailors."}
    assert admin.post("campaigns/themes/known-pairs", purpose="training", **known).status_code == 201
    admin.patch("campaigns/themes/quality", pass_mark=1)
    page = visit(ann, "/campaigns/themes/label")
    expect_question(page, "Four sailors")
    expect(page.locator("#stage")).to_have_text("Training")
    press(page, "2 Enter")
    expect(page.locator("#feedback")).to_contain_text("Right: rescue. Sailors.")
    press(page, "Enter")
    expect_question(page, "The storm flooded")


def test_a_topics_campaign_is_opened_labelled_and_used_to_score_clusters(visit, admin):
    page = visit(admin, "/corpora/storm/new-choice-campaign")
    form = page.get_by_role("form", name="Sub-topics")
    for name, value in (("name", "themes"), ("topics", "storm, rescue"), ("overlap", "1")):
        form.locator(f"[name={name}]").fill(value)
    form.get_by_role("button").click()
    page.get_by_role("link", name="Label", exact=True).click()
    expect_question(page, "The storm flooded")
    press(page, "1 Enter")
    expect_question(page, "Rescue crews")
    press(page, "1 2 Enter")
    assert own_labels(page, admin, "themes") == [["storm"], ["rescue", "storm"]]

    page.goto("/corpora/storm/methods/clustering")
    page.get_by_role("button", name="Start").click()
    page.wait_for_url("**/evaluations/*")
    run_jobs()
    expect(page.get_by_text("Against the topics of 2 segments")).to_be_visible()


def test_failed_training_on_sources_names_the_passage_and_says_what_to_do(visit, sources, admin, ann):
    known = {"segment_a": "radio:2", "segment_b": "radio:2", "label": ["herald:2"], "explanation": "Sailors."}
    assert admin.post("campaigns/origins/known-pairs", purpose="training", **known).status_code == 201
    admin.patch("campaigns/origins/quality", pass_mark=1)
    page = visit(ann, "/campaigns/origins/label")
    expect_question(page, "We hear")
    expect(page.locator("#stage")).to_have_text("Training")
    press(page, "0")
    expect(page.locator("#feedback")).to_contain_text("Not in the paper; the answer is “Rescue crews")
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("You got 0 of 1 right")
