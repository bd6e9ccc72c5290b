"""One re-rank: fit to the labels, score the pool roughly, and score a shortlist with every feature."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from alignment_engine.arrays import Flags, Floats32, Integers, slices
from alignment_engine.ranking.given_scores import proven
from alignment_engine.ranking.label_features import LabelIndex
from alignment_engine.ranking.layout import Layout, locate, sorted_unique
from alignment_engine.ranking.pool import Pool, feature_matrix, top_positions
from alignment_engine.ranking.text_features import TextVectors, text_features

_BACKGROUND_SIZE = 1000  # random pairs taken as not aligned, since the labels cover only the top of the order
_SHORTLIST_SIZE = 20_000
_SHORTLIST_PER_LABEL = 4
_BATCH_SIZE = 16_384
# The coefficients before any label: round figures for what holds in most corpora. Others start at 0.
_PRIOR = {
    "bias": -5.0,
    "root words": 0.5,
    "root grams": 0.7,
    "embedding": 1.0,
    "given": -1.0,
    "given value": 1.0,
    "given rank": 1.0,
    "given best a": 1.0,
    "given best b": 1.0,
    "share of best a": 1.0,
    "share of best b": 1.0,
    "margin a": 0.3,
    "margin b": 0.3,
    "diagonal": 0.3,
    "context a": 0.3,
    "contexts": 0.3,
    "drift": -0.5,
    "taken a": -1.0,
    "taken b": -0.5,
    "aligned near a": 0.5,
    "diagonal near": 0.7,
    "common partners": 1.0,
    "split partners": -0.5,
    "inside narrowly a": 0.5,
}
_PRIOR_PRECISION = 2.0  # of the Gaussian around the prior


def _stages(count: int) -> Iterator[tuple[int, int]]:
    """Cut a list of labels into growing stages. The cuts never move as the list grows."""
    start = 0
    while start < count:
        end = start + max(32, start // 10)
        yield start, min(end, count)
        start = end


class Learner:
    """A logistic regression that starts from a prior, so it ranks sensibly with few labels or none.

    It is fitted from scratch for any list of labels. What it keeps between calls only saves time.
    """

    def __init__(self, layout: Layout, vectors: TextVectors, pool: Pool, seed: int) -> None:
        self._layout, self._vectors, self._pool = layout, vectors, pool
        self._sides = layout.split(pool.keys)
        draws = _BACKGROUND_SIZE if layout.pair_count else 0
        numbers = np.random.default_rng(seed).integers(max(layout.pair_count, 1), size=draws)
        self._background = sorted_unique(layout.keys_at(numbers))
        self._extra_keys, self._extra_features = pool.keys[:0], pool.features[:, :0]
        self._keys, self._aligned = pool.keys[:0], np.zeros(0, dtype=bool)
        names = [
            "bias",
            *text_features(layout, vectors, pool.best, self._keys),
            *self._index_labels(self._keys, self._aligned).features(self._keys),
        ]
        self._names = names
        self._prior = np.array([_PRIOR.get(name, 0) for name in names], dtype=np.float32)
        self._examples = np.zeros((len(names), 0), dtype=np.float32)

    def rank(self, keys: Integers, aligned: Flags, whole_pool: bool) -> Integers:
        """The unlabelled pairs of a shortlist, or of the whole pool, best first. Labels come oldest first."""
        judged = np.sort(keys)
        labels = self._index_labels(keys, aligned)
        background = self._background[~locate(judged, self._background)[1]]
        self._add_extra(np.r_[keys, background])
        examples = np.hstack([self._training_features(keys, aligned), self._features(background, labels)])
        examples[~proven(self._names, examples[:, : len(keys)], aligned)] = 0
        targets = np.r_[aligned, np.zeros(len(background), dtype=bool)]
        # The background comes in gradually, or it would outweigh the first few labels.
        weights = np.ones(len(targets), dtype=np.float32)
        weights[len(keys) :] = min(1, len(keys) / 200)

        likeliest, size = self._pool.keys, _SHORTLIST_SIZE + _SHORTLIST_PER_LABEL * len(keys)
        if not whole_pool and len(likeliest) > size:
            likeliest = likeliest[top_positions(self._rough_scores(examples, targets, weights, labels), size)]
        shortlist = sorted_unique(np.r_[likeliest, labels.suggestions()])
        shortlist = shortlist[~locate(judged, shortlist)[1]]
        self._add_extra(shortlist)

        coefficients = _fit_logistic(examples, targets, weights, self._prior)
        scores = np.empty(len(shortlist), dtype=np.float32)
        for batch in slices(len(shortlist), _BATCH_SIZE):
            scores[batch] = coefficients @ self._features(shortlist[batch], labels)
        return shortlist[np.argsort(-scores, kind="stable")]

    def _rough_scores(
        self, examples: Floats32, targets: Flags, weights: Floats32, labels: LabelIndex
    ) -> Floats32:
        """Scores of the whole pool from a second model, which has only the text and segment features."""
        everyone = np.arange(self._layout.size)
        own = np.array(list(labels.segment_features(everyone, "a").values()))
        text = 1 + len(self._pool.features)
        cheap = text + 2 * len(own)
        coefficients = _fit_logistic(examples[:cheap], targets, weights, self._prior[:cheap])
        as_a, as_b = coefficients[text:].reshape(2, -1) @ own
        a, b = self._sides
        return coefficients[1:text] @ self._pool.features + as_a.take(a) + as_b.take(b)

    def _training_features(self, keys: Integers, aligned: Flags) -> Floats32:
        """Each labelled pair's features, from the labels that came before it.

        Later labels would give the answer away: the neighbours of an aligned pair get judged because it
        is aligned. A model that learns from them does badly on the pairs that have no label yet.
        """
        shared = min(len(keys), len(self._keys))
        same = (keys[:shared] == self._keys[:shared]) & (aligned[:shared] == self._aligned[:shared])
        known = shared if same.all() else int(same.argmin())
        parts = [self._examples[:, :known]]
        for start, end in _stages(len(keys)):
            if end > known:
                labels = self._index_labels(keys[:start], aligned[:start])
                parts.append(self._features(keys[max(start, known) : end], labels))
        self._keys, self._aligned, self._examples = keys, aligned, np.hstack(parts)
        return self._examples

    def _index_labels(self, keys: Integers, aligned: Flags) -> LabelIndex:
        return LabelIndex(self._layout, self._vectors.gist, keys, aligned)

    def _add_extra(self, keys: Integers) -> None:
        """Compute and keep the text features of pairs outside the pool."""
        new = sorted_unique(keys[~locate(self._pool.keys, keys)[1] & ~locate(self._extra_keys, keys)[1]])
        if len(new):
            features = feature_matrix(self._layout, self._vectors, self._pool.best, new)
            merged = np.r_[self._extra_keys, new]
            order = np.argsort(merged, kind="stable")
            self._extra_keys = merged[order]
            self._extra_features = np.hstack([self._extra_features, features]).take(order, axis=1)

    def _features(self, keys: Integers, labels: LabelIndex) -> Floats32:
        """A row per feature, for pairs that are in the pool or that `_add_extra` was given."""
        index, pooled = locate(self._pool.keys, keys)
        extra = np.searchsorted(self._extra_keys, keys[~pooled])
        parts = self._pool.features.take(index[pooled], axis=1), self._extra_features.take(extra, axis=1)
        order = np.where(pooled, np.cumsum(pooled), pooled.sum() + np.cumsum(~pooled)) - 1
        text = np.hstack(parts).take(order, axis=1)
        return np.vstack([np.ones(len(keys)), text, *labels.features(keys).values()], dtype=np.float32)


def _fit_logistic(features: Floats32, aligned: Flags, weights: Floats32, prior: Floats32) -> Floats32:
    """The most probable coefficients, by Newton's method. `features` has a row per feature."""
    signs = np.where(aligned, -1, 1).astype(np.float32)

    def loss(coefficients: Floats32) -> float:
        errors = np.logaddexp(0, signs * (coefficients @ features))
        return float(weights @ errors + _PRIOR_PRECISION / 2 * np.sum((coefficients - prior) ** 2))

    coefficients, current = prior, loss(prior)
    for _ in range(30):
        chance = expit(coefficients @ features)
        gradient = features @ (weights * (chance - aligned)) + _PRIOR_PRECISION * (coefficients - prior)
        scaled = features * np.sqrt(weights * chance * (1 - chance))
        hessian = scaled @ scaled.T + _PRIOR_PRECISION * np.eye(len(prior))
        step = np.linalg.solve(hessian, gradient).astype(np.float32)
        if gradient @ step < 0.5:
            return coefficients - step
        for _ in range(20):
            if (lower := loss(coefficients - step)) < current:
                break
            step /= 2
        coefficients, current = coefficients - step, lower
    return coefficients
