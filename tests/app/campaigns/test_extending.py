import json
import random
from io import StringIO
from unittest import mock

import pytest
from django.core.management import CommandError, call_command

from alignment_engine.candidates import search
from annotation.models import Document, Job, Run, Segment
from annotation.services.campaigns import campaigns, lacks
from annotation.services.editing import corrections, segment_edits
from annotation.services.exports import campaign_facts, exports
from annotation.services.ordering import estimates, rankers
from annotation.services.runs import candidates
from tests.cast import (
    STORM,
    S,
    X,
    add_document,
    assert_sound,
    make_corpus,
    make_documents_campaign,
    make_run,
    make_sources_campaign,
    make_topics_campaign,
    run_jobs,
    sides,
)

WIRE = ["The harbour was flooded by the storm.", "Crews rescued four sailors."]


def extend(campaign, *flags):
    out = StringIO()
    call_command("extend", campaign.name, "--json", *flags, stdout=out, stderr=StringIO())
    campaign.refresh_from_db()
    assert_sound()
    return json.loads(out.getvalue())


def finish(person, campaign, label=S):
    """Label all that is left, and return its sides."""
    seen = []
    while pairs := person.claim(campaign, 50):
        seen += map(sides, person.label(campaign, *[label] * len(pairs)))
    return seen


def stored(campaign):
    return set(campaign.pairs.values_list("pk", "label", "score", "band", "origin"))


def scores(run):
    return {(frozenset(c[1:3]), c.score) for page in candidates.stream(run.candidates) for c in page}


def test_a_new_document_is_taken_in_and_no_pair_comes_twice(campaign, ann, admin):
    campaigns.change(campaign=campaign, actor=None, overlap=1)
    seen = list(map(sides, ann.label(campaign, *[S] * 7)))
    before = stored(campaign)
    assert admin.get("campaigns/pilot/extend").json()["message"] == ""
    add_document(campaign.corpus, "wire", WIRE)
    assert admin.get("campaigns/pilot/extend").json()["message"] == "pilot lacks 2 segments; 1 group changed."
    assert b"Extend the campaign" in admin.page("/campaigns/pilot").content

    assert admin.post("campaigns/pilot/extend").status_code == 202
    assert admin.post("campaigns/pilot/extend").json()["code"] == "busy"
    seen += map(sides, ann.label(campaign, S, S))  # while the job waits
    run_jobs()

    progress = admin.progress(campaign)
    assert (progress["pairs_queued"], sum(band["candidates"] for band in progress["bands"])) == (62 - 9, 62)
    assert progress["hours_left"] == pytest.approx(53 * 21 / 3600)
    assert b"Extend the campaign" not in admin.page("/campaigns/pilot").content
    seen += finish(ann, campaign)
    assert len(seen) == len(set(seen)) == 62
    assert before <= stored(campaign)
    assert all(band["judged"] == band["candidates"] for band in admin.progress(campaign)["bands"])
    assert admin.delete(f"runs/{campaign.run_id}").status_code == 409
    assert_sound()


@pytest.mark.parametrize("seed", range(4))
def test_only_changed_groups_are_scored_and_the_result_is_a_fresh_run(db, seed):
    rng, corpus = random.Random(seed), make_corpus(documents={})
    words = " ".join(texts[0] for texts in STORM.values()).split()

    def add(name, group):
        texts = [" ".join(rng.choices(words, k=rng.randint(2, 6))) for _ in range(4)]
        return add_document(corpus, name, texts, group, rng.choice(["written", "speech"]))

    documents = [add(f"d{n}", f"g{n % 5}") for n in range(15)]
    options = {"threshold": 0.2, "weight": "tf*idf", "per_segment": [None, 2][seed % 2], "min_words": seed}
    campaign = campaigns.create(corpus=corpus, name="pilot", run=make_run(corpus, **options))
    neighbours = list(documents[3].segments.in_reading_order()[:2])
    steps = [
        (lambda: [add("n1", "new"), add("n2", "new")], {"new"}),
        (lambda: add("n3", "g0"), {"g0"}),
        (lambda: corrections.correct(document=documents[1], actor=None, group="g2"), {"g1", "g2"}),
        (lambda: segment_edits.merge(segments=neighbours, actor=None), {"g3"}),
    ]
    for step, groups in steps:
        step()
        with mock.patch.object(search, "score_part", wraps=search.score_part) as scored:
            extend(campaign)
        assert {segment.group for segment in scored.call_args.args[0]} == groups
        fresh = make_run(corpus, **options)
        assert scores(campaign.run) == scores(fresh)
        assert (campaign.run.pair_count, campaign.run.band_counts) == (fresh.pair_count, fresh.band_counts)
        assert not lacks.of(campaign).message
        fresh.delete()


def test_it_moves_to_a_lower_threshold_or_a_better_method(corpus, ann, admin):
    campaign = campaigns.create(corpus=corpus, name="pilot", run=make_run(corpus, threshold=0.5), overlap=1)
    seen, before = finish(ann, campaign), stored(campaign)
    other = make_run(corpus, threshold=0, method="best")
    assert b"Move to this run" in admin.page("/campaigns/pilot/settings").content
    assert extend(campaign, "--run", other.pk)["pairs_queued"] == 40 - len(seen)
    add_document(corpus, "wire", WIRE)
    assert extend(campaign)["segments"] == 2 and campaign.run.method == "best"
    seen += finish(ann, campaign)
    assert len(seen) == len(set(seen)) == 62 and before <= stored(campaign)
    assert len(campaign_facts.describe(campaign)["earlier_runs"]) == 2


def test_pairs_that_were_passed_over_come_back_with_their_segment(campaign, ann):
    campaigns.change(campaign=campaign, actor=None, overlap=1)
    segment = Segment.objects.get(key="radio:1")
    segment_edits.set_excluded(segments=[segment], excluded=True, actor=None)
    assert extend(campaign)["pairs_queued"] == len(finish(ann, campaign)) == 32
    segment_edits.set_excluded(segments=[segment], excluded=False, actor=None)
    assert lacks.of(campaign).message
    assert extend(campaign)["pairs_queued"] == len(finish(ann, campaign)) == 8


def test_imported_scores_say_what_to_do(corpus, tmp_path):
    def import_scores(*rows):
        (path := tmp_path / "scores.csv").write_text("\n".join(["segment_a,segment_b,score", *rows]))
        call_command("candidates", "storm", "--scores", path, stdout=StringIO(), stderr=StringIO())
        return Run.objects.latest("pk")

    campaign = campaigns.create(corpus=corpus, name="pilot", run=import_scores("herald:1,post:1,0.9"))
    add_document(corpus, "wire", WIRE)
    assert lacks.of(campaign).needs_scores
    with pytest.raises(CommandError, match="Score it again with your model"):
        extend(campaign)
    newer = import_scores("herald:1,post:1,0.9", "wire:1,post:1,0.8")
    assert extend(campaign) == {"run": newer.pk, "segments": 2, "reviewed": 0, "pairs_queued": 2}


def test_the_ranker_keeps_its_labels_and_an_audit_its_scope(campaign, ann, admin):
    campaigns.change(campaign=campaign, actor=None, overlap=1, order="adaptive")
    ann.label(campaign, S, S, X, X)
    admin.post("campaigns/pilot/audits", size=36, seed=1)
    run_jobs()
    finish(ann, campaign, X)
    extend(campaign, "--run", make_run(campaign.corpus, threshold=0.5).pk)
    assert estimates.best(campaign)["scope"]["is_current"]
    add_document(campaign.corpus, "wire", WIRE)
    extend(campaign)
    run_jobs()
    with rankers.fitted_ranker(campaign) as fitted:
        assert fitted.labels == 40
    assert len(finish(ann, campaign)) == 22
    estimate = admin.get("campaigns/pilot/recall").json()["estimate"]
    assert (estimate["scope"]["segments"], estimate["scope"]["is_current"]) == (11, False)
    assert (estimate["found"], estimate["found_since"]) == (2, 0)
    assert "draw a new audit" in estimate["caution"]
    assert b"11 segments" in admin.page("/campaigns/pilot/recall").content


def test_a_cancelled_extension_changes_nothing_and_can_be_tried_again(campaign, admin):
    add_document(campaign.corpus, "wire", WIRE)
    job = admin.post("campaigns/pilot/extend").json()["id"]
    for waiting in Job.objects.filter(state="queued"):
        admin.post(f"jobs/{waiting.pk}/cancel")
    assert admin.progress(campaign)["pairs_queued"] == 40
    admin.post(f"jobs/{job}/retry")
    run_jobs()
    assert admin.progress(campaign)["pairs_queued"] == 62


def test_topics_keep_to_their_choice_of_segments(corpus, ann, admin):
    admin.post("corpora/storm/topics-campaigns", name="themes", topics=["a", "b"], modalities=["speech"])
    campaign = campaigns.named("themes")
    seen = list(map(sides, ann.label(campaign, ["a"])))
    add_document(corpus, "wire", WIRE)
    assert not lacks.of(campaign).message
    corrections.correct(document=Document.objects.get(name="wire"), actor=None, modality="speech")
    assert extend(campaign) == {"run": None, "segments": 2, "reviewed": 0, "pairs_queued": 4}
    seen += finish(ann, campaign, ["a"])
    assert len(seen) == len(set(seen)) == 5


def test_split_segments_reach_a_campaign_of_topics(corpus, ann):
    campaign = make_topics_campaign(corpus)
    segment_edits.split(segment=Segment.objects.get(key="radio:1"), offsets=[9], actor=None)
    assert extend(campaign)["pairs_queued"] == len(finish(ann, campaign, ["storm"])) == 12


def test_sources_from_before_a_new_document_are_named_and_can_be_reviewed(corpus, ann, judge, admin):
    campaign = make_sources_campaign(corpus, overlap=1)
    [early] = ann.label(campaign, [])
    add_document(corpus, "wire", WIRE)
    add_document(corpus, "chat", ["Quite a storm."], modality="speech")
    ann.label(campaign, ["wire:2"])
    assert extend(campaign)["segments"] == 1
    assert (admin.progress(campaign)["gold"], lacks.of(campaign).outdated) == (2, 1)
    assert "unjudged, not a negative" in exports.prepare(corpus=corpus).warnings[0]
    assert "unjudged, not a negative" in campaign_facts.describe(campaign)["outdated"]
    assert b"have them reviewed" in admin.page("/campaigns/origins").content

    assert extend(campaign, "--review")["reviewed"] == 1
    [case] = judge.get("campaigns/origins/adjudications").json()["results"]
    assert case["id"] == early["id"] and "gained text" in case["review"]
    judge.rule(campaign, early, ["wire:1"])
    assert (admin.progress(campaign)["gold"], lacks.of(campaign).outdated) == (2, 0)


def faces(campaign):
    names = dict(Document.objects.values_list("pk", "name"))
    return {names[s.document_id]: [names[pk] for pk in s.right] for s in campaign.stretches.all()}


def test_a_started_document_keeps_its_right_side_until_a_review(corpus, ann, admin):
    add_document(corpus, "chat", ["Quite a storm."], modality="speech")
    campaign = make_documents_campaign(corpus, overlap=1)
    ann.align(campaign, ("radio:1", "herald:1"), ("radio:2 radio:3", ""))
    add_document(corpus, "wire", WIRE)
    add_document(corpus, "talk", ["The harbour flooded."], modality="speech")
    assert lacks.of(campaign).message == "whole lacks 1 segment; 1 group changed."
    assert extend(campaign)["pairs_queued"] == 2
    all_three = ["herald", "post", "wire"]
    assert faces(campaign) == {"radio": ["herald", "post"], "chat": all_three, "talk": all_three}
    assert (admin.progress(campaign)["gold"], lacks.of(campaign).outdated) == (3, 3)
    assert not lacks.of(campaign).message

    assert extend(campaign, "--review")["reviewed"] == 3
    assert faces(campaign)["radio"] == all_three and admin.progress(campaign)["disputed"] == 3
    stretch = {"id": campaign.stretches.get(document__name="radio").pk}
    blocks = [("radio:1", "herald:1 wire:1"), ("radio:2", "wire:2"), ("radio:3", "")]
    assert admin.post_blocks(campaign, stretch, *blocks, route="block-rulings").status_code == 201
    assert (admin.progress(campaign)["gold"], lacks.of(campaign).outdated) == (3, 0)
    ann.align(campaign, ("chat:1", "wire:1"))
    ann.align(campaign, ("talk:1", ""))
    assert ann.claim_documents(campaign) == []
    assert_sound()


def test_without_a_left_modality_a_new_document_leads_the_started_ones(corpus, ann):
    campaign = make_documents_campaign(corpus, left="", overlap=1)
    ann.align(campaign, ("herald:1 herald:2 herald:3 herald:4", ""))
    add_document(corpus, "wire", WIRE)
    extend(campaign)
    expected = {"herald": ["post", "radio"], "post": ["radio", "wire"], "radio": ["wire"], "wire": ["herald"]}
    assert faces(campaign) == expected
    assert lacks.of(campaign) == lacks.Lack()
    corrections.correct(document=Document.objects.get(name="wire"), actor=None, group="other")
    extend(campaign)
    assert faces(campaign) == {"herald": ["post", "radio"], "post": ["radio"]}
    ann.align(campaign, ("post:1 post:2 post:3 post:4", ""))
    assert ann.claim_documents(campaign) == []
