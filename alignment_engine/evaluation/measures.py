"""Retrieved pairs, precision, recall, F, MAP and RDR (thesis 4.3.1 and 5.5.1)."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from alignment_engine.candidates.bands import TICKS
from alignment_engine.evaluation.gold import UNSCORED, Counted, Scores, Ticks

STEPS = 100  # a curve has a point at each 0.01, and a table a row at each 0.1

Counts = NDArray[np.int64]


class Row(TypedDict):
    threshold: float
    retrieved: int
    found: int
    precision: float  # 0 when nothing is retrieved
    recall: float
    f: float


class Table(TypedDict):
    pairs: int
    aligned: int
    rows: list[Row]  # at 0, 0.1, ... 1
    best: Row  # the highest F at any 0.01, chosen with hindsight
    rdr: float  # in points, as the thesis prints it
    rdr_relative: float  # in percent, as its formula 5.2 defines it


class Evaluation(TypedDict):
    name: str
    method: dict[str, str] | None  # None for a user's own scores
    map: float
    overall: Table
    labels: list[dict[str, Any]]  # a Table and its "label"
    modalities: list[dict[str, Any]]  # a Table and its two "modalities"
    curve: dict[str, list[float]]  # retrieved, found, precision, recall and f at 0, 0.01, ... 1


def recall_decrease_rate(recalls: Sequence[float], relative: bool = False) -> float:
    """The mean drop over the first four different recalls, times 100. `relative` divides by the earlier."""
    changing = [recall for recall, _ in groupby(recalls)][:4]
    drops = [(before - after) / (before if relative else 1) for before, after in pairwise(changing)]
    return 100 * sum(drops) / len(drops) if drops else 0.0


def mean_average_precision(counted: Counted, scores: Scores) -> float:
    """Each segment with an aligned partner is a query. Tied partners share the last rank among them."""
    # A key is a query and a score in one number, so that one sort ranks every query's partners.
    span = TICKS + 2
    dtype: Any = np.int32 if (counted.size + 1) * span < 2**31 else np.int64
    zeros = np.arange(counted.size + 1, dtype=dtype) * span + 1
    keys = np.sort(zeros.take(counted.queries) + np.tile(scores.aligned, 2))
    wanted = counted.wanted
    queries, ends = np.arange(counted.size).repeat(wanted), wanted.cumsum()
    own = keys - zeros.take(queries)

    # Only a pair that reaches one of the query's aligned partners can push it down. A score of 0 is
    # common, and ties with all the query's scored pairs, so those need no sorting.
    lowest = np.searchsorted(keys, zeros[:-1], "right")
    floor = np.where(lowest < ends, own.take(lowest, mode="clip"), span).astype(np.int32)
    rivals = []
    for side in scores.pairs[:2]:
        reach = np.flatnonzero(scores.ticks >= floor.take(side))
        rivals.append(zeros.take(side.take(reach)) + scores.ticks.take(reach))
    ranked = np.concatenate(rivals)
    ranked.sort()
    ranks = np.searchsorted(ranked, zeros[1:] - 1).take(queries) - np.searchsorted(ranked, keys)
    scored = counted.partners
    if scores.rest == UNSCORED:
        scored = np.bincount(np.concatenate(scores.pairs[:2]), minlength=counted.size)
    ranks = np.where(own == 0, scored.take(queries), ranks)

    is_new = np.concatenate([[True], keys[1:] != keys[:-1]])
    found = ends.take(queries) - np.maximum.accumulate(np.arange(len(keys)) * is_new)
    precision = (own != UNSCORED) * found / (np.maximum(ranks, 1) * wanted.take(queries))
    return float(precision.sum() / np.count_nonzero(wanted))


def _curve(pairs: Counts, aligned: Counts) -> dict[str, list[Any]]:
    """From counts per slot: slot 0 is unscored, and slot i + 1 starts at the threshold i / STEPS."""
    retrieved, found = (np.cumsum(counts[:0:-1])[::-1] for counts in (pairs, aligned))
    columns = {
        "retrieved": retrieved,
        "found": found,
        "precision": found / np.maximum(retrieved, 1),
        "recall": found / max(aligned.sum(), 1),
        "f": 2 * found / np.maximum(retrieved + aligned.sum(), 1),
    }
    return {name: column.round(6).tolist() for name, column in columns.items()}


def _table(pairs: Counts, aligned: Counts, curve: dict[str, list[Any]]) -> Table:
    def row(step: int) -> Row:
        return Row(threshold=step / STEPS, **{name: column[step] for name, column in curve.items()})  # type: ignore[typeddict-item]

    rows = [row(step) for step in range(0, STEPS + 1, STEPS // 10)]
    recalls = [row["recall"] for row in rows]
    return {
        "pairs": int(pairs.sum()),
        "aligned": int(aligned.sum()),
        "rows": rows,
        "best": row(curve["f"].index(max(curve["f"]))),
        "rdr": round(recall_decrease_rate(recalls), 4),
        "rdr_relative": round(recall_decrease_rate(recalls, relative=True), 4),
    }


def _count(kinds: NDArray[np.integer[Any]], ticks: Ticks, size: int) -> Counts:
    """Pairs by kind and slot."""
    slots = ticks // (TICKS // STEPS) + 1
    cells = kinds.astype(np.intp) * (STEPS + 2) + slots if size > 1 else slots
    return np.bincount(cells, minlength=size * (STEPS + 2)).reshape(size, -1)


def evaluation_of(counted: Counted, scores: Scores, name: str, method: dict[str, str] | None) -> Evaluation:
    kinds = len(counted.modalities)
    pairs = _count(scores.pairs.modality_pair, scores.ticks, kinds)
    pairs[:, scores.rest + 1] += counted.per_modality_pair - pairs.sum(axis=1)
    by_modality = _count(counted.gold.modality_pair, scores.aligned, kinds)
    by_grade = _count(counted.grade[counted.aligned], scores.aligned, len(counted.labels))
    all_pairs, all_aligned = pairs.sum(axis=0), by_grade.sum(axis=0)
    curve = _curve(all_pairs, all_aligned)
    overall = _table(all_pairs, all_aligned, curve)

    def table(pairs: Counts, aligned: Counts) -> Table:
        is_whole = (pairs.sum(), aligned.sum()) == (overall["pairs"], overall["aligned"])
        return overall if is_whole else _table(pairs, aligned, _curve(pairs, aligned))

    return {
        "name": name,
        "method": method,
        "map": round(mean_average_precision(counted, scores), 6),
        "overall": overall,
        "labels": [
            {"label": label, **table(all_pairs, counts)}
            for label, counts in zip(counted.labels, by_grade, strict=True)
            if counts.any()
        ],
        "modalities": [
            {"modalities": names, **table(*counts)}
            for names, *counts in zip(counted.modalities, pairs, by_modality, strict=True)
        ],
        "curve": curve,
    }
