"""What other models say about a pair: scores on any scale, and probabilities that it is aligned."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from alignment_engine.arrays import Flags, Floats, Floats32, Integers
from alignment_engine.errors import InputError
from alignment_engine.ranking.layout import Layout, locate, sorted_unique

_NAMES = ("given", "given value", "given rank", "given best a", "given best b")
_MAX_LOG_ODDS = 6
_MIN_EVIDENCE = 3  # standard errors; it is looked at after every batch, so the usual 2 would come by luck

Scores = Iterable[tuple[str, str, float]]


@dataclass(frozen=True)
class GivenScores:
    keys: Integers  # sorted
    values: Floats32  # a row per name, a column per key
    names: tuple[str, ...] = _NAMES

    def features(self, keys: Integers) -> dict[str, Floats32]:
        """Zeros for a pair with no score, and no features at all if there are no scores."""
        if not len(self.keys):
            return {}
        index, is_given = locate(self.keys, keys)
        return dict(zip(self.names, self.values.take(index, axis=1) * is_given, strict=True))


NO_SCORES = GivenScores(np.zeros(0, dtype=np.int64), np.zeros((len(_NAMES), 0), dtype=np.float32))


def given_scores(layout: Layout, scores: Scores) -> GivenScores:
    keys, score = _by_key(layout, scores)
    if not len(keys):
        return NO_SCORES
    score = score / 2  # so that no difference overflows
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


def with_probabilities(layout: Layout, given: GivenScores, models: Sequence[Scores]) -> GivenScores:
    """Add each model's log odds. They count only once labels bear them out: see `proven`."""
    parts = [given] if len(given.keys) else []
    for number, listed in enumerate(models):
        keys, chance = _by_key(layout, listed)
        if ((chance < 0) | (chance > 1)).any():
            raise InputError("A probability is not from 0 to 1. Give such numbers as scores.")
        if len(keys):
            odds = logit(chance).clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS) / 3
            names = (f"model {number} asked", f"model {number} odds")
            parts.append(GivenScores(keys, np.array([np.ones(len(keys)), odds], dtype=np.float32), names))
    if len(parts) < 2:
        return parts[0] if parts else given
    keys = sorted_unique(np.concatenate([part.keys for part in parts]))
    rows = {name: row for part in parts for name, row in part.features(keys).items()}
    return GivenScores(keys, np.array(list(rows.values()), dtype=np.float32), tuple(rows))


def proven(names: Sequence[str], features: Floats32, aligned: Flags) -> Flags:
    """Which features to learn from: all but those of a model that has not yet beaten chance on the labels."""
    is_used = np.ones(len(names), dtype=bool)
    for row in (row for row, name in enumerate(names) if name.endswith(" odds")):
        is_asked = features[row - 1] > 0
        odds, truth = features[row, is_asked], aligned[is_asked]
        varies = len(odds) > 1 and np.ptp(odds) > 0 and truth.any() and not truth.all()
        evidence = np.corrcoef(odds, truth)[0, 1] * np.sqrt(len(odds)) if varies else 0
        is_used[row - 1 : row + 1] = evidence > _MIN_EVIDENCE
    return is_used


def _by_key(layout: Layout, scores: Scores) -> tuple[Integers, Floats]:
    """Of two scores for one pair, the later counts."""
    listed = np.fromiter(((layout.key(a, b), s) for a, b, s in scores), [("key", "i8"), ("score", "f8")])
    if not np.isfinite(listed["score"]).all():
        raise InputError("A score is not a finite number. Leave that pair out.")
    keys, last = np.unique(listed["key"][::-1], return_index=True)
    return keys, listed["score"][::-1][last]
