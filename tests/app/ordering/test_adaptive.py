from uuid import uuid4

import numpy as np
import pytest

from annotation.models import CandidatePage, Job, Origin, Pair, Ranking, Segment
from annotation.services.campaigns import campaigns
from annotation.services.labelling import adjudication
from annotation.services.ordering import adaptive, provisional_labels, rankers
from annotation.services.runs import candidates
from tests.cast import Person, S, X, make_corpus, make_run, run_jobs


@pytest.fixture
def narrow(corpus):
    """A run that keeps few of the 40 pairs."""
    return make_run(corpus, threshold=0.8)


@pytest.fixture
def ranked(corpus, narrow):
    campaign = campaigns.create(corpus=corpus, name="ranked", run=narrow, order="adaptive", overlap=1)
    run_jobs()
    return campaign


def drain(person, campaign):
    seen = []
    while pairs := person.claim(campaign, 7):
        for pair in pairs:
            person.judge(campaign, pair, X)
            seen.append(frozenset(pair[side]["segment_id"] for side in ("left", "right")))
        run_jobs()
    return seen


def test_every_pair_in_scope_comes_once_with_its_runs_score(run, narrow, ranked, ann):
    seen = drain(ann, ranked)
    assert narrow.candidate_count < len(seen) == len(set(seen)) == 40
    scores = {frozenset((c.left, c.right)): c.score for c in candidates.read(run.candidates_id, 0, 40)}
    for pair in ranked.pairs.all():
        assert pair.score == scores[frozenset(pair.sides)]
        assert (pair.origin, pair.band) == ("adaptive", min(int(pair.score * 10), 9))


def test_the_ranker_labels_nothing(ranked):
    assert ranked.batches.filter(origin=Origin.ADAPTIVE, is_live=True).count() == 1
    assert not Pair.objects.exists()


def test_labels_bring_one_new_batch_and_retire_the_last(ranked, ann):
    ann.label(ranked, *[X] * 9)
    assert not Job.objects.filter(state="queued").exists()
    ann.label(ranked, *[X] * 11)
    assert Job.objects.filter(state="queued", is_quick=True).count() == 1
    run_jobs()
    batches = ranked.batches.filter(origin=Origin.ADAPTIVE).order_by("pk")
    assert [batch.is_live for batch in batches] == [False, True]
    assert Ranking.objects.get().labels == 20


def test_most_labels_cost_no_query(ranked, django_assert_num_queries):
    with django_assert_num_queries(1):
        for ranked.version in range(1, 10):
            adaptive.label_arrived(ranked)


@pytest.mark.parametrize("segments", [10, 5000, 100_000])
def test_a_rerank_is_never_later_than_promised(segments):
    for judged in np.random.default_rng(0).integers(0, 10 ** np.arange(1, 7).repeat(20)).tolist():
        assert 10 <= adaptive.interval(judged, segments) <= max(40, judged // 10) - 4


def test_claims_are_served_while_no_worker_runs(corpus, narrow, ann):
    campaign = campaigns.create(corpus=corpus, name="alone", run=narrow, order="adaptive", overlap=1)
    assert len(ann.claim(campaign, 100)) == 40
    assert not Job.objects.filter(kind="adaptive.rerank", state="done").exists()


def test_a_finished_campaign_is_not_ranked_again_until_a_segment_returns(ranked, ann):
    herald = Segment.objects.filter(key="herald:1")
    herald.update(state="excluded")
    seen = drain(ann, ranked)
    assert len(seen) == 33 and not any("herald:1" in pair for pair in seen)
    assert not adaptive.refill(ranked)
    last = Ranking.objects.get().ranked
    assert not adaptive.refill(ranked) and Ranking.objects.get().ranked == last
    herald.update(state="active")
    assert adaptive.refill(ranked)
    assert len(drain(ann, ranked)) == 7


def test_the_order_switches_both_ways_without_repeats(campaign, ann):
    origins = []
    for order in ("bands", "adaptive", "bands"):
        campaigns.change(campaign=campaign, actor=None, order=order)
        run_jobs()
        origins += [Pair.objects.get(pk=pair["id"]).origin for pair in ann.label(campaign, X, X)]
    assert origins == ["band", "band", "adaptive", "adaptive", "band", "band"]
    assert len(drain(ann, campaign)) == 34


def test_a_job_that_finds_the_order_switched_back_adds_nothing(campaign):
    campaigns.change(campaign=campaign, actor=None, order="adaptive")
    campaigns.change(campaign=campaign, actor=None, order="bands")
    run_jobs()
    assert not campaign.batches.filter(origin=Origin.ADAPTIVE).exists()


def test_an_unread_reserve_is_not_kept(ranked, admin):
    pages = CandidatePage.objects.count()
    assert admin.post("campaigns/ranked/rerank").status_code == 202
    run_jobs()
    assert CandidatePage.objects.count() == pages


def test_gold_beats_single_labels_and_an_undo_takes_one_back(campaign, ann, bob, judge):
    first, _, third = ann.label(campaign, S, S, S)
    bob.label(campaign, X)
    ann.judge(campaign, third, action="undo")
    assert [v.aligned for v in provisional_labels.of(campaign, campaign.work_pairs)] == [
        True,
        True,
        None,
    ]
    adjudication.submit(
        campaign=campaign, adjudicator=judge.user, pair_id=first["id"], label=X, request_id=uuid4()
    )
    assert [v.aligned for v in provisional_labels.of(campaign, campaign.work_pairs)] == [
        False,
        True,
        None,
    ]
    with rankers.fitted_ranker(campaign) as taught:
        assert (taught.labels, len(taught.taken)) == (2, 1)


def test_labels_lead_to_pairs_that_share_no_word(db):
    words = [f"w{chr(97 + i // 26)}{chr(97 + i % 26)}x" for i in range(200)]
    source = [" ".join(words[3 * i : 3 * i + 3]) for i in range(40)]
    # Each line retells the same line of the source, but only every other one in its words.
    retold = [text if i % 2 else " ".join(words[120 + 2 * i : 122 + 2 * i]) for i, text in enumerate(source)]
    corpus = make_corpus("tales", {("a", ""): source, ("b", ""): retold})
    campaign = campaigns.create(corpus=corpus, name="t", run=make_run(corpus), order="adaptive", overlap=1)
    ann, found = Person("ann", corpus, "annotator"), 0
    for _ in range(12):
        run_jobs()
        for pair in ann.claim(campaign, 10):
            aligned = pair["left"]["segment_id"][2:] == pair["right"]["segment_id"][2:]
            found += aligned
            ann.judge(campaign, pair, S if aligned else X)
    assert found >= 36


def test_embeddings_reach_the_ranker_and_a_failure_is_shown(ranked, admin, tmp_path):
    campaigns.change(campaign=ranked, actor=None, embeddings=str(tmp_path))
    campaigns.change(campaign=ranked, actor=None, order="bands")
    campaigns.change(campaign=ranked, actor=None, order="adaptive")
    run_jobs()
    assert adaptive.jobs_of(ranked).latest("pk").state == "failed"
    assert "The last ranking failed" in admin.page("/campaigns/ranked/recall").text
    assert admin.claim(ranked, 100)
