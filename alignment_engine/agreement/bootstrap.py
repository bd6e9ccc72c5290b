"""Percentile intervals from resampling items."""

import math
from typing import TypedDict

import numpy as np

from alignment_engine.arrays import Floats, Integers

MAX_RESAMPLES = 2000
MIN_RESAMPLES = 200
_ONE_LABEL = "Only one label was used, so agreement cannot be told apart from chance."


class Statistic(TypedDict):
    value: float | None
    low: float | None  # the 95% interval
    high: float | None
    n: int  # items behind the value
    reason: str | None  # why there is no value


def undefined(reason: str, n: int = 0) -> Statistic:
    return {"value": None, "low": None, "high": None, "n": n, "reason": reason}


def resample(counts: Integers, resamples: int = MAX_RESAMPLES) -> Floats:
    """The counts themselves in row 0, then one resample of the items per row.

    Drawing n items with replacement is one multinomial draw over the patterns, so the cost does not
    grow with n. One item has no spread to estimate, and gets no resamples.
    """
    total = int(counts.sum())
    if total < 2:
        return counts[None, :].astype(float)
    resamples = min(MAX_RESAMPLES, max(MIN_RESAMPLES, resamples))
    draws = np.random.default_rng(0).multinomial(total, counts / total, size=resamples)
    return np.vstack([counts, draws]).astype(float)


def summarise(samples: dict[str, Floats], n: int, reason: str = _ONE_LABEL) -> dict[str, Statistic]:
    """Each named statistic with its interval, from its values on the rows that `resample` gave.

    Resamples in which a statistic is undefined are left out of its interval.
    """
    statistics = dict.fromkeys(samples, undefined(reason, n))
    for name, values in samples.items():
        if not math.isnan(value := values.item(0)):
            low = high = None
            if len(ordered := np.sort(values[1:][~np.isnan(values[1:])])):
                tail = int(0.025 * len(ordered))
                low = _round(min(value, ordered.item(tail)))
                high = _round(max(value, ordered.item(-1 - tail)))
            statistics[name] = {"value": _round(value), "low": low, "high": high, "n": n, "reason": None}
    return statistics


def _round(value: float) -> float:
    # Rounding hides the last bits, which differ between machines. Adding 0.0 turns -0.0 into 0.0.
    return round(value, 12) + 0.0
