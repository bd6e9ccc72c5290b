"""Agreement coefficients over counts of items, for many resamples at once.

Items that got the same labels are one pattern. `weights`, of shape (samples, patterns), says how many items
of each pattern a sample holds. `votes[i, g]` annotators, two or more in all, gave pattern i the grade g.
Each statistic has one value per sample, which is NaN where it is undefined.
"""

import numpy as np

from alignment_engine.arrays import Flags, Floats, Integers, Matrix


def two_raters(weights: Floats, first: Integers, second: Integers, grades: int) -> dict[str, Floats]:
    """Statistics of two annotators, who gave pattern i the grades `first[i]` and `second[i]`.

    In weighted kappa, grades i and j disagree by |i - j| or (i - j)² (Cohen 1968).
    `per_label` has shape (samples, grades).
    """
    one_hot = np.eye(grades)
    shares = ratio(weights, weights.sum(axis=1, keepdims=True))
    rows, columns = shares @ one_hot[first], shares @ one_hot[second]
    same = shares @ (one_hot[first] * one_hot[second])
    steps = np.abs(np.subtract.outer(np.arange(grades), np.arange(grades))).astype(float)

    def weighted_kappa(cost: Floats) -> Floats:
        return 1 - ratio(shares @ cost[first, second], ((rows @ cost) * columns).sum(axis=1))

    return {
        "raw_agreement": same.sum(axis=1),
        "kappa": cohen_kappa(shares, first != second, rows, columns),
        "kappa_linear": weighted_kappa(steps),
        "kappa_quadratic": weighted_kappa(steps**2),
        "ac1": _ac1(same.sum(axis=1), (rows + columns) / 2),
        "per_label": ratio(2 * same, rows + columns),
    }


def many_raters(weights: Floats, votes: Floats) -> dict[str, Floats]:
    """Statistics of a whole team, except Fleiss's kappa."""
    raters = votes.sum(axis=1, keepdims=True)
    raw, used = raw_agreement(weights, votes), weights @ votes
    return {
        "raw_agreement": raw,
        "alpha_nominal": alpha_nominal(weights, votes),
        "alpha_ordinal": _alpha_ordinal(weights, votes, used),
        "ac1": _ac1(raw, ratio(weights @ (votes / raters), weights.sum(axis=1, keepdims=True))),
        "per_label": ratio(weights @ (votes * (votes - 1) / (raters - 1)), used),
    }


def cohen_kappa(shares: Floats, differ: Flags, first: Floats, second: Floats) -> Floats:
    """Cohen's (1960) kappa, from the shares of each pattern, and of each label for the two annotators."""
    expected = (first * (second.sum(axis=1, keepdims=True) - second)).sum(axis=1)
    return 1 - ratio(shares @ differ, expected)


def raw_agreement(weights: Floats, votes: Matrix) -> Floats:
    return ratio(weights @ _agreeing_share(votes), weights.sum(axis=1))


def alpha_nominal(weights: Floats, votes: Matrix) -> Floats:
    """Krippendorff's (2004) alpha: 1 - observed / expected disagreement over the coincidence matrix."""
    used, same = weights @ votes, weights @ (_agreeing_share(votes) * votes.sum(axis=1))
    total = used.sum(axis=1)
    return 1 - ratio((total - 1) * (total - same), total**2 - (used**2).sum(axis=1))


def fleiss_kappa(weights: Floats, votes: Matrix) -> Floats:
    """Fleiss's (1971) kappa. Every row of `votes` has the same sum."""
    used = weights @ votes
    expected = ratio((used**2).sum(axis=1), used.sum(axis=1) ** 2)
    return ratio(raw_agreement(weights, votes) - expected, 1 - expected)


def _agreeing_share(votes: Matrix) -> Floats:
    """Per pattern, the share of its pairs of annotators that agree."""
    raters = votes.sum(axis=1)
    return ((votes * votes).sum(axis=1) - raters) / (raters * (raters - 1))


def _alpha_ordinal(weights: Floats, votes: Floats, used: Floats) -> Floats:
    # The ordinal distance is the squared difference of two grades' mean ranks. A sum of squared differences
    # over all pairs is 2 (n Σx² - (Σx)²), so no grades x grades matrix per sample is needed.
    total = used.sum(axis=1)
    ranks = used.cumsum(axis=1) - used / 2 - total[:, None] / 2
    raters = votes.sum(axis=1)
    within = (raters * (ranks**2 @ votes.T) - (ranks @ votes.T) ** 2) / (raters - 1)
    between = total * (used * ranks**2).sum(axis=1)  # the ranks are centred, so Σx is 0
    return 1 - ratio((total - 1) * (weights * within).sum(axis=1), between)


def _ac1(observed: Floats, shares: Floats) -> Floats:
    """Gwet's (2008) AC1: chance agreement is Σ p (1 - p) / (grades - 1)."""
    expected = (shares * (1 - shares)).sum(axis=1) / max(shares.shape[1] - 1, 1)
    return ratio(observed - expected, 1 - expected)


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    return numerator / np.where(denominator > 0, denominator, np.nan)
