"""Put a run's pairs in labelling order on disk, so that memory depends on the segments alone.

Bands come from the top. A pair's anchor is the side that has more pairs in its band, so that one text
stays on screen for long. Anchors come by their best score, and an anchor's pairs by score.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray

from alignment_engine.arrays import Integers, slices
from alignment_engine.candidates.bands import BANDS, TICKS, Scored, band_of_ticks, to_ticks

BATCH_SIZE = 2**18  # pairs in memory

_PAIR = np.dtype([("a", "<i4"), ("b", "<i4"), ("ticks", "<i4")])
Pairs = NDArray[np.void]


class CandidateQueue:
    """Takes pairs of `size` segments in any order, and gives them back in labelling order.

    An anchor is a segment within one band, and is numbered band * size + segment.
    """

    def __init__(self, size: int, arrived: IO[bytes], grouped: IO[bytes]) -> None:
        self._size, self._arrived, self._grouped = size, arrived, grouped
        self._degrees = np.zeros(BANDS * size, dtype=np.int64)
        self.length = 0

    def add(self, scored: Scored) -> None:
        for batch in slices(len(scored.a), BATCH_SIZE):
            a, b, score = scored.take(batch)
            pairs = np.empty(len(a), dtype=_PAIR)
            pairs["a"], pairs["b"], pairs["ticks"] = a, b, to_ticks(score)
            np.add.at(self._degrees, self._anchors(pairs, "a"), 1)
            np.add.at(self._degrees, self._anchors(pairs, "b"), 1)
            self._arrived.write(pairs.tobytes())
            self.length += len(pairs)

    @property
    def band_counts(self) -> list[int]:
        """The pairs in each band, lowest first."""
        return (self._degrees.reshape(BANDS, -1).sum(axis=1) // 2).tolist()

    def in_order(self) -> Iterator[Scored]:
        """All pairs, a batch at a time. Here `a` is the anchor's segment, and `b` its partner."""
        starts, batch_edges = self._lay_out()
        self._group(starts, batch_edges)
        self._grouped.seek(0)
        for first, end in pairwise(batch_edges.tolist()):
            pairs = _read(self._grouped, end - first)
            # An anchor starts less than BATCH_SIZE into its batch, so the three fit into one integer.
            place = starts[self._anchors(pairs, "a")] - first
            pairs = pairs[np.argsort((place * (TICKS + 1) - pairs["ticks"]) * self._size + pairs["b"])]
            yield Scored(pairs["a"], pairs["b"], pairs["ticks"] / TICKS)

    def _anchors(self, pairs: Pairs, side: str) -> Integers:
        return band_of_ticks(pairs["ticks"]).astype(np.int64) * self._size + pairs[side]

    def _anchored(self) -> Iterator[Pairs]:
        """The pairs as they arrived, each turned so that side a is its anchor."""
        self._arrived.seek(0)
        while len(pairs := _read(self._arrived, BATCH_SIZE).copy()):
            turn = self._degrees[self._anchors(pairs, "b")] > self._degrees[self._anchors(pairs, "a")]
            pairs["a"][turn], pairs["b"][turn] = pairs["b"][turn], pairs["a"][turn]
            yield pairs

    def _lay_out(self) -> tuple[Integers, Integers]:
        """Where each anchor's pairs start in the queue, and where to cut it into batches of whole anchors."""
        counts = np.zeros_like(self._degrees)
        best = np.full(len(counts), -1, dtype=np.int32)
        for pairs in self._anchored():
            anchors = self._anchors(pairs, "a")
            np.add.at(counts, anchors, 1)
            np.maximum.at(best, anchors, pairs["ticks"].copy())
        order = np.argsort(-best, kind="stable")
        edges = np.r_[0, np.cumsum(counts[order])]
        starts = np.empty_like(counts)
        starts[order] = edges[:-1]
        cuts = edges[np.searchsorted(edges, np.arange(0, self.length, BATCH_SIZE))]
        return starts, np.unique(np.r_[cuts, self.length])

    def _group(self, starts: Integers, batch_edges: Integers) -> None:
        """Write each pair somewhere within its batch's stretch of the second file."""
        batch_of = np.searchsorted(batch_edges, starts, side="right") - 1
        filled = batch_edges.copy()
        for pairs in self._anchored():
            batches = batch_of[self._anchors(pairs, "a")]
            parts = np.split(pairs[np.argsort(batches)], np.cumsum(np.bincount(batches))[:-1])
            for batch, part in enumerate(parts):
                self._grouped.seek(int(filled[batch]) * _PAIR.itemsize)
                self._grouped.write(part.tobytes())
                filled[batch] += len(part)


def _read(file: IO[bytes], count: int) -> Pairs:
    return np.frombuffer(file.read(count * _PAIR.itemsize), dtype=_PAIR)


@contextmanager
def queue_of(chunks: Iterable[Scored], size: int, folder: Path) -> Iterator[CandidateQueue]:
    """The queue of these pairs. Its two files in `folder` go afterwards, even if the process is killed."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=folder) as arrived, TemporaryFile(dir=folder) as grouped:
        queue = CandidateQueue(size, arrived, grouped)
        for chunk in chunks:
            queue.add(chunk)
        yield queue
