"""Scored pairs and their bands.

A candidate's score is a whole number of ticks, 0.00001 each. That is coarser than the error of the
arithmetic, so a true 0.7 is 0.7, and score, threshold, histogram and band all read the same integer.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from alignment_engine.arrays import Flags, Floats, Integers

TICKS = 100_000
BANDS = 10
BINS = 100  # of a histogram of scores


class Scored(NamedTuple):
    """Pairs as positions in a list of segments, with a < b."""

    a: Integers
    b: Integers
    score: Floats

    def take(self, which: Integers | Flags | slice) -> "Scored":
        return Scored(self.a[which], self.b[which], self.score[which])

    def reading_order(self) -> Integers:
        """The permutation that sorts the pairs by (a, b)."""
        return np.argsort(self.a.astype(np.int64) << 31 | self.b)


def join(chunks: Iterable[Scored]) -> Scored:
    empty = Scored(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
    return Scored(*map(np.concatenate, zip(empty, *chunks, strict=True)))


def to_ticks(scores: ArrayLike) -> NDArray[np.int32]:
    return np.rint(np.multiply(scores, TICKS, dtype=np.float64)).astype(np.int32)


def lowest_tick(threshold: float) -> int:
    """The first tick at or above `threshold`."""
    return math.ceil(threshold * TICKS - 1e-6)


def band_of(scores: ArrayLike) -> NDArray[np.int32]:
    """0 to 9. The lower edge is inside, and the top band holds 1.0."""
    return band_of_ticks(to_ticks(scores))


def band_of_ticks(ticks: NDArray[np.int32]) -> NDArray[np.int32]:
    return np.clip(ticks // (TICKS // BANDS), 0, BANDS - 1)


def bin_of(scores: ArrayLike) -> NDArray[np.int32]:
    """0 to 99, with edges as for bands."""
    return np.minimum(to_ticks(scores) // (TICKS // BINS), BINS - 1)


def band_name(band: int) -> str:
    return f"{band / BANDS:.1f}-{(band + 1) / BANDS:.1f}"
