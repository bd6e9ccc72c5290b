"""Whether a gold was drawn from one method's candidates, which would flatter that method.

Gold found by reading thins out gradually as the score falls. Gold found among candidates stops abruptly
at the threshold, although pairs go on below it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alignment_engine.candidates.bands import BINS, bin_of
from alignment_engine.candidates.search import Plan, score_part
from alignment_engine.evaluation.gold import EvaluatedPairs, Gold
from alignment_engine.evaluation.results import Result
from alignment_engine.records import Segment
from alignment_engine.scales import BINARY
from alignment_engine.scoring.methods import Method, fit_group

_WINDOW = 3  # bins on each side of the cut
_MIN_EXPECTED = 12
_MAX_SHARE_BELOW = 0.03  # a few pairs below the cut may have been added by hand
_UNRELATED_CHORD_BIN = 29  # the bin of 1 - sqrt(2)/2, where chord puts every pair with no term in common


class Cutoff(NamedTuple):
    expected: float  # gold pairs that would lie just below the threshold, if the gold went on
    threshold: float
    below: int  # gold pairs that do lie below it

    def warning(self, name: str) -> str:
        return (
            f"The gold stops abruptly at {self.threshold:g} of {name}, so it seems to be drawn from the "
            "candidates of that method or a similar one. That flatters them: aligned pairs that they "
            "missed are missing from the gold too. An audit can estimate how many."
        )


def _find_cutoff(pairs: ArrayLike, gold: ArrayLike) -> Cutoff | None:
    """The sharpest cut, given histograms per 0.01 of all pairs in scope and of the gold's."""
    pairs_below, gold_below = (np.concatenate([[0], np.cumsum(counts)]) for counts in (pairs, gold))
    cuts = np.arange(_WINDOW + 2, BINS - _WINDOW + 1)
    just_under = pairs_below[cuts] - pairs_below[cuts - _WINDOW]
    just_over = np.maximum(pairs_below[cuts + _WINDOW] - pairs_below[cuts], 1)
    expected = (gold_below[cuts + _WINDOW] - gold_below[cuts]) * np.minimum(1, just_under / just_over)
    sharp = (expected >= _MIN_EXPECTED) & (gold_below[cuts] <= _MAX_SHARE_BELOW * expected)
    if not sharp.any():
        return None
    best = np.argmax(expected * sharp)
    return Cutoff(float(expected[best]), int(cuts[best]) / BINS, int(gold_below[cuts[best]]))


def cutoff_warnings(results: Sequence[Result]) -> list[str]:
    """One warning at most. Similar methods show the same cutoff, so it names the likeliest cause."""
    suspects = []
    for result in results:
        pairs, found = (-np.diff(result["curve"][column]) for column in ("retrieved", "found"))
        if result["method"] and result["method"]["metric"] == "chord":
            # Most gold stops short of unrelated pairs, and that is no sign of a threshold.
            pairs[: _UNRELATED_CHORD_BIN + 2] = 0
        if cutoff := _find_cutoff(pairs, found):
            is_round, is_default = round(cutoff.threshold * BINS) % 5 == 0, result["name"] == str(Method())
            likelihood = (not cutoff.below, is_round, is_default, cutoff.expected)
            suspects.append((likelihood, cutoff, result["name"]))
    return [cutoff.warning(name) for _, cutoff, name in sorted(suspects)[-1:]]


def judged_cutoff(segments: Sequence[Segment], gold: Gold, scope: str, language: str) -> Cutoff | None:
    """The default method's score below which the gold lists no pairs, aligned or not, if there is one."""
    listed = EvaluatedPairs(segments, dict.fromkeys(gold, 1), scope, judged_only=True, labels=BINARY)
    scores = [
        fit_group(group, Method(), language).pairs(listed.a[pairs] - first, listed.b[pairs] - first)
        for group, first, pairs in listed.groups
    ]
    histogram = np.zeros(BINS, dtype=np.int64)
    for _ in score_part(segments, Plan(Method(), scope, 1, language=language), histogram=histogram):
        pass
    return _find_cutoff(histogram, np.bincount(bin_of(np.concatenate(scores)), minlength=BINS))
