"""Segment vectors, known only by their dot products, so that large ones are never built."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Positions = NDArray[np.integer[Any]]
Matrix = Any  # a dense array or a sparse.csr_array, with a row per segment

ROWS_AT_ONCE = 128
_PAIRS_AT_ONCE = 2**14


class Space(Protocol):
    @property
    def squares(self) -> Floats:
        """Each vector's dot product with itself."""

    def against(self, rows: Positions) -> Callable[[Positions], Floats]:
        """Prepare a few rows. The result takes columns to their dot products, columns by rows."""

    def pairs(self, a: Positions, b: Positions) -> Floats:
        """The dot product of a[i] and b[i]."""


def dense(matrix: Matrix) -> Floats:
    return matrix.toarray(order="C") if sparse.issparse(matrix) else matrix


def row_sums(matrix: Matrix) -> Floats:
    return np.asarray(matrix.sum(axis=1)).ravel()


class Vectors:
    """The dot product of segments i and j is left[i] . right[j], which must be symmetric."""

    def __init__(self, left: Matrix, right: Matrix = None) -> None:
        self.left = left
        self.right = left if right is None else right
        squares = row_sums(self.left * self.right)
        # Where the two sides cancel, what is left is rounding error, which a cosine would magnify.
        self.squares = np.where(squares > 1e-10 * row_sums(abs(self.left * self.right)), squares, 0.0)

    def against(self, rows: Positions) -> Callable[[Positions], Floats]:
        probe = dense(self.left[rows].T)
        return lambda columns: self.right[columns] @ probe

    def pairs(self, a: Positions, b: Positions) -> Floats:
        dots = np.empty(len(a))
        step = _PAIRS_AT_ONCE if sparse.issparse(self.left) else ROWS_AT_ONCE * 8
        for start in range(0, len(a), step):
            some = slice(start, start + step)
            dots[some] = row_sums(self.left[a[some]] * self.right[b[some]])
        return dots


class TermSums:
    """SVSM's vectors, the rows of S = B Wᵀ, through S Sᵀ = B Wᵀ W Bᵀ. B is the 0/1 pattern of W."""

    def __init__(self, weighted: sparse.csr_array) -> None:
        self.pattern = pattern_of(weighted)
        self.by_term = weighted.T.tocsr()

    @cached_property
    def squares(self) -> Floats:
        return squared_sums(self.pattern, self.by_term)

    def _probe(self, rows: Positions) -> Floats:
        return self.by_term @ dense((self.pattern[rows] @ self.by_term).T)

    def against(self, rows: Positions) -> Callable[[Positions], Floats]:
        probe = self._probe(rows)
        return lambda columns: self.pattern[columns] @ probe

    def pairs(self, a: Positions, b: Positions) -> Floats:
        dots = np.empty(len(a))
        rows, row_of = np.unique(a, return_inverse=True)
        order = np.argsort(row_of, kind="stable")
        starts = np.arange(0, len(rows), ROWS_AT_ONCE)
        batches = np.split(order, np.searchsorted(row_of[order], starts[1:]))
        for start, batch in zip(starts, batches, strict=False):
            probe = self._probe(rows[start : start + ROWS_AT_ONCE])
            for some in np.split(batch, range(_PAIRS_AT_ONCE, len(batch), _PAIRS_AT_ONCE)):
                pair, term = self.pattern[b[some]].tocoo().coords
                dots[some] = np.bincount(pair, probe[term, row_of[some][pair] - start], minlength=len(some))
        return dots


def pattern_of(weighted: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array((np.ones_like(weighted.data), weighted.indices, weighted.indptr), weighted.shape)


def squared_sums(pattern: sparse.csr_array, by_term: sparse.csr_array) -> Floats:
    """The squared length of each row of `pattern @ by_term`, a few rows at a time."""
    squares = np.empty(pattern.shape[0])
    for start in range(0, len(squares), ROWS_AT_ONCE):
        sums = pattern[start : start + ROWS_AT_ONCE] @ by_term
        sums.data = np.square(sums.data, dtype=np.float64)
        squares[start : start + ROWS_AT_ONCE] = row_sums(sums)
    return squares
