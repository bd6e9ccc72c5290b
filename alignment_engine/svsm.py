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

from alignment_engine import tiles
from alignment_engine.bands import TICKS
from alignment_engine.caps import Tile
from alignment_engine.machine import in_threads
from alignment_engine.spaces import Floats, pattern_of, row_sums, squared_sums

HEAD_TERMS = 1024
_HEAD_CELLS = 2**27  # of P: half a GiB
_TERMS_AT_ONCE = 128
# A step of a sparse-by-sparse product costs about this many of a sparse-by-dense one.
_SPARSE_STEP = 20


class SvsmStrips:
    """A `tiles.Strips` for one group's W."""

    def __init__(self, weighted: sparse.csr_array, threads: int = 1) -> None:
        self.size = weighted.shape[0]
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
        self.p = [np.empty((head, end - first), dtype=np.float32) for first, end in self.edges]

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
        for index in range(home, len(self.edges)):
            tile = self.b_tiles[index] @ probe
            tile += (b_head @ self.p[index]).T
            skipped = offset if index == home else 0
            tile = np.rint(tile, out=tile)[skipped:]
            if tile.max() > TICKS:
                np.minimum(tile, TICKS, out=tile)
            yield self.edges[index][0] + skipped, tile
