import json
from itertools import combinations

import numpy as np
import pytest

from alignment_engine import InputError, Segment
from alignment_engine.candidates import search, svsm, tiles
from alignment_engine.candidates.bands import band_name, band_of
from alignment_engine.candidates.scope import SCOPES
from alignment_engine.candidates.search import Plan, add_surveys, combine, score_part, survey_part
from alignment_engine.scoring.methods import METHODS, METRICS, Method, similarity
from alignment_engine.scoring.weights import WEIGHTS, count_terms, weigh


@pytest.fixture
def small_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "STRIP_WIDTH", 8)
    monkeypatch.setattr(tiles, "TILE_HEIGHT", 16)
    monkeypatch.setattr(svsm, "HEAD_TERMS", 6)


def corpus(seed, size=60, words=40, groups=2):
    """With empty texts, repeated texts and so many ties, in interleaved groups and documents."""
    rng = np.random.default_rng(seed)
    texts = [" ".join(f"w{word}" for word in rng.integers(words, size=rng.integers(6))) for _ in range(size)]
    texts[-5:] = texts[:5]
    return [
        Segment(str(i), text, f"d{rng.integers(5)}", f"g{rng.integers(groups)}", f"m{rng.integers(2)}")
        for i, text in enumerate(texts)
    ]


def plain_svsm(segments, weight, scope):
    scores = {}
    for group in {segment.group for segment in segments}:
        members = [i for i, segment in enumerate(segments) if segment.group == group]
        counts = count_terms(segments[i].text for i in members)
        vectors = (counts.toarray() > 0) @ weigh(counts, weight).toarray().T
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
        field = {"all": "segment_id", "cross-document": "document", "cross-modality": "modality"}[scope]
        for (i, a), (j, b) in combinations(enumerate(members), 2):
            if getattr(segments[a], field) != getattr(segments[b], field):
                scores[a, b] = vectors[i] @ vectors[j]
    return scores


def run(segments, plan, parts=1):
    chunks = [chunk for part in range(parts) for chunk in score_part(segments, plan, part, parts)]
    a, b, score = (column.tolist() for column in combine(chunks, plan))
    assert len(set(zip(a, b, strict=True))) == len(a)
    return dict(zip(zip(a, b, strict=True), score, strict=True))


def plain_cap(scores, cap):
    kept = set()
    for segment in {side for pair in scores for side in pair}:
        own = [pair for pair in scores if segment in pair]
        kept.update(sorted(own, key=lambda pair: (-scores[pair], sum(pair)))[:cap])
    return {pair: scores[pair] for pair in kept}


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize(("seed", "weight"), list(enumerate(WEIGHTS)))
@pytest.mark.slow
def test_blocked_svsm_equals_the_plain_definition(small_tiles, monkeypatch, seed, weight, scope):
    monkeypatch.setattr(svsm, "_SPARSE_STEP_COST", seed % 2 * 1000)
    monkeypatch.setattr(svsm, "_TERM_BATCH_SIZE", 4)
    segments, method = corpus(seed), Method(weight=weight)
    everything = run(segments, Plan(method, scope, 0))
    assert everything == pytest.approx(plain_svsm(segments, weight, scope), abs=1e-4)
    threshold, cap, parts = (0, 0.3, 0.5)[seed % 3], (1, 2, 7, 500)[seed % 4], 1 + seed % 5
    above = {pair: score for pair, score in everything.items() if score >= threshold}
    assert run(segments, Plan(method, scope, threshold), parts) == above
    assert run(segments, Plan(method, scope, threshold, cap), parts) == plain_cap(above, cap)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("name", [name for name in METHODS if name != "embeddings"])
def test_every_method_makes_the_candidates_that_similarity_scores(small_tiles, name, metric):
    segments = corpus(1, size=30, groups=1)
    scores = similarity([segment.text for segment in segments], name, "tf*idf", metric)
    found = run(segments, Plan(Method(name, "tf*idf", metric), "all", 0), parts=2)
    assert found == pytest.approx({pair: scores[pair] for pair in combinations(range(30), 2)}, abs=1e-4)


@pytest.mark.parametrize("cap", [None, 3])
def test_threads_change_nothing(small_tiles, monkeypatch, cap):
    segments, plan = corpus(2, size=200), Plan(threshold=0, per_segment=cap)
    monkeypatch.setattr(search, "thread_count", lambda: 1)
    alone = run(segments, plan)
    monkeypatch.setattr(search, "thread_count", lambda: 4)
    assert run(segments, plan) == alone


def test_the_histogram_predicts_the_count_for_any_threshold_and_cap(small_tiles):
    segments, plan = corpus(3, size=90), Plan(per_segment=4)
    counted = json.loads(json.dumps(add_surveys([survey_part(segments, plan)], plan)))
    assert add_surveys([survey_part(segments, plan, part, 3) for part in range(3)], plan) == counted
    assert list(counted["capped"]) == ["1", "3", "4", "5", "10", "20", "50"]
    for cap, histogram in [(0, counted["histogram"]), *counted["capped"].items()]:
        for step in (0, 29, 50):
            kept = run(segments, Plan(threshold=step / 100, per_segment=int(cap) or None))
            assert len(kept) == sum(histogram[step:])


def test_one_pass_gives_candidates_and_histogram_at_full_tile_size():
    segments, histogram = corpus(4, size=700, groups=1), np.zeros(100, dtype=np.int64)
    plan = Plan(threshold=0)
    found = combine(score_part(segments, plan, histogram=histogram), plan)
    assert histogram.tolist() == np.bincount(np.minimum(found.score * 100 + 1e-6, 99).astype(int)).tolist()
    assert histogram.reshape(10, 10).sum(axis=1).tolist() == np.bincount(band_of(found.score)).tolist()


def test_every_tick_falls_in_its_own_bin():
    tile = np.arange(100_000, dtype=np.float32).reshape(-1, 100)
    assert [tiles.count_bins(rows).max() for rows in np.split(tile, 100)] == [1000] * 100


def test_identical_texts_score_exactly_one():
    segments = [Segment(f"{copy}{s.segment_id}", s.text, copy) for copy in "ab" for s in corpus(5, size=300)]
    found = run(segments, Plan(Method(weight="logtf*idf"), threshold=1))
    assert all(found[i, i + 300] == 1 for i in range(300) if segments[i].text)


def test_a_score_on_the_threshold_is_kept():
    segments = [Segment("a", "red fox", "a"), Segment("b", "red hen", "b")]
    assert run(segments, Plan(Method("vsm"), threshold=0.5)) == {(0, 1): 0.5}


def test_bands_hold_their_lower_edge_and_the_top_one_holds_one():
    assert band_of([0, 0.29999, 0.3, 0.49999997, np.float32(0.7), 0.9, 1]).tolist() == [0, 2, 3, 5, 7, 9, 9]
    assert [band_name(band) for band in (0, 3, 9)] == ["0.0-0.1", "0.3-0.4", "0.9-1.0"]


@pytest.mark.parametrize("segments", [[], [Segment("a", "fox", "d")], [Segment(i, "fox", "d") for i in "ab"]])
def test_no_pair_in_scope_is_an_empty_run(segments):
    shares = []
    assert run(segments, Plan(per_segment=2)) == {}
    part = survey_part(segments, Plan(), progress=shares.append)
    assert sum(add_surveys([part], Plan())["histogram"]) == 0
    assert shares[-1] == 1


@pytest.mark.parametrize("size", [2, 20])
def test_texts_with_no_terms_score_zero(small_tiles, size):
    found = run([Segment(str(i), "the", str(i)) for i in range(size)], Plan(threshold=0))
    assert found == dict.fromkeys(combinations(range(size), 2), 0)


def test_progress_rises_to_one_and_can_cancel(small_tiles):
    shares = []
    list(score_part(corpus(6), Plan(), progress=shares.append))
    assert shares == sorted(shares) and shares[-1] == 1 and len(shares) > 4

    def cancel(share):
        if share > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(score_part(corpus(6), Plan(), progress=cancel))


@pytest.mark.parametrize(
    "bad", [{"threshold": 1.1}, {"threshold": float("nan")}, {"per_segment": 0}, {"scope": "some"}]
)
def test_a_bad_plan_is_refused(bad):
    with pytest.raises(InputError, match="Choose"):
        Plan(**bad)
