"""The agreement report, from counts of rating patterns."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from alignment_engine.agreement import coefficients
from alignment_engine.agreement.bootstrap import Statistic, resample, summarise, undefined
from alignment_engine.agreement.coefficients import Floats, Integers
from alignment_engine.errors import InputError
from alignment_engine.scales import BINARY

Pattern = tuple[tuple[str, int], ...]  # the (annotator, grade) pairs of one item
Cells = Counter[tuple[int, int]]  # items by the grades that two annotators gave
Votes = Counter[tuple[int, ...]]  # items by their sorted grades, whoever gave them

NO_OVERLAP = "No item was labelled by two annotators."
NOTHING_SHARED = "These annotators labelled no item in common."
ONE_LABEL = "Only one label was used, so agreement cannot be told apart from chance."
UNUSED_LABEL = "Nobody used this label on a shared item."
NO_ORDER = "The order of the labels is not known. Give the scale, lowest first."

_PAIR_KEYS = ("raw_agreement", "kappa", "kappa_linear", "kappa_quadratic", "ac1")
_TEAM_KEYS = ("raw_agreement", "alpha_nominal", "alpha_ordinal", "ac1")
_NEED_ORDER = ("kappa_linear", "kappa_quadratic", "alpha_ordinal")
_RESAMPLES = 2000
_FEWEST_RESAMPLES = 200
_RESAMPLES_FOR_ALL_PAIRS = 200_000  # 100 annotators make 4,950 pairs


def count_patterns(rows: Iterable[tuple[Hashable, str, str]], scale: Sequence[str]) -> Counter[Pattern]:
    """Count the patterns in (item, annotator, label) rows. An annotator has one label per item."""
    grades = {label: grade for grade, label in enumerate(scale)}
    items: dict[Hashable, dict[str, int]] = defaultdict(dict)
    for item, annotator, label in rows:
        if label not in grades:
            raise InputError(f"The label {label!r} of item {item} is not on the scale {', '.join(scale)}.")
        if items[item].setdefault(annotator, grades[label]) != grades[label]:
            raise InputError(f"{annotator} has two different labels for item {item}. Keep one of them.")
    return Counter(tuple(sorted(given.items())) for given in items.values())


def agreement_report(
    patterns: Mapping[Pattern, int],
    scale: Sequence[str],
    aligned_from: int | None = 1,
    *,
    ordered: bool = True,
    by_pair: bool = True,
    seed: int = 0,
) -> dict[str, Any]:
    """Every agreement statistic, as plain JSON values.

    `patterns` says how many items show each pattern. `scale` is all the labels, lowest first, used or not,
    and a grade is an index into it. Grades from `aligned_from` up are aligned; the report's "binary" part
    repeats everything on aligned / not aligned, and is None when `aligned_from` is. With `ordered` false,
    the statistics that need an order are left undefined. With `by_pair` false, "pairs" stays empty, which
    saves most of the time when a large team is reported on many times, as for each band.
    """
    if len(set(scale)) != len(scale):
        raise InputError(f"The scale {', '.join(scale)} names a label twice. List each once, lowest first.")
    if aligned_from is not None and not 0 < aligned_from < len(scale):
        raise InputError(f"The lowest aligned grade must be from 1 to {len(scale) - 1}, not {aligned_from}.")
    given, cells, votes = _tally(patterns, len(scale))
    report = _section(given, cells, votes, scale, ordered, by_pair, seed)
    report["aligned_labels"] = report["binary"] = None
    if aligned_from is not None:
        side = [int(grade >= aligned_from) for grade in range(len(scale))]
        report["aligned_labels"] = list(scale[aligned_from:])
        report["binary"] = _section(
            {annotator: _merge(counts, side) for annotator, counts in given.items()},
            {pair: _merge(counts, side) for pair, counts in cells.items()},
            _merge(votes, side),
            BINARY,
            True,
            by_pair,
            seed,
        )
    return report


def _tally(
    patterns: Mapping[Pattern, int], grades: int
) -> tuple[dict[str, Votes], dict[tuple[str, str], Cells], Votes]:
    given: dict[str, Votes] = defaultdict(Counter)
    cells: dict[tuple[str, str], Cells] = defaultdict(Counter)
    votes: Votes = Counter()
    for pattern, count in patterns.items():
        if count <= 0 or not pattern:
            continue
        for annotator, grade in pattern:
            if not 0 <= grade < grades:
                raise InputError(f"{annotator} gave grade {grade}, but grades run from 0 to {grades - 1}.")
            given[annotator][grade,] += count
        for (a, first), (b, second) in combinations(sorted(pattern), 2):
            if a == b:
                raise InputError(f"{a} has two labels for one item. Keep one of them.")
            cells[a, b][first, second] += count
        votes[tuple(sorted(grade for _, grade in pattern))] += count
    return given, cells, votes


def _merge(counts: Counter[Any], side: list[int]) -> Counter[Any]:
    merged: Counter[Any] = Counter()
    for grades, count in counts.items():
        merged[tuple(side[grade] for grade in grades)] += count
    return merged


def _section(
    given: Mapping[str, Votes],
    cells: Mapping[tuple[str, str], Cells],
    votes: Votes,
    scale: Sequence[str],
    ordered: bool,
    by_pair: bool,
    seed: int,
) -> dict[str, Any]:
    annotators = sorted(given)
    resamples = min(_RESAMPLES, max(_FEWEST_RESAMPLES, _RESAMPLES_FOR_ALL_PAIRS // max(len(cells), 1)))
    pairs = [
        {"annotators": list(pair), **_pair(cells.get(pair, Counter()), scale, resamples, seed)}
        for pair in combinations(annotators if by_pair else [], 2)
    ]
    team = _team(votes, scale, seed)
    if not ordered:
        for part in (team, *pairs):
            part.update({key: undefined(NO_ORDER, part["n"]) for key in _NEED_ORDER if key in part})
    # Two annotators have no first and second across a team, so each comparison is counted both ways.
    pooled: Cells = Counter()
    for counts in cells.values():
        pooled.update(counts)
    confusion = _matrix(pooled, len(scale))
    return {
        "scale": list(scale),
        "annotators": annotators,
        "items": votes.total(),
        "judgments": sum(counts.total() for counts in given.values()),
        "label_counts": {
            name: {label: given[name][grade,] for grade, label in enumerate(scale)} for name in annotators
        },
        **team,
        "confusion": (confusion + confusion.T).tolist(),
        "pairs": pairs,
    }


def _matrix(cells: Cells, grades: int) -> Integers:
    matrix = np.zeros((grades, grades), dtype=np.int64)
    for cell, count in cells.items():
        matrix[cell] = count
    return matrix


def _pair(cells: Cells, scale: Sequence[str], resamples: int, seed: int) -> dict[str, Any]:
    confusion = _matrix(cells, len(scale))
    if not cells:
        return {**_nothing(_PAIR_KEYS, scale, NOTHING_SHARED), "confusion": confusion.tolist()}
    first, second = confusion.nonzero()
    weights = resample(confusion[first, second], resamples, seed)
    samples = coefficients.two_raters(weights, first, second, len(scale))
    with_label = confusion.sum(axis=0) + confusion.sum(axis=1) - confusion.diagonal()
    return {
        **_statistics(samples, cells.total(), scale, with_label.tolist()),
        "confusion": confusion.tolist(),
    }


def _team(votes: Votes, scale: Sequence[str], seed: int) -> dict[str, Any]:
    kinds = sorted(grades for grades in votes if len(grades) > 1)  # sorted, so row order cannot matter
    if not kinds:
        return {**_nothing((*_TEAM_KEYS, "fleiss_kappa"), scale, NO_OVERLAP), "fleiss_raters": 0}
    counts = np.array([votes[grades] for grades in kinds])
    table = np.array([np.bincount(grades, minlength=len(scale)) for grades in kinds], dtype=float)
    samples = coefficients.many_raters(resample(counts, _RESAMPLES, seed), table)
    team = _statistics(samples, int(counts.sum()), scale, (counts @ (table > 0)).tolist())

    raters = max(map(len, kinds))
    full = table.sum(axis=1) == raters
    kappas = coefficients.fleiss(resample(counts[full], _RESAMPLES, seed), table[full])
    team["fleiss_kappa"] = summarise(kappas[:, None], [int(counts[full].sum())], ONE_LABEL)[0]
    return {**team, "fleiss_raters": raters}


def _statistics(
    samples: dict[str, Floats], n: int, scale: Sequence[str], with_label: list[int]
) -> dict[str, Any]:
    per_label = summarise(samples.pop("per_label"), with_label, UNUSED_LABEL)
    overall = summarise(np.column_stack(list(samples.values())), [n] * len(samples), ONE_LABEL)
    return {
        "n": n,
        **dict(zip(samples, overall, strict=True)),
        "per_label": dict(zip(scale, per_label, strict=True)),
    }


def _nothing(keys: Sequence[str], scale: Sequence[str], reason: str) -> dict[str, Any]:
    per_label: dict[str, Statistic] = {label: undefined(reason) for label in scale}
    return {"n": 0, **{key: undefined(reason) for key in keys}, "per_label": per_label}
