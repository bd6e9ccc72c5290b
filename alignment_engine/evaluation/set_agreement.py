"""Agreement where an answer is a set, such as a segment's topics. Two answers agree only when they are equal.

There can be as many different answers as items, so the tables of answers are sparse.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from alignment_engine.agreement.bootstrap import Statistic, resample, summarise, undefined
from alignment_engine.agreement.report import NO_OVERLAP, NOTHING_SHARED, ONE_LABEL
from alignment_engine.scoring.spaces import Floats

Item = Mapping[str, Hashable]  # each annotator's answer
Kinds = Counter[tuple[int, ...]]  # items by their numbered answers

NO_ORDER = "These answers have no order."
_CELLS = 2_000_000  # resamples x kinds of item


def set_agreement(items: Iterable[Item], *, by_pair: bool = True) -> dict[str, Any]:
    """The nominal statistics of `agreement_report`, under the same keys."""
    numbers: dict[Hashable, int] = {}
    annotators: set[str] = set()
    cells: dict[tuple[str, str], Kinds] = defaultdict(Counter)
    votes: Kinds = Counter()
    for item in items:
        annotators.update(item)
        given = [(name, numbers.setdefault(item[name], len(numbers))) for name in sorted(item)]
        for (a, first), (b, second) in combinations(given if by_pair else [], 2):
            cells[a, b][first, second] += 1
        if len(given) > 1:
            votes[tuple(sorted(answer for _, answer in given))] += 1
    pairs = [
        {"annotators": list(pair), **_pair(cells[pair], len(cells))}
        for pair in combinations(sorted(annotators) if by_pair else [], 2)
    ]
    return {"annotators": sorted(annotators), **_team(votes), "pairs": pairs}


def _weights(kinds: Kinds, share: int = 1) -> Floats:
    resamples = min(2000, max(200, _CELLS // (len(kinds) * share)))
    return resample(np.array(list(kinds.values())), resamples, seed=0)


def _table(answers: Iterable[Iterable[int]], width: int) -> sparse.csr_array:
    """How often each kind of item holds each answer."""
    rows, columns = np.array([(row, answer) for row, own in enumerate(answers) for answer in own]).T
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(rows[-1] + 1, width))


def _beyond_chance(observed: Floats, expected: Floats) -> Floats:
    return (observed - expected) / np.where(expected < 1 - 1e-12, 1 - expected, np.nan)


def _statistic(samples: Floats, n: int) -> Statistic:
    return summarise(samples[:, None], [n], ONE_LABEL)[0]


def _pair(cells: Kinds, share: int) -> dict[str, Any]:
    n = cells.total()
    found = dict.fromkeys(("raw_agreement", "kappa"), undefined(NOTHING_SHARED))
    if cells:
        shares, width = _weights(cells, share) / n, max(map(max, cells)) + 1
        first, second = (shares @ _table(([cell[side]] for cell in cells), width) for side in (0, 1))
        same = shares @ np.array([a == b for a, b in cells])
        kappa = _beyond_chance(same, (first * second).sum(axis=1))
        found = {"raw_agreement": _statistic(same, n), "kappa": _statistic(kappa, n)}
    return {"n": n, **found, **dict.fromkeys(("kappa_linear", "kappa_quadratic"), undefined(NO_ORDER, n))}


def _team(votes: Kinds) -> dict[str, Any]:
    n = votes.total()
    found = dict.fromkeys(("raw_agreement", "fleiss_kappa", "alpha_nominal"), undefined(NO_OVERLAP))
    if votes:
        weights, raters, agreeing, used = _tallies(votes)
        total = weights @ raters
        chance = (used * (used - 1)).sum(axis=1) / (total * (total - 1))
        found["raw_agreement"] = _statistic(weights @ agreeing / n, n)
        found["alpha_nominal"] = _statistic(_beyond_chance(weights @ (agreeing * raters) / total, chance), n)
        full = Counter({kind: count for kind, count in votes.items() if len(kind) == raters.max()})
        weights, raters, agreeing, used = _tallies(full)
        chance = (used**2).sum(axis=1) / (weights @ raters) ** 2
        found["fleiss_kappa"] = _statistic(
            _beyond_chance(weights @ agreeing / full.total(), chance), full.total()
        )
    return {"n": n, **found, "alpha_ordinal": undefined(NO_ORDER, n)}


def _tallies(votes: Kinds) -> tuple[Floats, Floats, Floats, Floats]:
    """Resamples; each kind's raters and share of agreeing pairs; and each resample's use of each answer."""
    weights, table = _weights(votes), _table(votes, max(map(max, votes)) + 1)
    raters = table.sum(axis=1)
    return weights, raters, ((table * table).sum(axis=1) - raters) / (raters * (raters - 1)), weights @ table
