"""What another model's scores say about a pair. Their scale does not matter."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from alignment_engine.arrays import Floats32, Integers
from alignment_engine.errors import InputError
from alignment_engine.ranking.layout import Layout, locate

_NAMES = ("given", "given value", "given rank", "given best a", "given best b")


@dataclass(frozen=True)
class GivenScores:
    keys: Integers  # sorted
    values: Floats32  # a row for each of _NAMES, a column per key

    def features(self, keys: Integers) -> dict[str, Floats32]:
        """Zeros for a pair with no score, and no features at all if there are no scores."""
        if not len(self.keys):
            return {}
        index, is_given = locate(self.keys, keys)
        return dict(zip(_NAMES, self.values.take(index, axis=1) * is_given, strict=True))


NO_SCORES = GivenScores(np.zeros(0, dtype=np.int64), np.zeros((len(_NAMES), 0), dtype=np.float32))


def given_scores(layout: Layout, scores: Iterable[tuple[str, str, float]]) -> GivenScores:
    """Of two scores for one pair, the later counts."""
    listed = np.fromiter(((layout.key(a, b), s) for a, b, s in scores), [("key", "i8"), ("score", "f8")])
    if not np.isfinite(listed["score"]).all():
        raise InputError("A score is not a finite number. Leave that pair out.")
    keys, last = np.unique(listed["key"][::-1], return_index=True)
    if not len(keys):
        return NO_SCORES
    score = listed["score"][::-1][last] / 2  # so that no difference overflows
    value = (score - score.min()) / np.ptp(score) if np.ptp(score) else np.ones(len(keys))
    ranked = np.sort(-value)
    rank = (np.searchsorted(ranked, -value) + np.searchsorted(ranked, -value, side="right")) / 2
    a, b = layout.split(keys)
    best = np.zeros(layout.size)
    np.maximum.at(best, np.r_[a, b], np.tile(value, 2))
    near_best = [np.exp(2 * (value - best[side]) / max(value.std(), 1e-6)) for side in (a, b)]
    # A corpus has about as many aligned pairs as segments, so ranks are counted in those.
    rows = [np.ones(len(keys)), 3 * value, 3 / (1 + rank / layout.size), *near_best]
    return GivenScores(keys, np.array(rows, dtype=np.float32))
