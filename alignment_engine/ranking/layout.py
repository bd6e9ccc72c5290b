"""Segments as positions and pairs as integer keys, so that the rest of the ranker is array arithmetic."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from alignment_engine.arrays import Flags, Integers, codes
from alignment_engine.candidates.scope import sides
from alignment_engine.errors import InputError
from alignment_engine.records import Segment

Pair = tuple[str, str]

MAX_DISTANCE = 1024  # segments this far apart say nothing about each other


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
        self.input_index = np.lexsort((document, -np.bincount(document)[document], group))
        self.ids = [segments[index].segment_id for index in self.input_index]
        self._positions = {segment_id: position for position, segment_id in enumerate(self.ids)}
        if len(self._positions) < self.size:
            repeated = Counter(self.ids).most_common(1)[0][0]
            raise InputError(f"Segment id {repeated!r} is used more than once. Give each segment its own id.")
        self.group = group[self.input_index].astype(np.int64)
        self.side = sides(segments, scope)[self.input_index].astype(np.int64)
        self.document = codes(document[self.input_index].tolist()).astype(np.int64)
        self.length = np.bincount(self.document)[self.document]  # of each segment's document
        self.offset = np.arange(self.size) - np.searchsorted(self.document, self.document)
        # A gap before each document keeps every distance below MAX_DISTANCE inside one document.
        self.place = np.arange(self.size) + (self.document + 1) * MAX_DISTANCE
        self.span = int(self.place.max(initial=0)) + MAX_DISTANCE

        # Sorted by side, a segment's later partners are one run: from its side's end to its group's end.
        self._by_side = np.lexsort((self.side, self.group))
        self._side_rank = np.argsort(self._by_side)
        block = (self.group * self.size + self.side)[self._by_side]
        self._side_end = np.searchsorted(block, block, side="right")
        later = np.searchsorted(self.group, self.group, side="right") - self._side_end
        self._first_pair = np.cumsum(later) - later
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

    def pairs(self, keys: Integers) -> list[Pair]:
        """The ids behind keys, each pair in the order in which its segments were given."""
        a, b = self.split(keys)
        swap = self.input_index[a] > self.input_index[b]
        first, second = np.where(swap, b, a).tolist(), np.where(swap, a, b).tolist()
        return [(self.ids[x], self.ids[y]) for x, y in zip(first, second, strict=True)]

    def split(self, keys: Integers) -> tuple[Integers, Integers]:
        a = keys // max(self.size, 1)
        return a, keys - a * self.size

    def join(self, a: Integers, b: Integers) -> Integers:
        return np.minimum(a, b).astype(np.int64) * self.size + np.maximum(a, b)

    def in_scope(self, a: Integers, b: Integers) -> Flags:
        return (self.group[a] == self.group[b]) & (self.side[a] != self.side[b])

    def step(self, positions: Integers, distance: int | Integers) -> Integers:
        """The segment `distance` further on in the same document, or -1 where there is none."""
        offset = self.offset[positions] + distance
        return np.where((offset >= 0) & (offset < self.length[positions]), positions + distance, -1)

    def keys_at(self, numbers: Integers) -> Integers:
        """The pairs in scope are numbered from 0, so any of them can be reached without listing them."""
        row = np.searchsorted(self._first_pair, numbers, side="right") - 1
        partner = self._side_end[row] + numbers - self._first_pair[row]
        return self.join(self._by_side[row], self._by_side[partner])

    def keys_outside(self, taken: Integers, ranks: Integers) -> Integers:
        """The pairs at `ranks` in the numbering of all pairs but `taken`, which are distinct keys."""
        a, b = (self._side_rank[side] for side in self.split(taken))
        row, partner = np.minimum(a, b), np.maximum(a, b)
        numbers = np.sort(self._first_pair[row] + partner - self._side_end[row])
        free_before = numbers - np.arange(len(numbers))
        return self.keys_at(ranks + np.searchsorted(free_before, ranks, side="right"))


def sorted_unique(values: Integers) -> Integers:
    """The sorted distinct values. Several times faster than numpy.unique, which hashes first."""
    values = np.sort(values)
    return values[np.r_[True, values[1:] != values[:-1]]] if len(values) else values


def locate(sorted_keys: Integers, keys: Integers) -> tuple[Integers, Flags]:
    """Where each key stands in `sorted_keys`, and whether it is there at all."""
    if not len(sorted_keys):
        return np.zeros(len(keys), dtype=np.int64), np.zeros(len(keys), dtype=bool)
    index = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return index, sorted_keys[index] == keys


def ranges(starts: Integers, lengths: Integers) -> Integers:
    """The ranges start, start + 1, ... of the given lengths, joined."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
