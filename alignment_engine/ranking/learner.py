"""One re-rank: fit to the labels, score the pool roughly, and score a shortlist with every feature."""

from collections.abc import Iterator

import numpy as np

from alignment_engine.ranking.evidence import Evidence
from alignment_engine.ranking.layout import Flags, Floats, Ints, Layout, distinct, locate
from alignment_engine.ranking.model import PRIOR, fit
from alignment_engine.ranking.pool import Pool, feature_matrix, top
from alignment_engine.ranking.signals import Signals, text_features

_BACKGROUND = 1000  # random pairs taken as not aligned, since the labels cover only the top of the order
_SHORTLIST = 20_000
_SHORTLIST_PER_LABEL = 4
_CHUNK = 16_384


def _stages(count: int) -> Iterator[tuple[int, int]]:
    """Cuts a list of labels into runs. The cuts never move as the list grows."""
    start = 0
    while start < count:
        end = start + max(32, start // 10)
        yield start, min(end, count)
        start = end


class Learner:
    """Ranks from scratch for any list of labels. What it keeps between calls only saves time."""

    def __init__(self, layout: Layout, signals: Signals, pool: Pool, seed: int) -> None:
        self._layout, self._signals, self._pool = layout, signals, pool
        self._sides = layout.split(pool.keys)
        draws = _BACKGROUND if layout.pair_count else 0
        numbers = np.random.default_rng(seed).integers(max(layout.pair_count, 1), size=draws)
        self._background = distinct(layout.keys_at(numbers))
        self._grown_keys, self._grown = pool.keys[:0], pool.features[:, :0]
        self._keys, self._aligned = pool.keys[:0], np.zeros(0, dtype=bool)
        names = [
            "bias",
            *text_features(layout, signals, pool.best, self._keys),
            *self._evidence(self._keys, self._aligned).features(self._keys),
        ]
        self._prior = np.array([PRIOR.get(name, 0) for name in names], dtype=np.float32)
        self._examples = np.zeros((len(names), 0), dtype=np.float32)

    def rank(self, keys: Ints, aligned: Flags, whole_pool: bool) -> Ints:
        """The unlabelled pairs of a shortlist, or of the whole pool, best first. Labels come oldest first."""
        judged = np.sort(keys)
        evidence = self._evidence(keys, aligned)
        background = self._background[~locate(judged, self._background)[1]]
        self._grow(np.r_[keys, background])
        examples = np.hstack([self._as_judged(keys, aligned), self._features(background, evidence)])
        targets = np.r_[aligned, np.zeros(len(background), dtype=bool)]
        # The background comes in gradually, or it would drown the first few labels.
        weights = np.ones(len(targets), dtype=np.float32)
        weights[len(keys) :] = min(1, len(keys) / 200)

        likeliest, room = self._pool.keys, _SHORTLIST + _SHORTLIST_PER_LABEL * len(keys)
        if not whole_pool and len(likeliest) > room:
            likeliest = likeliest[top(self._rough_scores(examples, targets, weights, evidence), room)]
        shortlist = distinct(np.r_[likeliest, evidence.suggestions()])
        shortlist = shortlist[~locate(judged, shortlist)[1]]
        self._grow(shortlist)

        coefficients = fit(examples, targets, weights, self._prior)
        scores = np.empty(len(shortlist), dtype=np.float32)
        for start in range(0, len(shortlist), _CHUNK):
            part = slice(start, start + _CHUNK)
            scores[part] = coefficients @ self._features(shortlist[part], evidence)
        return shortlist[np.argsort(-scores, kind="stable")]

    def _rough_scores(self, examples: Floats, targets: Flags, weights: Floats, evidence: Evidence) -> Floats:
        """Scores of the whole pool from a second model, which has only the text and segment features."""
        everyone = np.arange(self._layout.size)
        own = np.array(list(evidence.segment_features(everyone, "a").values()))
        text = 1 + len(self._pool.features)
        cheap = text + 2 * len(own)
        coefficients = fit(examples[:cheap], targets, weights, self._prior[:cheap])
        as_a, as_b = coefficients[text:].reshape(2, -1) @ own
        a, b = self._sides
        return coefficients[1:text] @ self._pool.features + as_a.take(a) + as_b.take(b)

    def _as_judged(self, keys: Ints, aligned: Flags) -> Floats:
        """Each labelled pair's features, from the labels that came before it.

        Later labels would give the answer away: the neighbours of an aligned pair get judged because it
        is aligned. A model that learns from them is lost on the pairs that have no label yet.
        """
        shared = min(len(keys), len(self._keys))
        same = (keys[:shared] == self._keys[:shared]) & (aligned[:shared] == self._aligned[:shared])
        known = shared if same.all() else int(same.argmin())
        parts = [self._examples[:, :known]]
        for start, end in _stages(len(keys)):
            if end > known:
                evidence = self._evidence(keys[:start], aligned[:start])
                parts.append(self._features(keys[max(start, known) : end], evidence))
        self._keys, self._aligned, self._examples = keys, aligned, np.hstack(parts)
        return self._examples

    def _evidence(self, keys: Ints, aligned: Flags) -> Evidence:
        return Evidence(self._layout, self._signals.gist, keys, aligned)

    def _grow(self, keys: Ints) -> None:
        """Work out and keep the text features of pairs outside the pool."""
        new = distinct(keys[~locate(self._pool.keys, keys)[1] & ~locate(self._grown_keys, keys)[1]])
        if len(new):
            features = feature_matrix(self._layout, self._signals, self._pool.best, new)
            merged = np.r_[self._grown_keys, new]
            order = np.argsort(merged, kind="stable")
            self._grown_keys, self._grown = (
                merged[order],
                np.hstack([self._grown, features]).take(order, axis=1),
            )

    def _features(self, keys: Ints, evidence: Evidence) -> Floats:
        """A row per feature, for pairs that are in the pool or that it has grown by."""
        index, pooled = locate(self._pool.keys, keys)
        grown = np.searchsorted(self._grown_keys, keys[~pooled])
        text = np.hstack([self._pool.features.take(index[pooled], axis=1), self._grown.take(grown, axis=1)])
        text = text.take(np.where(pooled, np.cumsum(pooled), pooled.sum() + np.cumsum(~pooled)) - 1, axis=1)
        return np.vstack([np.ones(len(keys)), text, *evidence.features(keys).values()], dtype=np.float32)
