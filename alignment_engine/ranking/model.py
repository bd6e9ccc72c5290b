"""A logistic regression that starts from a prior, so it ranks sensibly with no labels or with one kind."""

import numpy as np
from scipy.special import expit

from alignment_engine.ranking.layout import Flags, Floats

# Round figures for what holds in most corpora, not fitted to any. Other features start at 0.
PRIOR = {
    "bias": -5.0,
    "root words": 0.5,
    "root grams": 0.7,
    "embedding": 1.0,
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
_STIFFNESS = 2.0  # the precision of the Gaussian around the prior


def fit(features: Floats, aligned: Flags, weights: Floats, prior: Floats) -> Floats:
    """The most probable coefficients, by Newton's method. `features` has a row per feature."""
    signs = np.where(aligned, -1, 1).astype(np.float32)

    def loss(coefficients: Floats) -> float:
        errors = np.logaddexp(0, signs * (coefficients @ features))
        return float(weights @ errors + _STIFFNESS / 2 * np.sum((coefficients - prior) ** 2))

    coefficients, current = prior, loss(prior)
    for _ in range(30):
        chance = expit(coefficients @ features)
        gradient = features @ (weights * (chance - aligned)) + _STIFFNESS * (coefficients - prior)
        scaled = features * np.sqrt(weights * chance * (1 - chance))
        curvature = scaled @ scaled.T + _STIFFNESS * np.eye(len(prior))
        step = np.linalg.solve(curvature, gradient).astype(np.float32)
        if gradient @ step < 0.5:
            return coefficients - step
        for _ in range(20):
            if (lower := loss(coefficients - step)) < current:
                break
            step /= 2
        coefficients, current = coefficients - step, lower
    return coefficients
