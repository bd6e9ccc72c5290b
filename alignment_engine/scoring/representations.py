"""The five representations of a weighted segment-by-term matrix W.

Each has two forms. `space` gives dot products, which is all that cosine, chord, Jaccard and Dice need.
`coordinates` builds the vectors themselves, for Kullback-Leibler.
"""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from alignment_engine.arrays import Floats, Matrix
from alignment_engine.scoring.spaces import Space, SvsmVectors, Vectors, dense, pattern_of, row_sums

MAX_COMPONENTS = 300
MAX_EXACT_SIZE = 2000  # segments or terms, whichever are fewer; a larger decomposition is randomised
_SINGULAR_VALUE_SHARE = 0.5


class Representation(NamedTuple):
    space: Callable[[sparse.csr_array, int], Space]
    coordinates: Callable[[sparse.csr_array, int], Matrix]


def _leading_axes(matrix: sparse.csr_array, seed: int) -> Floats:
    """The right singular vectors, as columns, that hold half of the sum of the singular values."""
    if not matrix.data.any():
        return np.zeros((matrix.shape[1], 1))
    if min(matrix.shape) > MAX_EXACT_SIZE:
        from sklearn.utils.extmath import randomized_svd

        return randomized_svd(matrix, MAX_COMPONENTS, n_iter=7, random_state=seed % 2**32)[2].T
    wide = matrix.shape[0] < matrix.shape[1]
    squares, vectors = np.linalg.eigh(dense(matrix @ matrix.T if wide else matrix.T @ matrix))
    values = np.sqrt(squares[squares > 1e-12 * squares[-1]][::-1])
    wanted = max(2, int(np.searchsorted(np.cumsum(values), _SINGULAR_VALUE_SHARE * values.sum())) + 1)
    # Equal values span one subspace, and a cut inside it would depend on the order of the segments.
    kept = min(MAX_COMPONENTS, np.count_nonzero(values >= values[:wanted][-1] * (1 - 1e-9)))
    vectors = vectors[:, ::-1][:, :kept]
    return matrix.T @ (vectors / values[:kept]) if wide else vectors


def _without_noise(vectors: Floats, weighted: sparse.csr_array) -> Floats:
    """Set rounding error to 0. It is all that a segment outside the kept components has."""
    lengths = np.sqrt(row_sums(weighted * weighted))[:, None]
    return np.where(np.abs(vectors) > 1e-8 * lengths, vectors, 0.0)


def _lsa(weighted: sparse.csr_array, seed: int) -> Floats:
    return _without_noise(weighted @ _leading_axes(weighted, seed), weighted)


def _with_columns(weighted: sparse.csr_array, *columns: Floats) -> sparse.csr_array:
    return sparse.hstack([weighted, sparse.csr_array(np.column_stack(columns))], format="csr")


def _pca_space(weighted: sparse.csr_array, seed: int) -> Space:
    """With every component kept, PCA rotates the centred rows, so (wᵢ - mean) . (wⱼ - mean) is exact."""
    mean = row_sums(weighted.T) / max(1, weighted.shape[0])
    shift = weighted @ mean - mean @ mean / 2
    ones = (row_sums(weighted) > 0).astype(np.float64)  # a text with no terms stays at zero
    shift *= ones
    return Vectors(_with_columns(weighted, shift, ones), _with_columns(weighted, -ones, -shift))


def _pca(weighted: sparse.csr_array, seed: int) -> Floats:
    vectors = _lsa(weighted, seed)
    centred = (vectors - vectors.mean(axis=0)) * (row_sums(weighted) > 0)[:, None]
    return _without_noise(centred @ np.linalg.eigh(centred.T @ centred)[1], weighted)


def _ica_space(weighted: sparse.csr_array, seed: int) -> Space:
    """Rows projected on all the independent components of Wᵀ, whose observations are the terms.

    The components are an orthogonal basis of the rows once each is centred over the terms. FastICA only
    chooses the rotation of that basis, and no rotation changes a dot product.
    """
    shift = row_sums(weighted) / np.sqrt(max(1, weighted.shape[1]))
    return Vectors(_with_columns(weighted, shift), _with_columns(weighted, -shift))


def _ica(weighted: sparse.csr_array, seed: int) -> Floats:
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    axes = _leading_axes(weighted, seed)
    if len(axes) < 3 or not axes.any():
        return _without_noise(weighted @ axes, weighted)
    # Whitened here, because centring can use up a dimension and FastICA would divide by its zero.
    white, values, _ = np.linalg.svd(axes - axes.mean(axis=0), full_matrices=False)
    sources = white[:, : max(1, np.count_nonzero(values > 1e-6))] * np.sqrt(len(white))
    if sources.shape[1] > 1:
        with warnings.catch_warnings():
            # Wherever the rotation stops, it is still an orthogonal basis of the same space.
            warnings.simplefilter("ignore", ConvergenceWarning)
            ica = FastICA(whiten=False, max_iter=100, tol=1e-3, random_state=seed % 2**32)
            sources = ica.fit_transform(sources)
    return _without_noise(weighted @ sources, weighted)


REPRESENTATIONS = {
    "svsm": Representation(lambda w, seed: SvsmVectors(w), lambda w, seed: dense(pattern_of(w) @ w.T)),
    "vsm": Representation(lambda w, seed: Vectors(w), lambda w, seed: w),
    "lsa": Representation(lambda w, seed: Vectors(_lsa(w, seed)), _lsa),
    "pca": Representation(_pca_space, _pca),
    "ica": Representation(_ica_space, _ica),
}
