"""The agreement report, from counts of rating patterns."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from alignment_engine.agreement import coefficients
from alignment_engine.agreement.bootstrap import resample, summarise, undefined
from alignment_engine.arrays import Floats, Integers
from alignment_engine.errors import InputError
from alignment_engine.scales import BINARY

Pattern = tuple[tuple[str, int], ...]  # the (annotator, grade) pairs of one item
Counts = Counter[tuple[int, ...]]  # items by some of their grades

NO_OVERLAP = "No item was labelled by two annotators."
NOTHING_SHARED = "These annotators labelled no item in common."
_UNUSED_LABEL = "Nobody used this label on a shared item."
_NO_ORDER = "The order of the labels is not known. Give the scale, lowest first."
_NOMINAL = "These labels have no order."

_PAIR_KEYS = ("raw_agreement", "kappa", "kappa_linear", "kappa_quadratic", "ac1")
_TEAM_KEYS = ("raw_agreement", "alpha_nominal", "alpha_ordinal", "ac1", "fleiss_kappa")
NEED_ORDER = ("kappa_linear", "kappa_quadratic", "alpha_ordinal")
_RESAMPLES_FOR_ALL_PAIRS = 200_000  # 100 annotators make 4,950 pairs


class Tally(NamedTuple):
    given: dict[str, Counts]  # by each annotator's grade
    cells: dict[tuple[str, str], Counts]  # by the grades of each two annotators
    votes: Counts  # by all their grades, sorted, whoever gave them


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
    nominal: bool = False,
    by_pair: bool = True,
) -> dict[str, Any]:
    """Every agreement statistic, as plain JSON values.

    `patterns` says how many items show each pattern. `scale` is all the labels, lowest first, used or not,
    and a grade is an index into it. Grades from `aligned_from` up are aligned; the report's "binary" part
    repeats everything on aligned / not aligned, and is None when `aligned_from` is. With `ordered` false,
    the statistics that need an order are left undefined. So they are for `nominal` labels, which have no
    order to know, and whose report says so under "is_nominal". With `by_pair` false, "pairs" stays
    empty, which saves most of the time when a large team is reported on many times, as for each band.
    """
    if len(set(scale)) != len(scale):
        raise InputError(f"The scale {', '.join(scale)} names a label twice. List each once, lowest first.")
    if aligned_from is not None and not 0 < aligned_from < len(scale):
        raise InputError(f"The lowest aligned grade must be from 1 to {len(scale) - 1}, not {aligned_from}.")
    tally = tally_patterns(patterns, len(scale))
    no_order = _NOMINAL if nominal else "" if ordered else _NO_ORDER
    report = _section(tally, scale, no_order, by_pair) | {"aligned_labels": None, "binary": None}
    if nominal:
        report["is_nominal"] = True
    if aligned_from is not None:
        binary = Tally(
            {annotator: _to_binary(counts, aligned_from) for annotator, counts in tally.given.items()},
            {pair: _to_binary(counts, aligned_from) for pair, counts in tally.cells.items()},
            _to_binary(tally.votes, aligned_from),
        )
        report["aligned_labels"] = list(scale[aligned_from:])
        report["binary"] = _section(binary, BINARY, "", by_pair)
    return report


def tally_patterns(patterns: Mapping[Pattern, int], grades: int) -> Tally:
    given, cells, votes = tally = Tally(defaultdict(Counter), defaultdict(Counter), Counter())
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
    return tally


def _to_binary(counts: Counts, aligned_from: int) -> Counts:
    merged: Counts = Counter()
    for grades, count in counts.items():
        merged[tuple(int(grade >= aligned_from) for grade in grades)] += count
    return merged


def _section(tally: Tally, scale: Sequence[str], no_order: str, by_pair: bool) -> dict[str, Any]:
    """The statistics on one scale. `no_order` is the reason that it has no weighted ones, if so."""
    given, cells, votes = tally
    annotators = sorted(given)
    resamples = _RESAMPLES_FOR_ALL_PAIRS // max(len(cells), 1)
    pairs = [
        {"annotators": list(pair), **_pair(cells.get(pair, Counter()), scale, resamples)}
        for pair in combinations(annotators if by_pair else [], 2)
    ]
    team = _team(votes, scale)
    if no_order:
        for part in (team, *pairs):
            part.update({key: undefined(no_order, part["n"]) for key in NEED_ORDER if key in part})
    # Two annotators have no first and second across a team, so each comparison is counted both ways.
    confusion = _confusion(cells.values(), len(scale))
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


def _confusion(pairs: Iterable[Counts], grades: int) -> Integers:
    matrix = np.zeros((grades, grades), dtype=np.int64)
    for cells in pairs:
        for cell, count in cells.items():
            matrix[cell] += count
    return matrix


def _pair(cells: Counts, scale: Sequence[str], resamples: int) -> dict[str, Any]:
    confusion = _confusion([cells], len(scale))
    if not cells:
        return _all_undefined(_PAIR_KEYS, scale, NOTHING_SHARED) | {"confusion": confusion.tolist()}
    first, second = confusion.nonzero()
    weights = resample(confusion[first, second], resamples)
    samples = coefficients.two_raters(weights, first, second, len(scale))
    with_label = confusion.sum(axis=0) + confusion.sum(axis=1) - confusion.diagonal()
    return _statistics(samples, cells.total(), scale, with_label) | {"confusion": confusion.tolist()}


def _team(votes: Counts, scale: Sequence[str]) -> dict[str, Any]:
    shared = sorted(grades for grades in votes if len(grades) > 1)  # sorted, so row order cannot matter
    if not shared:
        return _all_undefined(_TEAM_KEYS, scale, NO_OVERLAP) | {"fleiss_raters": 0}
    counts = np.array([votes[grades] for grades in shared])
    table = np.array([np.bincount(grades, minlength=len(scale)) for grades in shared], dtype=float)
    samples = coefficients.many_raters(resample(counts), table)
    team = _statistics(samples, int(counts.sum()), scale, counts @ (table > 0))

    raters = max(map(len, shared))
    full = table.sum(axis=1) == raters
    kappas = coefficients.fleiss_kappa(resample(counts[full]), table[full])
    return {**team, **summarise({"fleiss_kappa": kappas}, int(counts[full].sum())), "fleiss_raters": raters}


def _statistics(
    samples: dict[str, Floats], n: int, scale: Sequence[str], with_label: Integers
) -> dict[str, Any]:
    """Summarise the samples. `with_label` counts the items that anyone gave each label."""
    per_label: dict[str, Any] = {}
    for label, values, count in zip(scale, samples.pop("per_label").T, with_label.tolist(), strict=True):
        per_label |= summarise({label: values}, count, _UNUSED_LABEL)
    return {"n": n, **summarise(samples, n), "per_label": per_label}


def _all_undefined(keys: Sequence[str], scale: Sequence[str], reason: str) -> dict[str, Any]:
    per_label = {label: undefined(reason) for label in scale}
    return {"n": 0, **{key: undefined(reason) for key in keys}, "per_label": per_label}
