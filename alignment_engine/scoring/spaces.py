"""Segment vectors, known only by their dot products, so that large ones are never built."""

from collections.abc import Callable
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy import sparse

from alignment_engine.arrays import Floats, Integers, Matrix, slices

ROW_BATCH_SIZE = 128
_PAIR_BATCH_SIZE = 2**14


class Space(Protocol):
    @property
    def squares(self) -> Floats:
        """Each vector's dot product with itself."""

    def against(self, rows: Integers) -> Callable[[Integers], Floats]:
        """A function that gives the dot products of any segments (its rows) with these few (its columns)."""

    def pairs(self, a: Integers, b: Integers) -> Floats:
        """The dot product of a[i] and b[i]."""


def dense(matrix: Matrix) -> Floats:
    return matrix.toarray(order="C") if sparse.issparse(matrix) else matrix


def row_sums(matrix: Matrix) -> Floats:
    return np.asarray(matrix.sum(axis=1)).ravel()


def paired_dots(left: Matrix, a: Integers, right: Matrix, b: Integers) -> Floats:
    """Row a[i] of `left` times row b[i] of `right`, in bounded memory."""
    dots = np.empty(len(a))
    for batch in slices(len(a), _PAIR_BATCH_SIZE if sparse.issparse(left) else ROW_BATCH_SIZE * 8):
        dots[batch] = row_sums(left[a[batch]] * right[b[batch]])
    return dots


class Vectors:
    """The dot product of segments i and j is left[i] . right[j], which must be symmetric."""

    def __init__(self, left: Matrix, right: Matrix = None) -> None:
        self.left = left
        self.right = left if right is None else right
        squares = row_sums(self.left * self.right)
        # Where the two sides cancel, what is left is rounding error, which a cosine would magnify.
        self.squares = np.where(squares > 1e-10 * row_sums(abs(self.left * self.right)), squares, 0.0)

    def against(self, rows: Integers) -> Callable[[Integers], Floats]:
        probe = dense(self.left[rows].T)
        return lambda columns: self.right[columns] @ probe

    def pairs(self, a: Integers, b: Integers) -> Floats:
        return paired_dots(self.left, a, self.right, b)


class SvsmVectors:
    """SVSM's vectors, the rows of S = B Wᵀ, through S Sᵀ = B Wᵀ W Bᵀ. B is the 0/1 pattern of W."""

    def __init__(self, weighted: sparse.csr_array) -> None:
        self.pattern = pattern_of(weighted)
        self.by_term = weighted.T.tocsr()

    @cached_property
    def squares(self) -> Floats:
        return squared_sums(self.pattern, self.by_term)

    def _probe(self, rows: Integers) -> Floats:
        return self.by_term @ dense((self.pattern[rows] @ self.by_term).T)

    def against(self, rows: Integers) -> Callable[[Integers], Floats]:
        probe = self._probe(rows)
        return lambda columns: self.pattern[columns] @ probe

    def pairs(self, a: Integers, b: Integers) -> Floats:
        dots = np.empty(len(a))
        rows, row_of = np.unique(a, return_inverse=True)
        order = np.argsort(row_of, kind="stable")
        starts = np.arange(0, len(rows), ROW_BATCH_SIZE)
        batches = np.split(order, np.searchsorted(row_of[order], starts[1:]))
        for start, batch in zip(starts, batches, strict=False):
            probe = self._probe(rows[start : start + ROW_BATCH_SIZE])
            for some in np.split(batch, range(_PAIR_BATCH_SIZE, len(batch), _PAIR_BATCH_SIZE)):
                pair, term = self.pattern[b[some]].tocoo().coords
                dots[some] = np.bincount(pair, probe[term, row_of[some][pair] - start], minlength=len(some))
        return dots


def pattern_of(weighted: sparse.csr_array) -> sparse.csr_array:
    """The same matrix with 1 in place of each stored value."""
    return sparse.csr_array((np.ones_like(weighted.data), weighted.indices, weighted.indptr), weighted.shape)


def squared_sums(pattern: sparse.csr_array, by_term: sparse.csr_array) -> Floats:
    """The squared length of each row of `pattern @ by_term`, a few rows at a time."""
    squares = np.empty(pattern.shape[0])
    for rows in slices(len(squares), ROW_BATCH_SIZE):
        sums = pattern[rows] @ by_term
        sums.data = np.square(sums.data, dtype=np.float64)
        squares[rows] = row_sums(sums)
    return squares
