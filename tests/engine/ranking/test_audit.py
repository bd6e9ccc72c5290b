import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alignment_engine import InputError, PairRanker
from alignment_engine.ranking import pool
from alignment_engine.ranking.audit import Audit, draw_strata


@pytest.fixture
def halfway(retold):
    segments, gold = retold()
    ranker = PairRanker(segments)
    ranker.set_labels((*pair, True) for pair in gold[:20])
    return ranker, gold


def among(audit, gold):
    return [pair for pair in audit.pairs if pair in gold]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(population=st.integers(1, 2000) | st.integers(1, 10**10), size=st.integers(1, 1000))
def test_every_rank_has_a_chance_and_none_is_drawn_twice(population, size):
    sizes, strata, ranks = draw_strata(population, size, np.random.default_rng(0))
    assert sizes.sum() == population
    assert len(set(ranks)) == len(ranks) == min(size, population)
    assert set(strata) == set(range(len(sizes)))
    assert (np.searchsorted(np.cumsum(sizes), ranks, side="right") == strata).all()


def test_pairs_are_drawn_as_often_as_their_probability_says_outside_the_pool_too(retold, monkeypatch):
    monkeypatch.setattr(pool, "_MIN_POOL_SIZE", 0)
    monkeypatch.setattr(pool, "_MIN_PARTNERS", 2)
    ranker = PairRanker(retold(12)[0])
    weighted = Counter()
    for seed in range(800):
        audit = ranker.draw_audit(40, seed)
        weighted.update({pair: 1 / p / 800 for pair, p in zip(audit.pairs, audit.probabilities, strict=True)})
    assert list(weighted.values()) == pytest.approx([1] * 144, abs=0.35)


def test_an_audit_is_repeatable_and_leaves_the_ranker_unchanged(halfway):
    ranker, _ = halfway
    before = ranker.propose(200)
    assert ranker.draw_audit(100, seed=1) == ranker.draw_audit(100, seed=1) != ranker.draw_audit(100, seed=2)
    assert ranker.propose(200) == before


def test_judged_and_excluded_pairs_are_never_drawn(halfway):
    ranker, gold = halfway
    assert sorted(among(ranker.draw_audit(5000, exclude=gold[20:30]), gold)) == sorted(gold[30:])


def test_an_audit_of_every_pair_is_exact(halfway):
    ranker, gold = halfway
    estimate = ranker.draw_audit(5000).estimate((b, a) for a, b in gold[20:])
    assert (estimate.low, estimate.recall, estimate.high) == (0.5, 0.5, 0.5)
    assert (estimate.missed_low, estimate.missed, estimate.missed_high) == (20, 20, 20)


def test_finding_nothing_is_not_certainty(halfway):
    estimate = halfway[0].draw_audit(50).estimate([])
    assert estimate.low < 0.95
    assert estimate.high == 1


def test_a_stored_audit_estimates_the_same(halfway):
    ranker, gold = halfway
    audit = ranker.draw_audit(100)
    stored = Audit.from_json(json.loads(json.dumps(audit.to_json())))
    assert stored == audit
    assert stored.estimate(among(audit, gold)) == audit.estimate(among(audit, gold))


def test_a_partly_judged_audit_gives_a_wider_interval(halfway):
    ranker, gold = halfway
    audit = ranker.draw_audit(400)
    none, part, whole = (
        audit.estimate([pair for pair in audit.pairs[:count] if pair in gold], judged=audit.pairs[:count])
        for count in (0, 100, 400)
    )
    assert (none.judged, part.judged, whole.judged) == (0, 100, 400)
    assert none.high - none.low > part.high - part.low > whole.high - whole.low


def test_the_count_found_can_be_corrected(halfway):
    ranker, gold = halfway
    assert ranker.draw_audit(5000).estimate(gold[20:], found=60).recall == 0.75


def test_a_pair_from_outside_the_audit_is_refused(halfway):
    ranker, gold = halfway
    with pytest.raises(InputError, match="not in this audit"):
        ranker.draw_audit(50).estimate(gold[:1])


@pytest.mark.parametrize(
    "chance",
    [
        lambda rank: 5 / (rank + 10),
        lambda rank: 0.8 * np.exp(-rank / 300),
        lambda rank: 0.02 + 0 * rank,
        lambda rank: rank < 1600,
    ],
    ids=["power law", "exponential", "useless order", "perfect order"],
)
@pytest.mark.slow
def test_the_interval_holds_the_truth(chance):
    rng = np.random.default_rng(0)
    aligned = rng.random(30_000) < chance(np.arange(30_000))
    held = 0
    for _ in range(20):
        sizes, strata, ranks = draw_strata(len(aligned), 600, rng)
        audit = Audit([("x", str(rank)) for rank in ranks], strata.tolist(), sizes.tolist(), found=1000)
        estimate = audit.estimate(("x", str(rank)) for rank in ranks[aligned[ranks]])
        held += estimate.low <= 1000 / (1000 + aligned.sum()) <= estimate.high
    assert held >= 17
