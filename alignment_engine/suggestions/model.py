"""Two regressions: one ranks a row's candidate links, and one picks the likeliest whole answer."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_softmax

from alignment_engine.arrays import Flags, Floats, Floats32, Integers
from alignment_engine.suggestions.link_features import MAX_CANDIDATES, Candidates, stack
from alignment_engine.suggestions.prior import ANSWER_WEIGHTS, LINK_WEIGHTS, ROW_FEATURES

# The answers to choose from, as flags over a row's ranked candidates: any of the first five, or the first n.
_FREE = 5
_CHOICES = np.array(
    [[*flags[::-1], *[0] * (MAX_CANDIDATES - _FREE)] for flags in product((0, 1), repeat=_FREE)]
    + [np.arange(MAX_CANDIDATES) < size for size in range(_FREE + 1, MAX_CANDIDATES + 1)],
    dtype=np.float32,
)
_SIZES = _CHOICES.sum(axis=1)

_PRIOR_PRECISION = 5.0  # of the Gaussian around each weight


class Weights(NamedTuple):
    link: Floats
    answer: Floats


PRIOR = Weights(np.array(list(LINK_WEIGHTS.values())), np.array(list(ANSWER_WEIGHTS.values())))


class Examples(NamedTuple):
    """Answered rows."""

    candidates: Candidates
    linked: Flags  # [row, candidate]
    sizes: Integers  # [row]: all its links, which need not be among the candidates


def join_examples(parts: Sequence[Examples]) -> Examples:
    candidates, linked, sizes = zip(*parts, strict=True)
    joined = Candidates(*map(np.concatenate, zip(*candidates, strict=True)))
    return Examples(joined, np.concatenate(linked), np.concatenate(sizes))


class Choices:
    """The whole answers that each row could have, under some link weights."""

    def __init__(self, candidates: Candidates, link_weights: Floats) -> None:
        scores = np.where(candidates.valid, candidates.features @ link_weights.astype(np.float32), -1e3)
        self._order = np.argsort(-scores, axis=1, kind="stable")
        self.ranked = self._rank(candidates.columns)  # each row's columns, likeliest first
        self.counts = candidates.valid.sum(axis=1)  # how many of them are valid
        self._possible = ~self._rank(candidates.valid) @ _CHOICES.T == 0
        self.features = self._describe(candidates, np.maximum(self._rank(scores), -15))

    def log_chances(self, answer_weights: Floats) -> Floats:
        """Indexed [row, choice]."""
        scores = self.features @ answer_weights.astype(np.float32)
        return np.asarray(log_softmax(np.where(self._possible, scores, -1e4).astype(np.float64), axis=1))

    def columns(self, row: int, choice: int) -> Integers:
        return self.ranked[row, _CHOICES[choice] > 0]

    def matching(self, linked: Flags, sizes: Integers) -> Flags:
        """Whether each choice is exactly the answer with these links."""
        return np.asarray((self._rank(linked) @ _CHOICES.T == _SIZES) & (sizes[:, None] == _SIZES))

    def _rank(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.take_along_axis(values, self._order, axis=1)

    def _describe(self, candidates: Candidates, scores: Floats32) -> Floats32:
        def total(values: NDArray[Any]) -> Floats32:
            return self._rank(values) @ _CHOICES.T

        def following(related: Flags) -> Floats32:
            """For each choice, its members that are related to an earlier member."""
            reached = np.minimum(np.tril(related, -1).astype(np.float32) @ _CHOICES.T, 1)
            return np.asarray(np.einsum("rca,ac->ra", reached, _CHOICES))

        documents, some = self._rank(candidates.documents), _SIZES > 0
        together = documents[:, :, None] == documents[:, None]
        extra = following(together)  # links beyond the first into each document
        neighbours = together & (self.ranked[:, :, None] - self.ranked[:, None] == 1)
        adjacent = np.einsum("rca,ac->ra", neighbours.astype(np.float32) @ _CHOICES.T, _CHOICES)
        length = np.log(np.maximum(total(candidates.lengths), 1e-3) / np.maximum(_SIZES - extra, 1)) * some
        features = {
            "scores": scores @ _CHOICES.T / 2,
            "best score": scores[:, _CHOICES.argmax(axis=1)] * some / 2,
            "further links": extra,
            "further documents": _SIZES - extra - some,
            "gaps": extra - adjacent,
            "has gap": extra > adjacent,
            "similarity": 3 * np.sqrt(total(candidates.similarity)),
            "length": length,
            "too long": np.maximum(length - 0.3, 0),
            "too short": np.maximum(-length - 0.3, 0),
            "same as above": some
            & (total(candidates.repeated) == _SIZES)
            & (candidates.previous_size == _SIZES),
        }
        for name, values in zip(ROW_FEATURES, candidates.row_features.T, strict=True):
            features[f"any link: {name}"] = values[:, None] * some
            if f"split: {name}" in ANSWER_WEIGHTS:
                features[f"split: {name}"] = values[:, None] * (extra > 0)
        return stack(features, ANSWER_WEIGHTS, (len(scores), len(_CHOICES)))


def fit(
    examples: Examples, prior: Weights, stiffness: float = 1, importance: Floats32 | None = None
) -> Weights:
    """The most probable weights under a Gaussian around `prior`. `importance` weighs each example."""
    candidates, linked, sizes = examples
    if importance is None:
        importance = np.ones(len(sizes), dtype=np.float32)
    precision = stiffness * _PRIOR_PRECISION
    link = _fit_links(candidates, linked, importance, prior.link, precision)
    choices = Choices(candidates, link)
    right = choices.matching(linked, sizes)
    return Weights(link, _fit_answers(choices, right, importance, prior.answer, precision))


def _fit_links(
    candidates: Candidates, linked: Flags, importance: Floats32, prior: Floats, precision: float
) -> Floats:
    features, targets = candidates.features[candidates.valid], linked[candidates.valid]
    importance = importance.repeat(candidates.valid.sum(axis=1))

    def loss(weights: Floats) -> float:
        scores = features @ weights.astype(np.float32)
        return float(importance @ np.logaddexp(0, np.where(targets, -scores, scores)))

    def derivatives(weights: Floats) -> tuple[Floats32, Floats32]:
        chances = expit(features @ weights.astype(np.float32))
        scaled = features * np.sqrt(importance * chances * (1 - chances))[:, None]
        return (importance * (chances - targets)) @ features, scaled.T @ scaled

    return _minimise(loss, derivatives, prior, precision)


def _fit_answers(
    choices: Choices, right: Flags, importance: Floats32, prior: Floats, precision: float
) -> Floats:
    importance = importance * right.any(axis=1)  # an answer that was not on offer teaches nothing here
    features = choices.features.reshape(-1, len(prior))

    def loss(weights: Floats) -> float:
        return -float(importance @ (choices.log_chances(weights) * right).sum(axis=1))

    def derivatives(weights: Floats) -> tuple[Floats32, Floats32]:
        chances = np.exp(np.maximum(choices.log_chances(weights), -30)).astype(np.float32)
        means = np.einsum("ra,raf->rf", chances, choices.features) * np.sqrt(importance)[:, None]
        scaled = features * np.sqrt(importance[:, None] * chances).reshape(-1, 1)
        return (
            importance[:, None] * (chances - right)
        ).ravel() @ features, scaled.T @ scaled - means.T @ means

    return _minimise(loss, derivatives, prior, precision)


def _minimise(
    loss: Callable[[Floats], float],
    derivatives: Callable[[Floats], tuple[Floats32, Floats32]],
    prior: Floats,
    precision: float,
) -> Floats:
    """Newton's method with step halving, on the loss plus a Gaussian penalty."""

    def penalised(weights: Floats) -> float:
        return loss(weights) + precision / 2 * float(np.sum((weights - prior) ** 2))

    weights, current = prior, penalised(prior)
    for _ in range(30):
        gradient, hessian = derivatives(weights)
        slope = gradient + precision * (weights - prior)
        step = np.linalg.solve(hessian + precision * np.eye(len(prior)), slope)
        if slope @ step < 0.5:
            return weights - step
        for _ in range(20):
            if (lower := penalised(weights - step)) < current:
                break
            step /= 2
        weights, current = weights - step, lower
    return weights
