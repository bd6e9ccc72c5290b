"""SVSM with cosine in float32: the same scores as `spaces.TermSums`, several times sooner.

With G = Wᵀ W, the dot products are B G Bᵀ. Nearly all the work of applying G comes from the few
frequent terms, so split the vocabulary into that head (h) and the tail (t), and let P = Bₜ Gₜₕ:

    B G Bᵀ = Bₕ (P + Bₕ Gₕₕ)ᵀ + Bₜ Gₜₜ Bₜᵀ + P Bₕᵀ

P is dense and narrow, and is computed once. Gₜₜ is applied as Wₜᵀ Wₜ and never built, so memory
does not depend on how many terms occur together.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from alignment_engine.candidates import svsm_bounds, tiles
from alignment_engine.candidates.bands import TICKS
from alignment_engine.candidates.caps import Tile
from alignment_engine.machine import in_threads
from alignment_engine.scoring.spaces import Floats, Positions, pattern_of, row_sums, squared_sums

HEAD_TERMS = 1024
_HEAD_CELLS = 2**27  # of P: half a GiB
_TERMS_AT_ONCE = 128
# A step of a sparse-by-sparse product costs about this many of a sparse-by-dense one.
_SPARSE_STEP = 20
_MOST_EXACT = 0.03  # of a strip's pairs; beyond it, whole tiles are quicker


class SvsmStrips:
    """A `tiles.Strips` for one group's W. A score below `floor` ticks may come as any number below it."""

    def __init__(self, weighted: sparse.csr_array, threads: int = 1, floor: int = 0) -> None:
        self.size, self.floor = weighted.shape[0], floor
        by_frequency = np.argsort(-np.bincount(weighted.indices, minlength=weighted.shape[1]), kind="stable")
        weighted = weighted.astype(np.float32)[:, by_frequency]
        weighted.sort_indices()
        pattern = pattern_of(weighted)
        self.head = head = min(HEAD_TERMS, _HEAD_CELLS // self.size, weighted.shape[1])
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
        batches = range(0, head, _TERMS_AT_ONCE)
        squares += sum(in_threads(lambda first: self._add_head_terms(by_term, first), batches, threads))
        scale = np.divide(np.sqrt(TICKS), np.sqrt(squares), out=np.zeros(self.size), where=squares > 0)

        # With the lengths divided out of both factors, a product is already a score in ticks.
        self.scale = scale.astype(np.float32)
        pattern.data *= np.repeat(self.scale, np.diff(pattern.indptr))
        self.b_head, self.b_tail = pattern[:, :head], pattern[:, head:]
        self.b_tiles = [pattern[first:end] for first, end in self.edges]
        for p, (first, end) in zip(self.p, self.edges, strict=True):
            p *= self.scale[first:end]
        self.b, self.bounds = pattern, None
        if floor and head and self.size > tiles.TILE:
            bounds = svsm_bounds.bound_vectors(pattern, by_term)
            self.bounds = bounds if svsm_bounds.pays(bounds, floor) else None

    def _add_head_terms(self, by_term: sparse.csr_array, first: int) -> Floats:
        """Fill some terms' share of Gₕₕ and P, and return their share of the squared lengths."""
        terms = slice(first, min(first + _TERMS_AT_ONCE, self.head))
        g = by_term @ by_term[terms].T.toarray(order="C")
        self.g_head[:, terms] = g[: self.head]
        p = self.b_tail @ g[self.head :]
        for stored, (start, end) in zip(self.p, self.edges, strict=True):
            stored[terms] = p[start:end].T
        p *= 2
        p += self.b_head @ g[: self.head]
        return row_sums(self.b_head[:, terms] * p)

    def _tail_probe(self, b_tail: sparse.csr_array) -> Tile:
        """Gₜₜ Bₜᵀ for one strip, below a zero row for each head term, by whichever way is less work."""
        sums = b_tail @ self.w_tail_by_term
        width = sums.shape[0]
        if sums.nnz * _SPARSE_STEP > self.size * width:
            return self.w_tail.T @ sums.T.toarray(order="C")
        # SciPy's sparse product would merge repeated cells, at three times the cost of adding them up here.
        rows = self.w_tail[sums.indices]
        values = rows.data * np.repeat(sums.data, np.diff(rows.indptr))
        cells = sparse.csr_array((values, rows.indices, rows.indptr[sums.indptr]), (width, rows.shape[1]))
        return cells.tocoo(copy=False).T.toarray(order="C")

    def __call__(self, start: int) -> Iterator[tuple[int, Tile]]:
        own = slice(start, start + tiles.STRIP)
        home, offset = divmod(start, tiles.TILE)
        b_head = self.b_head[own]
        probe = self._tail_probe(self.b_tail[own])
        probe[: self.head] = self.p[home][:, offset : offset + tiles.STRIP] + (b_head @ self.g_head).T
        if (screened := self._screened(start, probe, b_head)) is not None:
            for first, end in tiles.tile_rows(start, self.size):
                yield first, screened[first - start : end - start]
            return
        for index in range(home, len(self.edges)):
            tile = self.b_tiles[index] @ probe
            tile += (b_head @ self.p[index]).T
            skipped = offset if index == home else 0
            tile = np.rint(tile, out=tile)[skipped:]
            if tile.max() > TICKS:
                np.minimum(tile, TICKS, out=tile)
            yield self.edges[index][0] + skipped, tile

    def _screened(self, start: int, probe: Tile, b_head: sparse.csr_array) -> Tile | None:
        """The strip as upper bounds, made exact where they reach the floor. None if too many do."""
        if self.bounds is None:
            return None
        strip = self.bounds[start:] @ self.bounds[start : start + tiles.STRIP].T
        passing = np.flatnonzero(strip >= self.floor)
        if len(passing) > _MOST_EXACT * strip.size + tiles.STRIP:
            return None
        row, column = np.divmod(passing, strip.shape[1])
        row += start
        first = row - row % tiles.TILE
        width = np.minimum(tiles.TILE, self.size - first)
        exact = _dots(self.b[row], probe.ravel(), column, np.full_like(column, probe.shape[1]))
        exact += _dots(b_head[column], self.p_cells, first * self.head + row - first, width)
        strip.ravel()[passing] = np.minimum(np.rint(exact), TICKS)
        return strip


def _dots(rows: sparse.csr_array, cells: Tile, offsets: Positions, strides: Positions) -> Tile:
    """Row i times cells[offsets[i] :: strides[i]], summed in a whole tile's order to give the same digits."""
    lengths = np.diff(rows.indptr)
    indices = rows.indices * np.repeat(strides, lengths) + np.repeat(offsets, lengths)
    return sparse.csr_array((rows.data, indices, rows.indptr), (rows.shape[0], len(cells))) @ cells
