"""Agreement coefficients over counts of items, for many resamples at once.

Every function takes `weights`, of shape (samples, kinds): how many items of each kind a sample holds. It
returns one value per sample for each statistic, and NaN where that statistic is undefined.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def two_raters(weights: Floats, first: Integers, second: Integers, grades: int) -> dict[str, Floats]:
    """Statistics of two annotators, who gave kind i the grades `first[i]` and `second[i]`.

    Kappa is 1 - observed / expected disagreement. Grades i and j disagree by [i != j] (Cohen 1960), or by
    |i - j| or (i - j)² (Cohen 1968). `per_label` has shape (samples, grades).
    """
    one_hot = np.eye(grades)
    total = weights.sum(axis=1, keepdims=True)
    shares = _ratio(weights, total)
    rows, columns = shares @ one_hot[first], shares @ one_hot[second]
    same = shares @ (one_hot[first] * one_hot[second])
    steps = np.abs(np.subtract.outer(np.arange(grades), np.arange(grades))).astype(float)

    def kappa(cost: Floats) -> Floats:
        return 1 - _ratio(shares @ cost[first, second], ((rows @ cost) * columns).sum(axis=1))

    return {
        "raw_agreement": same.sum(axis=1),
        "kappa": kappa(1 - one_hot),
        "kappa_linear": kappa(steps),
        "kappa_quadratic": kappa(steps**2),
        "ac1": _ac1(same.sum(axis=1), (rows + columns) / 2),
        "per_label": _ratio(2 * same, rows + columns),
    }


def many_raters(weights: Floats, votes: Floats) -> dict[str, Floats]:
    """Statistics of a whole team. `votes[i, g]` annotators, two or more in all, gave kind i the grade g.

    Alpha is 1 - observed / expected disagreement over the coincidence matrix (Krippendorff 2004).
    """
    raters = votes.sum(axis=1, keepdims=True)
    items = weights.sum(axis=1)
    matches = votes * (votes - 1) / (raters - 1)  # each kind's part of the coincidence matrix's diagonal
    same, used = weights @ matches, weights @ votes
    total = used.sum(axis=1)
    raw = _ratio(weights @ (matches / raters).sum(axis=1), items)
    return {
        "raw_agreement": raw,
        "alpha_nominal": 1
        - _ratio((total - 1) * (total - same.sum(axis=1)), total**2 - (used**2).sum(axis=1)),
        "alpha_ordinal": _alpha_ordinal(weights, votes, used),
        "ac1": _ac1(raw, _ratio(weights @ (votes / raters), items[:, None])),
        "per_label": _ratio(same, used),
    }


def fleiss(weights: Floats, votes: Floats) -> Floats:
    """Fleiss's (1971) kappa. Every row of `votes` has the same sum."""
    raters = votes.sum(axis=1)
    observed = _ratio(
        weights @ ((votes * (votes - 1)).sum(axis=1) / (raters * (raters - 1))), weights.sum(axis=1)
    )
    used = weights @ votes
    expected = _ratio((used**2).sum(axis=1), used.sum(axis=1) ** 2)
    return _ratio(observed - expected, 1 - expected)


def _alpha_ordinal(weights: Floats, votes: Floats, used: Floats) -> Floats:
    # The ordinal distance is the squared difference of two grades' mean ranks. A sum of squared differences
    # over all pairs is 2 (n Σx² - (Σx)²), so no grades x grades matrix per sample is needed.
    total = used.sum(axis=1)
    ranks = used.cumsum(axis=1) - used / 2 - total[:, None] / 2
    raters = votes.sum(axis=1)
    within = (raters * (ranks**2 @ votes.T) - (ranks @ votes.T) ** 2) / (raters - 1)
    between = total * (used * ranks**2).sum(axis=1)  # the ranks are centred, so Σx is 0
    return 1 - _ratio((total - 1) * (weights * within).sum(axis=1), between)


def _ac1(observed: Floats, shares: Floats) -> Floats:
    """Gwet's (2008) AC1: chance agreement is Σ p (1 - p) / (grades - 1)."""
    expected = (shares * (1 - shares)).sum(axis=1) / max(shares.shape[1] - 1, 1)
    return _ratio(observed - expected, 1 - expected)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 0, bottom, np.nan)
