"""Whether a gold was drawn from one method's candidates, which would flatter that method.

Gold found by reading thins out gradually as the score falls. Gold found among candidates stops dead
at the threshold, although pairs go on below it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alignment_engine.bands import TICKS, to_ticks
from alignment_engine.candidates import Plan, score_part
from alignment_engine.evaluation.gold import Counted, Gold
from alignment_engine.records import Segment
from alignment_engine.scoring import Method, fit
from alignment_engine.tiles import BINS

_WINDOW = 3  # bins on each side of the cut
_FEWEST_EXPECTED = 12
_STRAYS = 0.03  # a few pairs below the cut may have been added by hand


class Cliff(NamedTuple):
    expected: float  # gold pairs that would lie just below the threshold, if the gold went on
    threshold: float

    def warning(self, name: str) -> str:
        return (
            f"The gold stops abruptly at {self.threshold:g} of {name}, so it seems to be drawn from that "
            "method's candidates. That flatters the method and others like it: aligned pairs that it "
            "missed are missing from the gold too. An audit can estimate how many."
        )


def find_cliff(pairs: ArrayLike, gold: ArrayLike) -> Cliff | None:
    """The sharpest cut, given histograms per 0.01 of all pairs in scope and of the gold's."""
    pairs_below, gold_below = (np.concatenate([[0], np.cumsum(counts)]) for counts in (pairs, gold))
    cuts = np.arange(_WINDOW + 2, BINS - _WINDOW + 1)
    just_under = pairs_below[cuts] - pairs_below[cuts - _WINDOW]
    just_over = np.maximum(pairs_below[cuts + _WINDOW] - pairs_below[cuts], 1)
    expected = (gold_below[cuts + _WINDOW] - gold_below[cuts]) * np.minimum(1, just_under / just_over)
    sharp = (expected >= _FEWEST_EXPECTED) & (gold_below[cuts] <= _STRAYS * expected)
    if not sharp.any():
        return None
    best = np.argmax(expected * sharp)
    return Cliff(float(expected[best]), int(cuts[best]) / BINS)


def drawn_from(
    segments: Sequence[Segment],
    gold: Gold,
    method: Method,
    scope: str = "cross-document",
    language: str = "en",
) -> Cliff | None:
    """The threshold of `method` below which the gold lists no pairs, aligned or not, if there is one."""
    listed = Counted(segments, dict.fromkeys(gold, 1), scope, judged_only=True)
    scores = [
        fit(texts, method, language).pairs(listed.a[pairs] - first, listed.b[pairs] - first)
        for texts, first, pairs in listed.groups
    ]
    bins = np.minimum(to_ticks(np.concatenate(scores)) // (TICKS // BINS), BINS - 1)
    histogram = np.zeros(BINS, dtype=np.int64)
    for _ in score_part(segments, Plan(method, scope, 1, language=language), histogram=histogram):
        pass
    return find_cliff(histogram, np.bincount(bins, minlength=BINS))
