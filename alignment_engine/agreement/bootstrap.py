"""Percentile intervals from resampling items."""

from typing import TypedDict

import numpy as np

from alignment_engine.agreement.coefficients import Floats, Integers


class Statistic(TypedDict):
    value: float | None
    low: float | None  # the 95% interval
    high: float | None
    n: int  # items behind the value
    reason: str | None  # why there is no value


def undefined(reason: str, n: int = 0) -> Statistic:
    return {"value": None, "low": None, "high": None, "n": n, "reason": reason}


def resample(counts: Integers, resamples: int, seed: int) -> Floats:
    """The counts themselves in row 0, then one resample of the items per row.

    Drawing n items with replacement is one multinomial draw over the kinds of item, so the cost does not
    grow with n. One item has no spread to estimate, and gets no resamples.
    """
    total = int(counts.sum())
    if total < 2:
        return counts[None, :].astype(float)
    draws = np.random.default_rng(seed).multinomial(total, counts / total, size=resamples)
    return np.vstack([counts, draws]).astype(float)


def summarise(samples: Floats, sizes: list[int], reason: str) -> list[Statistic]:
    """One statistic per column of `samples`, whose rows follow `resample`.

    Resamples in which a statistic is undefined are left out of its interval.
    """
    ordered = np.sort(samples[1:], axis=0)  # NaN sorts last
    usable = (~np.isnan(ordered)).sum(axis=0).tolist()
    statistics = []
    for column, (value, n, count) in enumerate(zip(samples[0].tolist(), sizes, usable, strict=True)):
        if np.isnan(value):
            statistics.append(undefined(reason, n))
            continue
        low = high = None
        if count:
            tail = int(0.025 * count)
            low = _tidy(min(value, ordered.item(tail, column)))
            high = _tidy(max(value, ordered.item(count - 1 - tail, column)))
        statistics.append({"value": _tidy(value), "low": low, "high": high, "n": n, "reason": None})
    return statistics


def _tidy(value: float) -> float:
    # Rounding hides the last bits, which differ between machines. Adding 0.0 turns -0.0 into 0.0.
    return round(value, 12) + 0.0
