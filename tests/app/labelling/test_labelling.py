import json
import uuid
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotation.models import Assignment, Judgment, Pair, Segment
from annotation.services.accounts import people
from annotation.services.campaigns import campaigns
from annotation.services.db import bulk
from annotation.services.editing import segment_edits
from annotation.services.labelling import adjudication
from annotation.services.server import verification
from tests.cast import E, N, S, X, make_corpus, make_run, run_jobs


@pytest.fixture(autouse=True)
def ends_clean(db):
    yield
    assert verification.report()["problems"] == []


def end_leases():
    Assignment.objects.exclude(lease_ends=None).update(lease_ends=timezone.now() - timedelta(seconds=1))


def outcome(pair):
    return Pair.objects.values_list("status", "label", "decided_by").get(pk=pair["id"])


def ids(pairs):
    return [pair["id"] for pair in pairs]


def test_two_equal_labels_make_gold_and_two_different_ones_a_dispute(campaign, ann, bob):
    pairs = ann.label(campaign, E, S)
    bob.label(campaign, E, X)
    assert list(map(outcome, pairs)) == [("gold", E, "agreement"), ("disputed", "", "")]


def test_a_claim_returns_the_held_pairs_topped_up(campaign, ann):
    first = ann.claim(campaign, 2)
    assert ann.claim(campaign, 2) == first
    assert ann.claim(campaign, 5)[:2] == first
    assert len(ann.claim(campaign, 1000)) == 40


def test_pairs_come_band_by_band_from_the_top(campaign, ann):
    order = ids(ann.claim(campaign, 40))
    bands = dict(Pair.objects.values_list("pk", "band"))
    assert [bands[pk] for pk in order] == sorted(bands.values(), reverse=True)


def test_an_annotator_sees_their_totals_and_their_place_in_a_stage(campaign, ann):
    sizes = [count for count in reversed(campaign.run.band_counts) if count]
    ann.label(campaign, *[S] * 39)
    stage = {"number": len(sizes), "of": len(sizes), "done": sizes[-1] - 1, "size": sizes[-1]}
    assert ann.post("campaigns/pilot/claim").json()["progress"] == {
        "labelled": 39,
        "skipped": 0,
        "stage": stage,
    }


def test_pairs_that_need_another_annotator_come_before_new_ones(campaign, ann, bob):
    started = ann.label(campaign, E, S)
    assert ids(bob.claim(campaign, 3))[:2] == ids(started)


def test_a_resent_label_is_stored_once_and_its_id_cannot_be_reused(campaign, ann):
    first, second = ann.claim(campaign, 2)
    request_id = str(uuid.uuid4())
    sent = [(first, S), (first, S), (first, X), (second, S)]
    answers = [ann.judge(campaign, pair, label, request_id=request_id) for pair, label in sent]
    assert [answer.status_code for answer in answers] == [201, 200, 409, 409]
    assert answers[0].json() == answers[1].json()
    assert Judgment.objects.count() == 1


def test_a_delayed_label_never_overwrites_a_newer_one(campaign, ann):
    [pair] = ann.label(campaign, S)
    late = ann.judge(campaign, pair, X, revision=0)
    assert (late.status_code, late.json()["details"]["label"]) == (409, S)
    assert ann.judge(campaign, pair, X, revision=1).status_code == 201


def test_a_pair_that_was_not_given_to_you_is_refused(campaign, corpus, run, ann, bob):
    [pair] = ann.claim(campaign)
    other = campaigns.create(corpus=corpus, name="other", run=run)
    assert bob.judge(campaign, pair, S).status_code == 404
    assert ann.judge(other, pair, S).status_code == 404
    assert not Judgment.objects.exists()


def test_another_annotator_gets_a_pair_once_its_lease_ends(campaign, ann, bob):
    campaigns.change(campaign=campaign, actor=None, overlap=1)
    left = ann.claim(campaign)
    assert ids(bob.label(campaign, S)) != ids(left)
    end_leases()
    assert ids(bob.claim(campaign)) == ids(left)


def test_a_team_of_two_finishes_although_a_lease_ended(campaign, ann, bob):
    ann.claim(campaign, 5)
    end_leases()
    bob.label(campaign, *[S] * 40)
    ann.label(campaign, *[S] * 40)
    assert set(Pair.objects.values_list("decided_by", flat=True)) == {"agreement"}
    assert ann.claim(campaign) == bob.claim(campaign) == []


def test_a_late_label_takes_a_free_seat_or_is_kept_as_an_extra(campaign, ann, bob):
    campaigns.change(campaign=campaign, actor=None, overlap=1)
    taken, free = ann.claim(campaign, 2)
    end_leases()
    assert ids(bob.label(campaign, X)) == [taken["id"]]
    assert [ann.judge(campaign, pair, E).json()["extra"] for pair in (taken, free)] == [True, False]
    assert (outcome(taken), outcome(free)) == (("gold", X, "single"), ("gold", E, "single"))


def test_raising_the_overlap_reopens_finished_pairs_for_a_third_person(campaign, ann, bob, cat):
    pairs = ann.label(campaign, E, S)
    bob.label(campaign, E, X)
    campaigns.change(campaign=campaign, actor=None, overlap=3)
    assert {outcome(pair)[0] for pair in pairs} == {"open"}
    assert set(ids(pairs)).isdisjoint(ids(ann.claim(campaign, 2)))
    assert ids(cat.label(campaign, E, S)) == ids(pairs)
    assert list(map(outcome, pairs)) == [("gold", E, "agreement"), ("disputed", "", "")]


def test_a_job_applies_new_rules_to_the_rest_of_a_large_campaign(campaign, ann, monkeypatch):
    monkeypatch.setattr(bulk, "CHUNK_SIZE", 2)
    ann.label(campaign, *[S] * 20)
    campaigns.change(campaign=campaign, actor=None, overlap=1)
    assert 0 < Pair.objects.filter(status="gold").count() < 20
    assert verification.report()["ok"]
    run_jobs()
    assert Pair.objects.filter(status="gold").count() == 20


def test_a_share_of_the_pairs_gets_the_overlap(campaign, ann, bob):
    campaigns.change(campaign=campaign, actor=None, overlap_share=0.25)
    ann.label(campaign, *[S] * 40)
    assert len(bob.claim(campaign, 40)) == pytest.approx(10, abs=2)


def test_the_second_annotator_learns_nothing_of_the_first(campaign, ann, bob):
    [pair] = ann.claim(campaign)
    ann.judge(campaign, pair, N, comment="a private doubt")
    claimed = bob.post("campaigns/pilot/claim", count=1).json()
    assert claimed["pairs"] == [pair]
    seen = json.dumps([claimed, bob.judge(campaign, pair, X).json()])
    assert [word for word in (N, "private", '"ann"', "score", "band", "disputed") if word in seen] == []
    for table in ("judgments", "gold", "candidates"):
        assert bob.get(f"corpora/storm/tables/{table}").status_code == 403


def test_a_skipped_pair_goes_to_others_and_is_never_a_label(campaign, ann, bob, cat):
    [pair] = ann.claim(campaign)
    ann.judge(campaign, pair, action="skip")
    assert pair["id"] not in ids(ann.claim(campaign, 3))
    assert pair["id"] in ids(bob.label(campaign, *[S] * 4))
    assert outcome(pair) == ("open", "", "")
    assert pair["id"] in ids(cat.label(campaign, *[S] * 4))
    assert outcome(pair) == ("gold", S, "agreement")


def test_every_revision_is_kept_and_the_last_one_counts(campaign, ann):
    [pair] = ann.label(campaign, S)
    assert [ann.judge(campaign, pair, label).json()["revision"] for label in (X, S)] == [2, 3]
    assert list(Judgment.objects.order_by("revision").values_list("label", flat=True)) == [S, X, S]
    assert Assignment.objects.get().label == S


def test_undo_gives_the_pair_back_and_takes_it_out_of_the_gold(campaign, ann, bob):
    [pair] = ann.label(campaign, S)
    bob.label(campaign, S)
    assert ann.judge(campaign, pair, action="undo").status_code == 201
    assert (outcome(pair)[0], ids(ann.claim(campaign))) == ("open", [pair["id"]])
    assert ann.judge(campaign, pair, action="undo").status_code == 409


def test_a_label_that_changes_after_adjudication_reopens_the_pair(campaign, ann, bob, judge):
    [pair] = ann.label(campaign, S)
    bob.label(campaign, X)
    adjudication.submit(
        campaign=campaign, adjudicator=judge.user, pair_id=pair["id"], label=N, request_id=uuid.uuid4()
    )
    assert outcome(pair) == ("gold", N, "adjudication")
    bob.judge(campaign, pair, S)
    assert outcome(pair)[0] == "disputed"


def test_a_closed_campaign_hands_out_nothing_but_still_takes_labels(campaign, ann, bob):
    [pair] = ann.claim(campaign)
    campaigns.change(campaign=campaign, actor=None, is_open=False)
    assert bob.claim(campaign) == []
    assert ann.judge(campaign, pair, S).status_code == 201


def test_labels_outlive_their_annotator_and_their_segments(campaign, ann, bob, cat):
    [pair] = ann.label(campaign, S)
    bob.label(campaign, S)
    people.change_account(user=ann.user, actor=None, is_active=False)
    gone = Segment.objects.get(key=pair["left"]["segment_id"])
    segment_edits.set_excluded(segments=[gone], excluded=True, actor=None)
    assert outcome(pair) == ("gold", S, "agreement")
    offered = {p[side]["segment_id"] for p in cat.claim(campaign, 40) for side in ("left", "right")}
    assert len(offered) == 10 and gone.key not in offered


def queries_of_a_round(campaign, person):
    sent = []

    def note(execute, sql, *rest):
        sent.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        person.label(campaign, S)
    return len([sql for sql in sent if "SAVEPOINT" not in sql])


def test_a_claim_and_a_label_take_the_same_few_queries_at_any_size(ann, bob):
    counts = {}
    for size, ahead in ((4, 2), (40, 300)):
        texts = {(name, "written"): ["The storm flooded the harbour."] * size for name in "ab"}
        corpus = make_corpus(f"size-{size}", texts)
        campaign = campaigns.create(corpus=corpus, name=corpus.name, run=make_run(corpus, threshold=0))
        for person in (ann, bob):
            people.grant(user=person.user, corpus=corpus, role="annotator", actor=None)
        ann.label(campaign, *[S] * ahead)
        bob.label(campaign, S)
        counts[size] = queries_of_a_round(campaign, ann), queries_of_a_round(campaign, bob)
    assert counts[4] == counts[40]
    assert max(counts[4]) <= 32
