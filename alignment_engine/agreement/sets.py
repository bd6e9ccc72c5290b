"""Agreement where an answer is a set, such as a segment's topics. Two answers agree only when they are equal.

There can be as many different answers as items, so the tables of votes are sparse.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from alignment_engine.agreement.bootstrap import resample, summarise, undefined
from alignment_engine.agreement.coefficients import alpha_nominal, cohen_kappa, fleiss_kappa, raw_agreement
from alignment_engine.agreement.report import NO_OVERLAP, NOTHING_SHARED, Counts, tally_patterns
from alignment_engine.arrays import Floats

_NO_ORDER = "These answers have no order."
_MAX_CELLS = 2_000_000  # resamples x patterns


def set_agreement(items: Iterable[Mapping[str, Hashable]], *, by_pair: bool = True) -> dict[str, Any]:
    """The nominal statistics of `agreement_report`, given each item's answers by annotator."""
    numbers: dict[Hashable, int] = {}
    patterns = Counter(
        tuple((name, numbers.setdefault(item[name], len(numbers))) for name in sorted(item)) for item in items
    )
    given, cells, votes = tally_patterns(patterns, len(numbers))
    pairs = [
        {"annotators": list(pair), **_pair(cells[pair], len(cells))}
        for pair in combinations(sorted(given) if by_pair else [], 2)
    ]
    shared = Counter({answers: count for answers, count in votes.items() if len(answers) > 1})
    return {"annotators": sorted(given), **_team(shared), "pairs": pairs}


def _pair(cells: Counts, annotator_pairs: int) -> dict[str, Any]:
    n = cells.total()
    found = dict.fromkeys(("raw_agreement", "kappa"), undefined(NOTHING_SHARED))
    if cells:
        shares, width = _resample(cells, annotator_pairs) / n, max(map(max, cells)) + 1
        first, second = (shares @ _votes(([cell[side]] for cell in cells), width) for side in (0, 1))
        differ = np.array([a != b for a, b in cells])
        kappa = cohen_kappa(shares, differ, first, second)
        found = summarise({"raw_agreement": shares @ ~differ, "kappa": kappa}, n)
    return {"n": n, **found, **dict.fromkeys(("kappa_linear", "kappa_quadratic"), undefined(_NO_ORDER, n))}


def _team(shared: Counts) -> dict[str, Any]:
    n = shared.total()
    found = dict.fromkeys(("raw_agreement", "fleiss_kappa", "alpha_nominal"), undefined(NO_OVERLAP))
    if shared:
        raters, width = max(map(len, shared)), max(map(max, shared)) + 1
        weights, votes = _resample(shared), _votes(shared, width)
        found |= summarise({"raw_agreement": raw_agreement(weights, votes)}, n)
        found |= summarise({"alpha_nominal": alpha_nominal(weights, votes)}, n)
        full = Counter({answers: count for answers, count in shared.items() if len(answers) == raters})
        found |= summarise({"fleiss_kappa": fleiss_kappa(_resample(full), _votes(full, width))}, full.total())
    return {"n": n, **found, "alpha_ordinal": undefined(_NO_ORDER, n)}


def _resample(counts: Counts, annotator_pairs: int = 1) -> Floats:
    return resample(np.array(list(counts.values())), _MAX_CELLS // (len(counts) * annotator_pairs))


def _votes(patterns: Iterable[Iterable[int]], width: int) -> sparse.csr_array:
    """How often each pattern holds each answer."""
    rows, columns = np.array([(row, answer) for row, answers in enumerate(patterns) for answer in answers]).T
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(rows[-1] + 1, width))
