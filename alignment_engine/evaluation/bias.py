"""Whether a gold was drawn from one method's candidates, which would flatter that method.

Gold found by reading thins out gradually as the score falls. Gold found among candidates stops dead
at the threshold, although pairs go on below it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alignment_engine.candidates.bands import TICKS, to_ticks
from alignment_engine.candidates.search import Plan, score_part
from alignment_engine.candidates.tiles import BINS
from alignment_engine.defaults import DEFAULT_LANGUAGE, DEFAULT_SCOPE
from alignment_engine.evaluation.gold import Counted, Gold
from alignment_engine.evaluation.measures import Evaluation
from alignment_engine.records import Segment
from alignment_engine.scoring.methods import Method, fit

_WINDOW = 3  # bins on each side of the cut
_FEWEST_EXPECTED = 12
_STRAYS = 0.03  # a few pairs below the cut may have been added by hand
_CHORD_OF_NOTHING = 29  # the bin of 1 - sqrt(2)/2, where chord puts every pair with no term in common


class Cliff(NamedTuple):
    expected: float  # gold pairs that would lie just below the threshold, if the gold went on
    threshold: float
    strays: int  # gold pairs that do lie below it

    def warning(self, name: str) -> str:
        return (
            f"The gold stops abruptly at {self.threshold:g} of {name}, so it seems to be drawn from the "
            "candidates of that method or a similar one. That flatters them: aligned pairs that they "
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
    return Cliff(float(expected[best]), int(cuts[best]) / BINS, int(gold_below[cuts[best]]))


def cliff_warnings(results: Sequence[Evaluation]) -> list[str]:
    """One warning at most. Similar methods show the same cliff, so it names the likeliest cause."""
    suspects = []
    for result in results:
        pairs, found = (-np.diff(result["curve"][column]) for column in ("retrieved", "found"))
        if result["method"] and result["method"]["metric"] == "chord":
            # Most gold stops short of unrelated pairs, and that is no sign of a threshold.
            pairs[: _CHORD_OF_NOTHING + 2] = 0
        if cliff := find_cliff(pairs, found):
            is_round, is_default = round(cliff.threshold * BINS) % 5 == 0, result["name"] == str(Method())
            suspects.append(((not cliff.strays, is_round, is_default, cliff.expected), cliff, result["name"]))
    return [cliff.warning(name) for _, cliff, name in sorted(suspects)[-1:]]


def drawn_from(
    segments: Sequence[Segment],
    gold: Gold,
    method: Method,
    scope: str = DEFAULT_SCOPE,
    language: str = DEFAULT_LANGUAGE,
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
