"""Scores from the dot product of two vectors and their squared lengths, `aa` and `bb`."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from alignment_engine.arrays import Floats, Matrix
from alignment_engine.scoring.spaces import Space, Vectors, row_sums

KULLBACK_LEIBLER = "kullback-leibler"
_BACK_OFF = 0.1  # an absent dimension has this share of the uniform probability


def _cosine(dots: Floats, aa: Floats, bb: Floats) -> Floats:
    return dots * aa**-0.5 * bb**-0.5


METRICS: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "cosine": _cosine,
    # 1 - d/2, where d is the distance between the unit vectors.
    "chord": lambda dots, aa, bb: 1 - np.sqrt(np.abs(0.5 - _cosine(dots, 4 * aa, bb))),
    "jaccard": lambda dots, aa, bb: dots / (aa + bb - dots),
    "dice": lambda dots, aa, bb: 2 * dots / (aa + bb),
    # exp(-d), in the space that `divergence_space` makes.
    KULLBACK_LEIBLER: lambda dots, aa, bb: np.exp(dots - (aa + bb) / 2),
}


def measure(metric: str, dots: Floats, aa: Floats, bb: Floats) -> Floats:
    """Scores in 0..1, higher for closer. A zero vector scores 0, and so does a negative value."""
    scores = METRICS[metric](dots, np.where(aa > 0, aa, np.nan), np.where(bb > 0, bb, np.nan))
    return np.minimum(np.fmax(scores, 0, out=scores), 1, out=scores)


def divergence_space(vectors: Matrix) -> Space:
    """A space in which (aa + bb)/2 - dot is the mean of the two Kullback-Leibler divergences.

    A row becomes p = ε + u, with log p = log ε + v, where u and v are zero on absent dimensions.
    The mean divergence of two rows is then (uᵢ - uⱼ) . (vᵢ - vⱼ) / 2.
    A signed dimension counts as two, its positive and its negative part.
    """
    mass = sparse.csr_array(vectors, copy=True)
    if (mass.data < 0).any():
        mass = sparse.hstack([mass.maximum(0), (-mass).maximum(0)], format="csr")
    mass.eliminate_zeros()
    width = max(1, mass.shape[1])
    epsilon = _BACK_OFF / width
    present = np.diff(mass.indptr)
    beta = 1 - epsilon * (width - present)
    p = mass.data * np.repeat(beta, present) / np.repeat(row_sums(mass), present)
    u, v = (
        sparse.csr_array((values, mass.indices, mass.indptr), mass.shape)
        for values in ((p - epsilon) / 2, np.log(p / epsilon))
    )
    if sparse.issparse(vectors):
        return Vectors(sparse.hstack([u, v], format="csr"), sparse.hstack([v, u], format="csr"))
    left = np.hstack([u.toarray(), v.toarray()])
    return Vectors(left, np.roll(left, mass.shape[1], axis=1))
