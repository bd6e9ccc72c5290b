"""Segments as positions and pairs as integer keys, so that the rest of the ranker is array arithmetic."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from alignment_engine.candidates.scope import codes, sides
from alignment_engine.errors import InputError
from alignment_engine.records import Segment

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Pair = tuple[str, str]

FAR = 1024  # segments this far apart say nothing about each other


class Layout:
    """A corpus sorted by group, then by document with the longest first, then in reading order.

    The pair of positions a < b has the key a * size + b. So `a` is always in the longer document, which
    lets one model learn that many sentences share a slide while a sentence has one slide.
    """

    def __init__(self, segments: Sequence[Segment], scope: str) -> None:
        self.size = len(segments)
        self.scope = scope
        group = codes(segment.group for segment in segments)
        document = codes((segment.group, segment.document) for segment in segments)
        self.source = np.lexsort((document, -np.bincount(document)[document], group))
        self.ids = [segments[index].segment_id for index in self.source]
        self._positions = {segment_id: position for position, segment_id in enumerate(self.ids)}
        if len(self._positions) < self.size:
            repeated = Counter(self.ids).most_common(1)[0][0]
            raise InputError(f"Segment id {repeated!r} is used more than once. Give each segment its own id.")
        self.group = group[self.source].astype(np.int64)
        self.side = sides(segments, scope)[self.source].astype(np.int64)
        self.document = codes(document[self.source].tolist()).astype(np.int64)
        self.length = np.bincount(self.document)[self.document]
        self.offset = np.arange(self.size) - np.searchsorted(self.document, self.document)
        # A gap before each document keeps every distance below FAR inside one document.
        self.place = np.arange(self.size) + (self.document + 1) * FAR
        self.span = int(self.place.max(initial=0)) + FAR

        # Sorted by side, a segment's later partners are one run: from its side's end to its group's end.
        self._by_side = np.lexsort((self.side, self.group))
        self._side_rank = np.argsort(self._by_side)
        block = (self.group * self.size + self.side)[self._by_side]
        self._side_end = np.searchsorted(block, block, side="right")
        later = np.searchsorted(self.group, self.group, side="right") - self._side_end
        self._first_number = np.cumsum(later) - later
        self.group_pairs = np.bincount(self.group, later).astype(np.int64)
        self.pair_count = int(later.sum())

    def key(self, segment_a: str, segment_b: str) -> int:
        """The key of a pair of ids in either order. Refuses unknown ids and pairs out of scope."""
        for segment_id in (segment_a, segment_b):
            if segment_id not in self._positions:
                raise InputError(f"Unknown segment id {segment_id!r}. Use the ids of the ranker's segments.")
        a, b = sorted((self._positions[segment_a], self._positions[segment_b]))
        if a == b:
            raise InputError(f"Segment {segment_a!r} is paired with itself. Name two different segments.")
        if self.group[a] != self.group[b]:
            raise InputError(
                f"Segments {segment_a!r} and {segment_b!r} are in different groups. "
                "Pairs never cross groups, so put both in one group."
            )
        if self.side[a] == self.side[b]:
            raise InputError(
                f"Segments {segment_a!r} and {segment_b!r} share a {self.scope.removeprefix('cross-')}, "
                f"so the pair is outside the scope {self.scope!r}. Use the scope 'all' to include it."
            )
        return a * self.size + b

    def __contains__(self, pair: Pair) -> bool:
        try:
            self.key(*pair)
        except InputError:
            return False
        return True

    def pairs(self, keys: Ints) -> list[Pair]:
        """The ids behind keys, each pair in the order in which its segments were given."""
        a, b = self.split(keys)
        swap = self.source[a] > self.source[b]
        first, second = np.where(swap, b, a).tolist(), np.where(swap, a, b).tolist()
        return [(self.ids[x], self.ids[y]) for x, y in zip(first, second, strict=True)]

    def split(self, keys: Ints) -> tuple[Ints, Ints]:
        a = keys // max(self.size, 1)
        return a, keys - a * self.size

    def join(self, a: Ints, b: Ints) -> Ints:
        return np.minimum(a, b).astype(np.int64) * self.size + np.maximum(a, b)

    def in_scope(self, a: Ints, b: Ints) -> Flags:
        return (self.group[a] == self.group[b]) & (self.side[a] != self.side[b])

    def step(self, positions: Ints, distance: int | Ints) -> Ints:
        """The segment `distance` further on in the same document, or -1 where there is none."""
        offset = self.offset[positions] + distance
        return np.where((offset >= 0) & (offset < self.length[positions]), positions + distance, -1)

    def keys_at(self, numbers: Ints) -> Ints:
        """The pairs in scope are numbered from 0, so any of them can be reached without listing them."""
        row = np.searchsorted(self._first_number, numbers, side="right") - 1
        partner = self._side_end[row] + numbers - self._first_number[row]
        return self.join(self._by_side[row], self._by_side[partner])

    def keys_outside(self, taken: Ints, ranks: Ints) -> Ints:
        """The pairs at `ranks` in the numbering of all pairs but `taken`, which are distinct keys."""
        a, b = (self._side_rank[side] for side in self.split(taken))
        row, partner = np.minimum(a, b), np.maximum(a, b)
        numbers = np.sort(self._first_number[row] + partner - self._side_end[row])
        free_before = numbers - np.arange(len(numbers))
        return self.keys_at(ranks + np.searchsorted(free_before, ranks, side="right"))


def distinct(values: Ints) -> Ints:
    """The sorted distinct values. Several times faster than numpy.unique, which hashes first."""
    values = np.sort(values)
    return values[np.r_[True, values[1:] != values[:-1]]] if len(values) else values


def locate(sorted_keys: Ints, keys: Ints) -> tuple[Ints, Flags]:
    """Where each key stands in `sorted_keys`, and whether it is there at all."""
    if not len(sorted_keys):
        return np.zeros(len(keys), dtype=np.int64), np.zeros(len(keys), dtype=bool)
    index = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return index, sorted_keys[index] == keys


def runs(starts: Ints, lengths: Ints) -> Ints:
    """The ranges start, start + 1, ... of the given lengths, joined."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
