"""A cheap upper bound on SVSM's cosines, so that a high threshold needs few exact scores.

Split each unit vector into its projection p on the span of the most frequent terms' vectors, and a rest of
length r. By Cauchy-Schwarz, a cosine is at most p · p' + r r': one narrow dense product, which BLAS does far
sooner than SciPy does the exact sparse one. No pair at the threshold is ever lost.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from alignment_engine.candidates.bands import TICKS

BOUND_TERMS = 191  # and one column for r
_SLACK = 2e-3  # on r², which lifts every bound by at least as much: far above float32's error
_SAMPLE = 400
# An exact score costs about 50 times as much alone as within a whole tile.
_MOST_PASSING = 0.01


def bound_vectors(pattern: sparse.csr_array, by_term: sparse.csr_array) -> NDArray[np.float32]:
    """A row [p, r] per segment, in units whose products are ticks.

    `by_term` is Wᵀ with the frequent terms first. `pattern` is B, scaled so that B Wᵀ's rows have length
    √TICKS, or 0.
    """
    gram = by_term @ by_term[:BOUND_TERMS].T.toarray(order="C")
    values, directions = np.linalg.eigh(gram[: gram.shape[1]].astype(np.float64))
    stable = values > 1e-3 * values[-1]  # a weaker direction would magnify rounding errors
    projected = (pattern @ gram) @ (directions[:, stable] / np.sqrt(values[stable])).astype(np.float32)
    rest = np.maximum(TICKS - np.einsum("ij,ij->i", projected, projected), 0) + _SLACK * TICKS
    return np.column_stack([projected, np.sqrt(rest)]).astype(np.float32)


def pays(vectors: NDArray[np.float32], floor: int) -> bool:
    """Whether few enough pairs of an even sample get past the bound."""
    sample = vectors[:: max(1, len(vectors) // (2 * _SAMPLE))]
    return bool(np.mean(sample[::2] @ sample[1::2].T >= floor) < _MOST_PASSING)
