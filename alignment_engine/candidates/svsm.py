"""SVSM with cosine in float32: the same scores as `spaces.SvsmVectors`, several times faster.

W is the weighted segment-by-term matrix, and B its 0/1 pattern. With G = Wᵀ W, the dot products are B G Bᵀ.
Nearly all the work comes from the few frequent terms, so split the vocabulary into that head (h) and the
tail (t), and let P = Bₜ Gₜₕ:

    B G Bᵀ = Bₕ (P + Bₕ Gₕₕ)ᵀ + Bₜ Gₜₜ Bₜᵀ + P Bₕᵀ

P is dense and narrow, and is computed once. Gₜₜ is applied as Wₜᵀ Wₜ and never built, so memory
does not depend on how many terms occur together.

At a high threshold, a cheap upper bound rules out most pairs first. Split each unit vector into its
projection p on the span of the most frequent terms' vectors, and a rest of length r. By Cauchy-Schwarz, a
cosine is at most p · p' + r r': one narrow dense product, far faster than the exact sparse one.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from alignment_engine.arrays import Floats, Floats32, Integers, slices
from alignment_engine.candidates import tiles
from alignment_engine.candidates.bands import TICKS
from alignment_engine.machine import map_in_threads
from alignment_engine.scoring.spaces import pattern_of, row_sums, squared_sums

HEAD_TERMS = 1024
_MAX_HEAD_CELLS = 2**27  # of P: half a GiB
_TERM_BATCH_SIZE = 128
# A step of a sparse-by-sparse product costs about this many of a sparse-by-dense one.
_SPARSE_STEP_COST = 20
_MAX_EXACT_SHARE = 0.03  # of a strip's pairs; beyond it, whole tiles are quicker
_BOUND_TERMS = 191  # and one column for r
_BOUND_SLACK = 2e-3  # on r², which lifts every bound by at least as much: far above float32's error
_SAMPLE_SIZE = 400
_MAX_PASSING_SHARE = 0.01  # an exact score costs about 50 times as much alone as within a whole tile


class SvsmStrips:
    """A `tiles.Strips` for one group's W. A score below `floor` ticks may come as any number below it."""

    def __init__(self, weighted: sparse.csr_array, threads: int = 1, floor: int = 0) -> None:
        self.size, self.floor = weighted.shape[0], floor
        by_frequency = np.argsort(-np.bincount(weighted.indices, minlength=weighted.shape[1]), kind="stable")
        weighted = weighted.astype(np.float32)[:, by_frequency]
        weighted.sort_indices()
        pattern = pattern_of(weighted)
        self.head = head = min(HEAD_TERMS, _MAX_HEAD_CELLS // self.size, weighted.shape[1])
        self.b_head, self.b_tail = pattern[:, :head], pattern[:, head:]
        self.w_tail_by_term = weighted[:, head:].T.tocsr()
        self.w_tail = sparse.hstack(
            [sparse.csr_array((self.size, head), dtype=np.float32), weighted[:, head:]], format="csr"
        )
        self.edges = list(tiles.tile_rows(0, self.size))
        self.g_head = np.empty((head, head), dtype=np.float32)
        # Pᵀ, cut into tiles so that each product reads contiguous memory.
        self.p_cells = np.empty(head * self.size, dtype=np.float32)
        self.p = [self.p_cells[head * a : head * b].reshape(head, b - a) for a, b in self.edges]

        by_term = weighted.T.tocsr()
        squares = squared_sums(self.b_tail, self.w_tail_by_term)
        batches = slices(head, _TERM_BATCH_SIZE)
        squares += sum(map_in_threads(partial(self._add_head_terms, by_term), batches, threads))
        scale = np.divide(np.sqrt(TICKS), np.sqrt(squares), out=np.zeros(self.size), where=squares > 0)

        # With the lengths divided out of both factors, a product is already a score in ticks.
        self.scale = scale.astype(np.float32)
        pattern.data *= np.repeat(self.scale, np.diff(pattern.indptr))
        self.b_head, self.b_tail = pattern[:, :head], pattern[:, head:]
        self.b_tiles = [pattern[first:end] for first, end in self.edges]
        for p, (first, end) in zip(self.p, self.edges, strict=True):
            p *= self.scale[first:end]
        self.b, self.bounds = pattern, None
        if floor and head and self.size > tiles.TILE_HEIGHT:
            bounds = _bound_vectors(pattern, by_term)
            self.bounds = bounds if _is_worth_pruning(bounds, floor) else None

    def _add_head_terms(self, by_term: sparse.csr_array, terms: slice) -> Floats:
        """Fill some terms' share of Gₕₕ and P, and return their share of the squared lengths."""
        g = by_term @ by_term[terms].T.toarray(order="C")
        self.g_head[:, terms] = g[: self.head]
        p = self.b_tail @ g[self.head :]
        for stored, (start, end) in zip(self.p, self.edges, strict=True):
            stored[terms] = p[start:end].T
        p *= 2
        p += self.b_head @ g[: self.head]
        return row_sums(self.b_head[:, terms] * p)

    def _tail_probe(self, b_tail: sparse.csr_array) -> Floats32:
        """Gₜₜ Bₜᵀ for one strip, below a zero row for each head term, by whichever way is less work."""
        sums = b_tail @ self.w_tail_by_term
        width = sums.shape[0]
        if sums.nnz * _SPARSE_STEP_COST > self.size * width:
            return self.w_tail.T @ sums.T.toarray(order="C")
        # SciPy's sparse product would merge repeated cells, at three times the cost of adding them up here.
        rows = self.w_tail[sums.indices]
        values = rows.data * np.repeat(sums.data, np.diff(rows.indptr))
        cells = sparse.csr_array((values, rows.indices, rows.indptr[sums.indptr]), (width, rows.shape[1]))
        return cells.tocoo(copy=False).T.toarray(order="C")

    def __call__(self, start: int) -> Iterator[tuple[int, Floats32]]:
        columns = slice(start, start + tiles.STRIP_WIDTH)
        first_tile, offset = divmod(start, tiles.TILE_HEIGHT)
        b_head = self.b_head[columns]
        probe = self._tail_probe(self.b_tail[columns])
        p = self.p[first_tile][:, offset : offset + tiles.STRIP_WIDTH]
        probe[: self.head] = p + (b_head @ self.g_head).T
        if (pruned := self._pruned(start, probe, b_head)) is not None:
            for first, end in tiles.tile_rows(start, self.size):
                yield first, pruned[first - start : end - start]
            return
        for index in range(first_tile, len(self.edges)):
            tile = self.b_tiles[index] @ probe
            tile += (b_head @ self.p[index]).T
            skipped = offset if index == first_tile else 0
            tile = np.rint(tile, out=tile)[skipped:]
            if tile.max() > TICKS:
                np.minimum(tile, TICKS, out=tile)
            yield self.edges[index][0] + skipped, tile

    def _pruned(self, start: int, probe: Floats32, b_head: sparse.csr_array) -> Floats32 | None:
        """The strip as upper bounds, made exact where they reach the floor. None if too many do."""
        if self.bounds is None:
            return None
        strip = self.bounds[start:] @ self.bounds[start : start + tiles.STRIP_WIDTH].T
        passing = np.flatnonzero(strip >= self.floor)
        if len(passing) > _MAX_EXACT_SHARE * strip.size + tiles.STRIP_WIDTH:
            return None
        row, column = np.divmod(passing, strip.shape[1])
        row += start
        first = row - row % tiles.TILE_HEIGHT
        width = np.minimum(tiles.TILE_HEIGHT, self.size - first)
        exact = _dots(self.b[row], probe.ravel(), column, np.full_like(column, probe.shape[1]))
        exact += _dots(b_head[column], self.p_cells, first * self.head + row - first, width)
        strip.ravel()[passing] = np.minimum(np.rint(exact), TICKS)
        return strip


def _dots(rows: sparse.csr_array, cells: Floats32, offsets: Integers, strides: Integers) -> Floats32:
    """Row i times cells[offsets[i] :: strides[i]], summed in a whole tile's order to give the same digits."""
    lengths = np.diff(rows.indptr)
    indices = rows.indices * np.repeat(strides, lengths) + np.repeat(offsets, lengths)
    return sparse.csr_array((rows.data, indices, rows.indptr), (rows.shape[0], len(cells))) @ cells


def _bound_vectors(pattern: sparse.csr_array, by_term: sparse.csr_array) -> Floats32:
    """A row [p, r] per segment, in units whose products are ticks.

    `by_term` is Wᵀ with the frequent terms first. `pattern` is B, scaled so that B Wᵀ's rows have length
    √TICKS, or 0.
    """
    gram = by_term @ by_term[:_BOUND_TERMS].T.toarray(order="C")
    values, directions = np.linalg.eigh(gram[: gram.shape[1]].astype(np.float64))
    stable = values > 1e-3 * values[-1]  # a weaker direction would magnify rounding errors
    projected = (pattern @ gram) @ (directions[:, stable] / np.sqrt(values[stable])).astype(np.float32)
    rest = np.maximum(TICKS - np.einsum("ij,ij->i", projected, projected), 0) + _BOUND_SLACK * TICKS
    return np.column_stack([projected, np.sqrt(rest)]).astype(np.float32)


def _is_worth_pruning(vectors: Floats32, floor: int) -> bool:
    """Whether few enough pairs of an even sample get past the bound."""
    sample = vectors[:: max(1, len(vectors) // (2 * _SAMPLE_SIZE))]
    return bool(np.mean(sample[::2] @ sample[1::2].T >= floor) < _MAX_PASSING_SHARE)
