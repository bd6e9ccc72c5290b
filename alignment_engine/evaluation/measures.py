"""Retrieved pairs, precision, recall, F, MAP and RDR (thesis 4.3.1 and 5.5.1)."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from alignment_engine.bands import TICKS
from alignment_engine.evaluation.gold import UNSCORED, Counted, Ticks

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


def mean_average_precision(counted: Counted, ticks: Ticks) -> float:
    """Each segment with an aligned partner is a query. Tied partners share the last rank among them."""
    aligned = counted.aligned
    queries = np.concatenate([counted.a[aligned], counted.b[aligned]])
    own = np.tile(ticks[aligned], 2)
    # Only a pair that reaches one of the query's aligned partners can push it down.
    floor = np.full(counted.size, TICKS + 1, dtype=np.int32)
    np.minimum.at(floor, queries, np.maximum(own, 1))
    span = TICKS + 2
    dtype: Any = np.int32 if (counted.size + 1) * span < 2**31 else np.int64
    rivals = []
    for side in (counted.a, counted.b):
        reach = np.flatnonzero(ticks >= floor.take(side))
        rivals.append(side.take(reach).astype(dtype) * span + ticks.take(reach))
    keys = np.sort(queries.astype(dtype) * span + own + 1) - 1
    queries, own = np.divmod(keys + 1, span)
    own -= 1

    def at_or_above(ranked: NDArray[np.integer[Any]]) -> NDArray[np.intp]:
        return np.searchsorted(ranked, queries * span + TICKS, "right") - np.searchsorted(ranked, keys)

    ranks = at_or_above(np.sort(np.concatenate(rivals)))
    # A score of 0 is common, and ties with all the query's scored pairs, so those need no sorting.
    scored = counted.partners
    if ticks.min() == UNSCORED:
        scored = np.bincount(np.append(counted.a[ticks >= 0], counted.b[ticks >= 0]), minlength=counted.size)
    ranks = np.where(own == 0, scored[queries], ranks)
    precision = np.where(own == UNSCORED, 0, at_or_above(keys) / np.maximum(ranks, 1))
    partners = np.bincount(queries)
    return float((precision / partners[queries]).sum() / np.count_nonzero(partners))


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


def _table(pairs: Counts, aligned: Counts) -> Table:
    curve = _curve(pairs, aligned)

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


def evaluation_of(counted: Counted, ticks: Ticks, name: str, method: dict[str, str] | None) -> Evaluation:
    slots = ticks // (TICKS // STEPS) + 1

    def count(kinds: NDArray[np.integer[Any]], slots: Ticks, size: int) -> Counts:
        cells = kinds.astype(np.intp) * (STEPS + 2) + slots if size > 1 else slots
        return np.bincount(cells, minlength=size * (STEPS + 2)).reshape(size, -1)

    aligned, kinds = counted.aligned, len(counted.modalities)
    pairs = count(counted.modality_pair, slots, kinds)
    by_modality = count(counted.modality_pair[aligned], slots[aligned], kinds)
    by_grade = count(counted.grade[aligned], slots[aligned], len(counted.labels))
    all_pairs, all_aligned = pairs.sum(axis=0), by_grade.sum(axis=0)
    return {
        "name": name,
        "method": method,
        "map": round(mean_average_precision(counted, ticks), 6),
        "overall": _table(all_pairs, all_aligned),
        "labels": [
            {"label": label, **_table(all_pairs, counts)}
            for label, counts in zip(counted.labels, by_grade, strict=True)
            if counts.any()
        ],
        "modalities": [
            {"modalities": names, **_table(*counts)}
            for names, *counts in zip(counted.modalities, pairs, by_modality, strict=True)
        ],
        "curve": _curve(all_pairs, all_aligned),
    }
