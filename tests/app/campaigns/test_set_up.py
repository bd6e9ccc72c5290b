"""Opening a campaign from a preset."""

import pytest
from django.core.management import call_command

from annotation.models import Campaign, Document, Run
from annotation.services.campaigns.presets import PRESETS
from annotation.services.gold import pace
from tests.cast import add_document, assert_sound, make_corpus, make_run, run_jobs

SET_UP = "corpora/storm/set-up"


def test_the_default_preset_scores_once_and_opens_the_default_campaign(admin):
    assert admin.get(SET_UP).json()["hours"] is None
    assert admin.post(SET_UP, name="early").status_code == 409
    first, second = (admin.post(f"{SET_UP}/score").json() for _ in range(2))
    assert (first["id"], first["method"], first["threshold"]) == (second["id"], "svsm", 0.3)
    run_jobs()
    plan = admin.get(SET_UP).json()
    assert plan["items"] == Run.objects.get().candidate_count > 0
    opened = admin.post(SET_UP, name=plan["name"]).json()
    assert (opened["name"], opened["order"], opened["overlap"], len(opened["scale"])) == (
        "storm-1",
        "bands",
        2,
        4,
    )
    assert admin.progress(Campaign.objects.get())["hours_left"] == plan["hours"]
    assert admin.post(SET_UP, name=plan["name"]).status_code == 409
    assert admin.get(SET_UP).json()["name"] == "storm-2"


def test_a_run_is_not_reused_once_the_corpus_has_grown(admin, corpus):
    run = make_run(corpus)
    assert admin.post(f"{SET_UP}/score").json()["id"] == run.pk
    add_document(corpus, "late", ["The storm is over."])
    assert admin.post(f"{SET_UP}/score").json()["id"] != run.pk


def test_with_no_candidates_the_plan_says_so_and_takes_the_adaptive_order(root):
    corpus = make_corpus(documents={("a", "written"): ["Cats purr."], ("b", "written"): ["Rain fell."]})
    make_run(corpus)
    assert "No two passages share enough words" in root.page(f"/{SET_UP}").text
    assert root.post(SET_UP, name="all").json()["order"] == "adaptive"
    run_jobs()
    assert len(root.claim(Campaign.objects.get())) == 1


@pytest.mark.parametrize(("query", "left", "items"), [({}, "speech", 3), ({"left": "written"}, "written", 8)])
def test_the_hours_of_whole_documents_count_the_left_passages(admin, query, left, items):
    plan = admin.get(SET_UP, preset="talk", overlap=3, **query).json()
    assert (plan["left"], plan["items"], plan["hours"]) == (left, items, items * 3 * 21 / 3600)
    admin.post(SET_UP, preset="talk", name="whole", overlap=3, **query)
    assert admin.progress(Campaign.objects.get())["hours_left"] == plan["hours"]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_lone_document_opens_nothing(root, preset):
    make_corpus(documents={("a", "written"): ["Cats purr."]})
    problem = root.get(SET_UP, preset=preset).json()["problem"]
    assert root.post(SET_UP, preset=preset, name="none").json()["message"] == problem != ""
    assert root.post(f"{SET_UP}/score", preset=preset).status_code == 400
    assert not Campaign.objects.exists() and not Run.objects.exists()


def test_documents_without_a_partner_are_named(admin, corpus):
    add_document(corpus, "stray", ["Cats purr."], group="cats")
    assert "with no partner: stray." in admin.get(SET_UP, preset="talk").json()["notes"][0]


@pytest.mark.parametrize(("is_installed", "note"), [(True, "model makes the"), (False, "pip install")])
def test_a_translation_is_told_what_its_suggestions_need(admin, monkeypatch, is_installed, note):
    monkeypatch.setattr("alignment_engine.extras.find_spec", lambda name: is_installed)
    Document.objects.filter(name="radio").update(language="de")
    plan = admin.get(SET_UP, preset="versions").json()
    assert note in plan["notes"][0] and plan["left"] == "written"
    assert admin.post(SET_UP, preset="versions", name="translated").status_code == 201


def test_the_command_takes_a_preset_and_its_flags_outrank_it(corpus):
    call_command("campaign", "storm", "graded", preset="passages", overlap=3)
    call_command("campaign", "storm", "backed", preset="summary")
    graded, backed = Campaign.objects.order_by("pk")
    assert (graded.overlap, graded.run.state) == (3, "ready")
    assert (backed.task_options["left"], backed.scale) == ("speech", ["unsupported", "supported"])
    assert_sound()


@pytest.mark.parametrize(("long_hours", "order"), [(0, "adaptive"), (8, "bands")])
def test_the_full_form_selects_the_order_that_it_recommends(admin, campaign, monkeypatch, long_hours, order):
    monkeypatch.setattr(pace, "LONG_HOURS", long_hours)
    page = admin.page("/corpora/storm/new-campaign").text
    assert f'value="{order}" checked' in page and ("recommended" in page) == (order == "adaptive")
    assert "recommended" not in admin.page("/campaigns/pilot/settings").text


@pytest.mark.parametrize("query", ["", "?campaign=pilot"])
@pytest.mark.parametrize(("url", "warns"), [("http://localhost:8000", True), ("https://example.org", False)])
def test_whoever_invites_is_told_when_links_cannot_leave_the_machine(
    admin, campaign, settings, query, url, warns
):
    settings.PUBLIC_URL = url
    assert ("this machine only" in admin.page(f"/corpora/storm/people{query}").text) == warns
