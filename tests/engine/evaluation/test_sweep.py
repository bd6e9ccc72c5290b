import json
from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

from alignment_engine import InputError, Segment, machine, similarity
from alignment_engine.evaluation.bias import judged_cutoff
from alignment_engine.evaluation.reference import Reference
from alignment_engine.evaluation.sweep import THESIS_METHODS, rank_methods
from alignment_engine.evaluation.uploads import Inputs
from alignment_engine.scales import FOUR_GRADES
from alignment_engine.scoring.methods import Method

FOUR = [Segment(name, name, name, modality=kind) for name, kind in zip("abcd", "wwss", strict=True)]


def corpus(seed, size=40, groups=2):
    rng = np.random.default_rng(seed)
    segments = [
        Segment(
            str(i),
            " ".join(f"w{word}" for word in rng.integers(size * 2, size=rng.integers(9))),
            f"d{rng.integers(4)}",
            f"g{rng.integers(groups)}",
            f"m{rng.integers(2)}",
        )
        for i in range(size)
    ]
    pairs = [
        (a.segment_id, b.segment_id)
        for a, b in combinations(segments, 2)
        if a.group == b.group and a.document != b.document
    ]
    return segments, pairs, {pair: int(rng.integers(4)) for pair in pairs if rng.random() < 0.2}


def sweep(segments, grades, methods=THESIS_METHODS, *, systems=None, judged_only=False, **options):
    gold = Reference(grades, FOUR_GRADES, judged_only)
    return rank_methods(Inputs(segments, gold=gold, systems=systems or {}), methods, **options)


def evaluate(segments, gold, scores, **options):
    return sweep(segments, gold, [], systems={"mine": scores}, **options)


@pytest.mark.parametrize("judged_only", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_measures_equal_scikit_learns(seed, judged_only):
    segments, pairs, gold = corpus(seed)
    scores = dict(zip(pairs, np.random.default_rng(seed).integers(11, size=len(pairs)) / 10, strict=True))
    [result] = evaluate(segments, gold, scores, judged_only=judged_only)["results"]
    pairs = list(gold) if judged_only else pairs
    truth = np.array([gold.get(pair, 0) > 0 for pair in pairs])
    values = np.array([scores[pair] for pair in pairs])
    for row in result["overall"]["rows"]:
        kept = values >= row["threshold"]
        expected = precision_recall_fscore_support(truth, kept, average="binary")[:3]
        assert (row["precision"], row["recall"], row["f"]) == pytest.approx(expected, abs=1e-6)
        assert row["retrieved"] == kept.sum()
    queries = [np.array([segment.segment_id in pair for pair in pairs]) for segment in segments]
    precisions = [average_precision_score(truth[own], values[own]) for own in queries if truth[own].any()]
    assert result["map"] == pytest.approx(np.mean(precisions), abs=1e-6)


def test_a_worked_example_per_label_and_modality_pair():
    gold = {("a", "b"): 3, ("c", "a"): 1, ("b", "d"): 1}
    report = evaluate(FOUR, gold, {("b", "a"): 0.9, ("a", "c"): 0.5, ("a", "d"): 0.7})
    [result] = report["results"]
    assert (report["pairs"], report["aligned"], report["all_aligned_f"]) == (6, 3, 0.666667)
    assert result["overall"]["rows"][0]["retrieved"] == 3  # a pair with no score is never retrieved
    assert {t["label"]: t["rows"][5]["recall"] for t in result["labels"]} == {
        "nearly_similar": 0.5,
        "exactly_similar": 1,
    }
    assert {"".join(t["modalities"]): t["rows"][5]["f"] for t in result["modalities"]} == {
        "ss": 0,
        "sw": 0.5,
        "ww": 1,
    }
    assert result["map"] == pytest.approx(((1 + 2 / 3) / 2 + 1 / 2 + 1 + 0) / 4, abs=1e-6)


def test_scores_on_another_scale_and_pairs_out_of_scope_are_reported():
    gold = {("a", "c"): 1, ("a", "b"): 1}
    report = evaluate(FOUR, gold, {("a", "c"): 30, ("a", "d"): -2, ("c", "d"): 5}, scope="cross-modality")
    assert report["results"][0]["overall"]["best"]["f"] == 1
    assert [
        word in text for word, text in zip(("Gold", "rescaled", "left out"), report["warnings"], strict=True)
    ] == [True] * 3


@pytest.mark.parametrize(
    ("gold", "scores", "message"),
    [
        ({("a", "z"): 1}, {}, "'z', which is not in the corpus"),
        ({("a", "b"): 0}, {}, "no aligned pair"),
        ({}, {}, "no aligned pair"),
        ({("a", "b"): 7}, {}, "Use 0 to 3"),
        ({("a", "b"): 1, ("b", "a"): 0}, {}, "both orders"),
        ({("a", "b"): 1}, {("a", "b"): float("nan")}, "finite number"),
        ({("a", "b"): 1}, {("a", "z"): 1}, "'mine' names the segment 'z'"),
    ],
)
def test_bad_gold_and_scores_are_refused(gold, scores, message):
    with pytest.raises(InputError, match=message):
        evaluate(FOUR, gold, scores)


def test_an_evaluation_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr(machine, "memory_limit", lambda: 100)
    with pytest.raises(InputError, match="6 pairs needs about"):
        sweep(FOUR, {("a", "b"): 1})


def test_the_sweep_ranks_225_methods_as_each_would_score_alone():
    segments, _, gold = corpus(3)
    shares = []
    results = json.loads(json.dumps(sweep(segments, gold, progress=shares.append), allow_nan=False))[
        "results"
    ]
    best = [result["overall"]["best"]["f"] for result in results]
    assert len(results) == 225 and best == sorted(best, reverse=True) and shares[-1] == 1
    for method in THESIS_METHODS[::7]:
        assert sweep(segments, gold, [method])["results"][0] in results


@pytest.mark.parametrize("judged_only", [False, True])
@pytest.mark.parametrize(
    "method", [Method(), Method("pca", "tf*idf", "dice"), Method(metric="kullback-leibler")]
)
def test_a_method_is_evaluated_like_its_own_uploaded_scores(method, judged_only):
    segments, pairs, gold = corpus(4, size=150, groups=1)
    gold = dict(list(gold.items())[::8])
    matrix = similarity([segment.text for segment in segments], method.name, method.weight, method.metric)
    scores = {(a, b): matrix[int(a), int(b)] for a, b in pairs}
    ours, uploaded = sweep(segments, gold, [method], systems={"z": scores}, judged_only=judged_only)[
        "results"
    ]
    assert ours["curve"] == uploaded["curve"] and ours["map"] == pytest.approx(uploaded["map"], abs=1e-4)


def test_gold_drawn_from_candidates_gets_a_warning():
    segments, _, unbiased = corpus(5, size=200, groups=1)
    matrix = similarity([segment.text for segment in segments])
    drawn = {(a, b): grade for (a, b), grade in unbiased.items() if matrix[int(a), int(b)] >= 0.1}
    methods = [Method(), Method("vsm")]
    assert judged_cutoff(segments, drawn, "cross-document", "en").threshold == 0.1
    assert judged_cutoff(segments, unbiased, "cross-document", "en") is None
    assert sweep(segments, unbiased, methods)["warnings"] == []
    for judged_only in (False, True):
        assert (
            "0.1 of svsm tf cosine"
            in sweep(segments, drawn, methods, judged_only=judged_only)["warnings"][-1]
        )


def test_gold_that_only_stops_short_of_unrelated_pairs_is_not_blamed_on_chord():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{word}x" for word in rng.integers(4000, size=30)) for _ in range(60)]
    segments = [Segment(str(i), text, str(i)) for i, text in enumerate(texts)]
    scores = similarity(texts, "vsm")
    gold = {(str(a), str(b)): 1 for a, b in combinations(range(60), 2) if scores[a, b] > 0}
    assert sweep(segments, gold, [Method("vsm", metric="chord")])["warnings"] == []
