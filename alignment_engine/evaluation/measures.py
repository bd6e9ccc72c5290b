"""Retrieved pairs, precision, recall, F, MAP and RDR (thesis 4.3.1 and 5.5.1)."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from alignment_engine.arrays import Integers
from alignment_engine.candidates.bands import BINS, TICKS
from alignment_engine.evaluation.gold import UNSCORED, EvaluatedPairs, Scores
from alignment_engine.evaluation.results import Result


def recall_decrease_rate(recalls: Sequence[float], relative: bool = False) -> float:
    """The mean drop over the first four different recalls, times 100. `relative` divides by the earlier."""
    changing = [recall for recall, _ in groupby(recalls)][:4]
    drops = [(before - after) / (before if relative else 1) for before, after in pairwise(changing)]
    return 100 * sum(drops) / len(drops) if drops else 0.0


def mean_average_precision(evaluated: EvaluatedPairs, scores: Scores) -> float:
    """The mean of scikit-learn's average precision over the segments that have an aligned partner.

    It is computed for all of them at once, as a call for each would take most of a sweep's time.
    """
    # A key is a query and a score in one number, so that one sort ranks every query's partners.
    span = TICKS + 2
    dtype: Any = np.int32 if (evaluated.size + 1) * span < 2**31 else np.int64
    offsets = np.arange(evaluated.size + 1, dtype=dtype) * span + 1
    keys = np.sort(offsets.take(evaluated.queries) + np.tile(scores.aligned, 2))
    wanted = evaluated.aligned_partners
    queries, ends = np.arange(evaluated.size).repeat(wanted), wanted.cumsum()
    ticks = keys - offsets.take(queries)

    # Only a pair that reaches one of the query's aligned partners can push it down. A score of 0 is
    # common, and ties with all the query's scored pairs, so those need no sorting.
    lowest = np.searchsorted(keys, offsets[:-1], "right")
    floor = np.where(lowest < ends, ticks.take(lowest, mode="clip"), span).astype(np.int32)
    competitors = []
    for side in scores.pairs[:2]:
        reach = np.flatnonzero(scores.ticks >= floor.take(side))
        competitors.append(offsets.take(side.take(reach)) + scores.ticks.take(reach))
    ranked = np.concatenate(competitors)
    ranked.sort()
    ranks = np.searchsorted(ranked, offsets[1:] - 1).take(queries) - np.searchsorted(ranked, keys)
    scored = evaluated.partners
    if scores.rest == UNSCORED:
        scored = np.bincount(np.concatenate(scores.pairs[:2]), minlength=evaluated.size)
    ranks = np.where(ticks == 0, scored.take(queries), ranks)

    is_new = np.concatenate([[True], keys[1:] != keys[:-1]])
    found = ends.take(queries) - np.maximum.accumulate(np.arange(len(keys)) * is_new)
    precision = (ticks != UNSCORED) * found / (np.maximum(ranks, 1) * wanted.take(queries))
    return float(precision.sum() / np.count_nonzero(wanted))


def precision_recall_f(retrieved: Integers | int, found: Integers | int, aligned: int) -> dict[str, Any]:
    """The three measures from counts of pairs, at one threshold or at many. A share of nothing is 0."""
    return {
        "precision": found / np.maximum(retrieved, 1),
        "recall": found / max(aligned, 1),
        "f": 2 * found / np.maximum(retrieved + aligned, 1),
    }


def _curve(pairs: Integers, aligned: Integers) -> dict[str, list[Any]]:
    """The measures at 0, 0.01, ... 1. In the counts, slot 0 is unscored and slot i + 1 starts at i / BINS."""
    retrieved, found = (np.cumsum(counts[:0:-1])[::-1] for counts in (pairs, aligned))
    columns = {"retrieved": retrieved, "found": found, **precision_recall_f(retrieved, found, aligned.sum())}
    return {name: column.round(6).tolist() for name, column in columns.items()}


def _summary(pairs: Integers, aligned: Integers, curve: dict[str, list[Any]]) -> Result:
    def row(step: int) -> Result:
        return {"threshold": step / BINS, **{name: column[step] for name, column in curve.items()}}

    rows = [row(step) for step in range(0, BINS + 1, BINS // 10)]
    recalls = [row["recall"] for row in rows]
    return {
        "pairs": int(pairs.sum()),
        "aligned": int(aligned.sum()),
        "rows": rows,
        "best": row(curve["f"].index(max(curve["f"]))),  # the highest F at any 0.01, chosen with hindsight
        "rdr": round(recall_decrease_rate(recalls), 4),  # in points, as the thesis prints it
        "rdr_relative": round(recall_decrease_rate(recalls, relative=True), 4),  # as its formula 5.2 has it
    }


def _histograms(classes: Integers, ticks: Integers, size: int) -> Integers:
    """Count the pairs of each class by slot, as `_curve` takes them."""
    slots = ticks // (TICKS // BINS) + 1
    cells = classes.astype(np.intp) * (BINS + 2) + slots if size > 1 else slots
    return np.bincount(cells, minlength=size * (BINS + 2)).reshape(size, -1)


def measure_scores(
    evaluated: EvaluatedPairs, scores: Scores, name: str, method: dict[str, str] | None
) -> Result:
    """All measures of one system: overall, by label and by modality pair. A user's own has no `method`."""
    classes = len(evaluated.modalities)
    pairs = _histograms(scores.pairs.modality_pair, scores.ticks, classes)
    pairs[:, scores.rest + 1] += evaluated.per_modality_pair - pairs.sum(axis=1)
    by_modality = _histograms(evaluated.gold.modality_pair, scores.aligned, classes)
    by_grade = _histograms(evaluated.grade[evaluated.aligned], scores.aligned, len(evaluated.labels))
    all_pairs, all_aligned = pairs.sum(axis=0), by_grade.sum(axis=0)
    curve = _curve(all_pairs, all_aligned)
    overall = _summary(all_pairs, all_aligned, curve)

    def summary(pairs: Integers, aligned: Integers) -> Result:
        is_whole = (pairs.sum(), aligned.sum()) == (overall["pairs"], overall["aligned"])
        return overall if is_whole else _summary(pairs, aligned, _curve(pairs, aligned))

    return {
        "name": name,
        "method": method,
        "map": round(mean_average_precision(evaluated, scores), 6),
        "overall": overall,
        "labels": [
            {"label": label, **summary(all_pairs, counts)}
            for label, counts in zip(evaluated.labels, by_grade, strict=True)
            if counts.any()
        ],
        "modalities": [
            {"modalities": names, **summary(*counts)}
            for names, *counts in zip(evaluated.modalities, pairs, by_modality, strict=True)
        ],
        "curve": curve,
    }
