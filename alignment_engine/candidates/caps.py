"""Each segment's K best partners. Of two with the same score, the earlier segment is the better."""

import threading
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from alignment_engine.arrays import Floats32, Integers, slices
from alignment_engine.candidates.bands import TICKS, Scored, to_ticks

_MAX_POSITION = 2**31 - 1
_CHUNK_SIZE = 2**18  # pairs


def _keys(ticks: NDArray[np.number], partners: Integers) -> Integers:
    """One integer that is larger for the better partner."""
    return (ticks.astype(np.int64) << 31) | (_MAX_POSITION - partners)


class BestPartners:
    """Collects from tiles of ticks, in any order and from several threads."""

    def __init__(self, size: int, cap: int, lowest: int) -> None:
        self._cap = max(1, min(cap, size - 1))
        self._empty = (lowest << 31) - 1  # worse than any pair that reaches the threshold
        # Column 0 holds each segment's worst kept partner.
        self._table = np.full((size, self._cap), self._empty, dtype=np.int64)
        self._worst = self._table[:, 0].copy()
        self._lock = threading.Lock()

    def offer(self, tile: Floats32, first_row: int, first_column: int) -> None:
        height, width = tile.shape
        hits = np.flatnonzero(tile > self._tick_to_beat(first_row, height, first_column)[:, None])
        row, column = np.divmod(hits, width)
        self._insert(row + first_row, _keys(tile.ravel()[hits], column + first_column))

        hits = np.flatnonzero(tile > self._tick_to_beat(first_column, width, first_row))
        hits = hits[np.argsort((hits % width).astype(np.int16), kind="stable")]
        row, column = np.divmod(hits, width)
        self._insert(column + first_column, _keys(tile.ravel()[hits], row + first_row))

    def offer_pairs(self, pairs: Scored) -> None:
        """Offer listed pairs, none of them for a second time."""
        owners = np.r_[pairs.a, pairs.b]
        keys = _keys(np.tile(to_ticks(pairs.score), 2), np.r_[pairs.b, pairs.a])
        better = np.flatnonzero(keys > self._worst[owners])
        better = better[np.lexsort((-keys[better], owners[better]))]
        owners, keys = owners[better], keys[better]
        # Each owner's best only, as `_insert` makes room for the longest list in every row.
        kept = np.arange(len(owners)) - np.searchsorted(owners, owners) < self._cap
        self._insert(owners[kept], keys[kept])

    def _tick_to_beat(self, first: int, count: int, first_partner: int) -> Floats32:
        """Each segment's worst kept score. It is one lower where a partner in this tile could win a tie."""
        worst = self._worst[first : first + count].copy()
        return ((worst >> 31) - ((worst & _MAX_POSITION) < _MAX_POSITION - first_partner)).astype(np.float32)

    def _insert(self, owners: Integers, keys: Integers) -> None:
        """Offer keys[i] as a partner of owners[i]. `owners` is sorted."""
        if not len(owners):
            return
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        counts = np.diff(starts, append=len(owners))
        extra, changed = int(counts.max()), owners[starts]
        merged = np.full((len(starts), extra + self._cap), self._empty, dtype=np.int64)
        offsets = np.arange(len(starts)) * merged.shape[1] - starts
        merged.ravel()[np.repeat(offsets, counts) + np.arange(len(keys))] = keys
        with self._lock:
            merged[:, extra:] = self._table[changed]
            merged.partition(extra, axis=1)
            self._table[changed] = merged[:, extra:]
            self._worst[changed] = merged[:, extra]

    def pairs(self) -> Iterator[Scored]:
        """Every pair that either side kept, once, in chunks."""
        for rows in slices(len(self._table), max(_CHUNK_SIZE // self._cap, 1)):
            owner, slot = np.nonzero(self._table[rows] > self._empty)
            owner += rows.start
            keys = self._table[owner, slot]
            partner, ticks = _MAX_POSITION - (keys & _MAX_POSITION), keys >> 31
            # A pair that both sides kept is reported by the earlier one.
            once = (owner < partner) | (_keys(ticks, owner) < self._worst[partner])
            owner, partner = owner[once].astype(np.int32), partner[once].astype(np.int32)
            yield Scored(np.minimum(owner, partner), np.maximum(owner, partner), ticks[once] / TICKS)


def smallest_cap(pairs: Scored) -> NDArray[np.int32]:
    """For each pair, the smallest cap that keeps it: its better rank on either side, from 1."""
    # Once pairs are in (a, b) order, a stable sort leaves each segment's tied partners in reading order.
    by_position = pairs.reading_order()
    a, b, score = pairs.take(by_position)
    owners = np.concatenate([b, a])
    order = np.argsort(owners.astype(np.int64) * (TICKS + 1) - np.tile(to_ticks(score), 2), kind="stable")
    counts = np.bincount(owners)
    ranks = np.empty(len(owners), dtype=np.int32)
    ranks[order] = np.arange(1, len(owners) + 1) - np.repeat(np.cumsum(counts) - counts, counts)
    smallest = np.empty(len(a), dtype=np.int32)
    smallest[by_position] = np.minimum(ranks[: len(a)], ranks[len(a) :])
    return smallest
