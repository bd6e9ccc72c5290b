"""SVSM with cosine in float32: the same scores as `spaces.SvsmVectors`, several times faster.

W is the weighted segment-by-term matrix, and B its 0/1 pattern. With G = Wᵀ W, the dot products are B G Bᵀ.
Nearly all the work comes from the few frequent terms, so split the vocabulary into that head (h) and the
tail (t), and let P = Bₜ Gₜₕ:

    B G Bᵀ = Bₕ (P + Bₕ Gₕₕ)ᵀ + Bₜ Gₜₜ Bₜᵀ + P Bₕᵀ

P is dense and narrow, and is computed once. Gₜₜ is applied as Wₜᵀ Wₜ and never built, so memory
does not depend on how many terms occur together.

Scores come as whole tiles, or for listed pairs. Both add the same numbers in the same order, so that a pair
has the same digits either way.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from alignment_engine.arrays import Floats, Floats32, Integers, slices
from alignment_engine.candidates import tiles
from alignment_engine.candidates.bands import TICKS, Scored
from alignment_engine.machine import map_in_threads
from alignment_engine.scoring.spaces import pattern_of, squared_sums

HEAD_TERMS = 1024
_MAX_HEAD_CELLS = 2**27  # of P: half a GiB
_TERM_BATCH_SIZE = 80
# A step of a sparse-by-sparse product costs about this many of a sparse-by-dense one.
_SPARSE_STEP_COST = 20
_TAIL_SLACK = 1e-3 * TICKS  # far above float32's error


class SvsmStrips:
    """A `tiles.Strips` for one group's W. Terms are numbered from the most frequent."""

    def __init__(self, weighted: sparse.csr_array, threads: int = 1) -> None:
        self.size = weighted.shape[0]
        frequencies = np.bincount(weighted.indices, minlength=weighted.shape[1])
        by_frequency = np.argsort(-frequencies, kind="stable")
        by_term = weighted.T.tocsr()[by_frequency]
        weighted = by_term.T.tocsr()
        self.w = weighted.astype(np.float32)
        pattern = pattern_of(self.w)
        self.head = head = min(HEAD_TERMS, _MAX_HEAD_CELLS // self.size, weighted.shape[1])
        self.b_head, self.b_tail = pattern[:, :head], pattern[:, head:]
        self.w_tail_by_term = by_term[head:].astype(np.float32)
        self.w_tail = _after_empty_columns(self.w[:, head:], head)
        # For each strip, whether its tail terms reach so many segments that a dense product is less work.
        reach = np.minimum(self.b_tail @ frequencies[by_frequency[head:]], self.size)
        reach = np.add.reduceat(reach, np.arange(0, self.size, tiles.STRIP_WIDTH))
        self.is_dense = reach * _SPARSE_STEP_COST > self.size * tiles.STRIP_WIDTH

        self.edges = list(tiles.tile_rows(0, self.size))
        self.g_head = np.empty((head, head), dtype=np.float32)
        # Pᵀ, cut into tiles so that each product reads contiguous memory.
        self.p_cells = np.empty(head * self.size, dtype=np.float32)
        self.p = [self.p_cells[head * a : head * b].reshape(head, b - a) for a, b in self.edges]
        tail_tiles = [self.b_tail[first:end] for first, end in self.edges]
        fill = partial(self._fill_head_terms, by_term, weighted, tail_tiles)
        list(map_in_threads(fill, slices(head, _TERM_BATCH_SIZE), threads))

        # With the lengths divided out of both factors, a product is already a score in ticks.
        self.scale, self.tail_lengths = np.empty((2, self.size), dtype=np.float32)
        list(map_in_threads(self._scale_tile, range(len(self.edges)), threads))
        pattern.data *= np.repeat(self.scale, np.diff(pattern.indptr))
        self.b, self.b_head, self.b_tail = pattern, pattern[:, :head], pattern[:, head:]
        self.b_tiles = [pattern[first:end] for first, end in self.edges]

    def _fill_head_terms(
        self,
        by_term: sparse.csr_array,
        weighted: sparse.csr_array,
        tail_tiles: list[sparse.csr_array],
        terms: slice,
    ) -> None:
        """Fill some terms' share of Gₕₕ and P. G's sums are too long to be taken in float32."""
        sums = by_term[terms] @ weighted
        sums.data = sums.data.astype(np.float32)
        g = sums.tocoo(copy=False).T.toarray(order="C")
        self.g_head[:, terms] = g[: self.head]
        for p, b_tail in zip(self.p, tail_tiles, strict=True):
            p[terms] = (b_tail @ g[self.head :]).T

    def _scale_tile(self, index: int) -> None:
        """Find the lengths of one tile's vectors, and divide them out of its share of P."""
        rows, p = slice(*self.edges[index]), self.p[index]
        b_head = self.b_head[rows]
        row, term = b_head.tocoo().coords
        cells = 2 * p[term, row].astype(np.float64) + (b_head @ self.g_head)[row, term]
        tail_squares = squared_sums(self.b_tail[rows], self.w_tail_by_term)
        squares = tail_squares + np.bincount(row, cells, minlength=len(tail_squares))
        scale = np.divide(np.sqrt(TICKS), np.sqrt(squares), out=np.zeros(len(squares)), where=squares > 0)
        self.scale[rows], self.tail_lengths[rows] = scale, scale * np.sqrt(tail_squares)
        p *= self.scale[rows]

    def p_of(self, start: int) -> Floats32:
        """Pᵀ for the strip at `start`."""
        index, offset = divmod(start, tiles.TILE_HEIGHT)
        return self.p[index][:, offset : offset + tiles.STRIP_WIDTH]

    def _tail_probe(self, b_tail: sparse.csr_array, w_tail: sparse.csr_array, is_dense: bool) -> Floats32:
        """Gₜₜ Bₜᵀ for a few segments, with a row for each column of `w_tail`."""
        sums = b_tail @ self.w_tail_by_term
        if is_dense:
            return w_tail.T @ sums.T.toarray(order="C")
        # SciPy's sparse product would merge repeated cells, at three times the cost of adding them up here.
        rows = w_tail[sums.indices]
        values = rows.data * np.repeat(sums.data, np.diff(rows.indptr))
        shape = (sums.shape[0], rows.shape[1])
        cells = sparse.csr_array((values, rows.indices, rows.indptr[sums.indptr]), shape)
        return cells.tocoo(copy=False).T.toarray(order="C")

    def __call__(self, start: int) -> Iterator[tuple[int, Floats32]]:
        columns = slice(start, start + tiles.STRIP_WIDTH)
        first_tile, offset = divmod(start, tiles.TILE_HEIGHT)
        b_head = self.b_head[columns]
        probe = self._tail_probe(self.b_tail[columns], self.w_tail, self.is_dense[start // tiles.STRIP_WIDTH])
        probe[: self.head] = self.p_of(start) + (b_head @ self.g_head).T
        for index in range(first_tile, len(self.edges)):
            tile = self.b_tiles[index] @ probe
            tile += (b_head @ self.p[index]).T
            skipped = offset if index == first_tile else 0
            tile = np.rint(tile, out=tile)[skipped:]
            if tile.max() > TICKS:
                np.minimum(tile, TICKS, out=tile)
            yield self.edges[index][0] + skipped, tile

    def pairs(self, starts: range, column: Integers, row: Integers, floor: int) -> Scored:
        """Those of the listed pairs that reach `floor` ticks.

        A pair is a `column` of the strips at `starts`, laid side by side, and the later segment `row`.
        """
        columns = tiles.columns_of(starts, self.size)
        b_head = self.b_head[columns]
        probe = b_head @ self.g_head
        probe += np.hstack([self.p_of(start) for start in starts]).T
        first = row - row % tiles.TILE_HEIGHT
        height = np.minimum(tiles.TILE_HEIGHT, self.size - first)
        crossed = _dots(b_head[column], self.p_cells, first * self.head + row - first, height)
        heads = _dots(self.b_head[row], probe, column * self.head)
        scores = heads + crossed
        # Only Bₜ Gₜₜ Bₜᵀ is missing. It is costly, and at most the product of the two tails' lengths.
        at_most = self.tail_lengths[row] * self.tail_lengths[columns[column]]
        unsure = (at_most > 0) & (scores + at_most >= floor - _TAIL_SLACK)
        ways = self.is_dense[columns // tiles.STRIP_WIDTH][column]
        for is_dense in (False, True):
            if len(some := np.flatnonzero(unsure & (ways == is_dense))):
                with_tail = self._add_tail(heads[some], row[some], columns[column[some]], is_dense)
                scores[some] = with_tail + crossed[some]
        ticks = np.minimum(np.rint(scores), TICKS).astype(np.float64)
        return Scored(columns[column], row, ticks / TICKS).take(ticks >= floor)

    def _add_tail(self, sums: Floats32, row: Integers, column: Integers, is_dense: bool) -> Floats32:
        """Carry each pair's sum on over its row's tail terms, with a probe for those terms alone."""
        b = self.b_tail[row]
        terms, indices = _renumber(b.indices, b.shape[1])
        columns, place = _renumber(column, self.size)
        # A first term, whose probe is 1, brings in the sum so far.
        w_tail = _after_empty_columns(self.w_tail_by_term[terms].T.tocsr(), 1)
        probe = self._tail_probe(self.b_tail[columns], w_tail, is_dense)
        probe[0] = 1
        firsts = b.indptr[:-1]
        data, indices = np.insert(b.data, firsts, sums), np.insert(indices + 1, firsts, 0)
        ends = b.indptr + np.arange(len(b.indptr), dtype=np.int32)
        b = sparse.csr_array((data, indices, ends), (len(row), len(probe)))
        return _dots(b, probe, place, np.full_like(place, len(columns)))

    def mean_dots(self) -> tuple[Floats, Floats, float]:
        """The sum of all the vectors, dotted with each of them, with each head term's, and with itself."""
        total = self.w @ self.b.sum(axis=0, dtype=np.float64)
        by_term = total @ self.w
        return self.b @ by_term, by_term[: self.head], float(total @ total)


def _after_empty_columns(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    height, width = matrix.shape
    return sparse.csr_array((matrix.data, matrix.indices + count, matrix.indptr), (height, width + count))


def _renumber(numbers: Integers, limit: int) -> tuple[Integers, Integers]:
    """As `np.unique` with its inverse, for numbers below `limit`, without sorting."""
    is_used = np.zeros(limit, dtype=bool)
    is_used[numbers] = True
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[numbers]


def _dots(
    rows: sparse.csr_array, cells: Floats32, offsets: Integers, strides: Integers | None = None
) -> Floats32:
    """Row i times cells.flat[offsets[i] :: strides[i]], summed in a whole tile's order."""
    lengths = np.diff(rows.indptr)
    indices = rows.indices if strides is None else rows.indices * np.repeat(strides, lengths)
    indices = indices + np.repeat(offsets, lengths)
    return sparse.csr_array((rows.data, indices, rows.indptr), (rows.shape[0], cells.size)) @ cells.ravel()
