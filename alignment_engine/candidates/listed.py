"""Scores that come as a list of pairs, from a file or an aligner: sorted on disk, mapped to 0..1 and cut."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from alignment_engine.arrays import Floats, Integers
from alignment_engine.candidates.bands import BINS, TICKS, Scored, bin_of, lowest_tick, to_ticks
from alignment_engine.candidates.caps import BestPartners
from alignment_engine.errors import InputError

# A stored format. The pair of positions a < b among n segments has the key a * n + b.
RECORD = np.dtype([("key", "<i8"), ("raw", "<f8")])
BATCH_SIZE = 2**19  # pairs in memory

_ROW = np.dtype([("key", "<i8"), ("raw", "<f8"), ("line", "<i8")])
# As a share of the range. Single precision gives a cosine of 1.0000001, and (a, b) a hair more than (b, a).
_ROUNDING_ERROR = 2e-6

RawRange = tuple[float, float]


class ConflictingScores(InputError):
    def __init__(self, a: int, b: int, lines: list[int], scores: list[float]) -> None:
        super().__init__(f"The segments at {a} and {b} have two scores.")
        self.a, self.b, self.lines, self.scores = a, b, lines, scores


def mapped(raw: Floats, raw_range: RawRange | None) -> Floats:
    """Raw scores as a run's: stretched so that `raw_range` becomes 0..1, and rounded. NaN stays NaN."""
    if raw_range:
        low, high = (end / 2 for end in raw_range)  # halved, so that no difference overflows
        raw = (raw / 2 - low) / (high - low) if high > low else raw * 0 + 1
    return np.asarray(np.rint(np.clip(raw, 0, 1) * TICKS) / TICKS)


class ScoreSorter:
    """Takes scored pairs of `size` segments in any order, and gives each back once, in the order of keys."""

    def __init__(self, size: int, arrived: IO[bytes], grouped: IO[bytes]) -> None:
        self._size, self._arrived, self._grouped = size, arrived, grouped
        self._counts = np.zeros(size, dtype=np.int64)  # by the earlier segment
        self._low, self._high = np.inf, -np.inf

    def add(self, a: Integers, b: Integers, raw: ArrayLike, lines: ArrayLike = 0) -> None:
        rows, first = np.empty(len(a), dtype=_ROW), np.minimum(a, b).astype(np.int64)
        rows["key"], rows["raw"], rows["line"] = first * self._size + np.maximum(a, b), raw, lines
        np.add.at(self._counts, first, 1)
        self._low, self._high = rows["raw"].min(initial=self._low), rows["raw"].max(initial=self._high)
        self._arrived.write(rows.tobytes())

    @property
    def raw_range(self) -> RawRange | None:
        """The lowest and the highest score, unless all lie in 0..1 and so need no mapping."""
        if self._low >= -_ROUNDING_ERROR and self._high <= 1 + _ROUNDING_ERROR:
            return None
        return float(self._low), float(self._high)

    def in_order(self) -> Iterator[NDArray[np.void]]:
        """Batches of `RECORD`. Raises `ConflictingScores` where one pair came with two scores."""
        starts = np.r_[0, np.cumsum(self._counts)]
        cuts = starts[np.searchsorted(starts, np.arange(0, starts[-1], BATCH_SIZE))]
        edges = np.unique(np.r_[cuts, starts[-1]])
        self._group(np.searchsorted(edges, starts[:-1], side="right") - 1, edges)
        self._grouped.seek(0)
        for start, end in pairwise(edges.tolist()):
            rows = _read(self._grouped, end - start)
            rows = rows[np.argsort(rows["key"], kind="stable")]
            is_first = np.diff(rows["key"], prepend=-1) > 0
            if not is_first.all():
                self._check_repeats(rows[is_first][np.cumsum(is_first) - 1], rows)
            yield rows[["key", "raw"]][is_first].astype(RECORD)

    def _group(self, batch_of: Integers, edges: Integers) -> None:
        """Write each row into its batch's stretch of the second file, in the order of arrival."""
        filled = edges.copy()
        self._arrived.seek(0)
        while len(rows := _read(self._arrived, BATCH_SIZE)):
            batches = batch_of[rows["key"] // self._size]
            parts = np.split(rows[np.argsort(batches, kind="stable")], np.cumsum(np.bincount(batches))[:-1])
            for batch, part in enumerate(parts):
                self._grouped.seek(int(filled[batch]) * _ROW.itemsize)
                self._grouped.write(part.tobytes())
                filled[batch] += len(part)

    def _check_repeats(self, firsts: NDArray[np.void], rows: NDArray[np.void]) -> None:
        low, high = self.raw_range or (0, 1)
        differs = np.abs(rows["raw"] / 2 - firsts["raw"] / 2) > _ROUNDING_ERROR * (high / 2 - low / 2)
        if differs.any():
            earliest = np.flatnonzero(differs)[rows["line"][differs].argmin()]
            both = np.array([firsts[earliest], rows[earliest]])
            a, b = divmod(int(both["key"][0]), self._size)
            raise ConflictingScores(a, b, both["line"].tolist(), both["raw"].tolist())


def _read(file: IO[bytes], count: int) -> NDArray[np.void]:
    return np.frombuffer(file.read(count * _ROW.itemsize), dtype=_ROW)


@contextmanager
def sorter_of(size: int, folder: Path) -> Iterator[ScoreSorter]:
    """Its two files in `folder` go afterwards, even if the process is killed."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=folder) as arrived, TemporaryFile(dir=folder) as grouped:
        yield ScoreSorter(size, arrived, grouped)


def as_scored(records: NDArray[np.void], size: int, raw_range: RawRange | None) -> Scored:
    a, b = np.divmod(records["key"], size)
    return Scored(a.astype(np.int32), b.astype(np.int32), mapped(records["raw"], raw_range))


def cut(
    chunks: Iterable[Scored],
    size: int,
    threshold: float,
    per_segment: int | None,
    histogram: NDArray[Any] | None = None,
) -> Iterator[Scored]:
    """The pairs that a threshold and a cap keep. All pairs are counted in `histogram`."""
    lowest = lowest_tick(threshold)
    best = BestPartners(size, per_segment, lowest) if per_segment else None
    for chunk in chunks:
        if histogram is not None:
            histogram += np.bincount(bin_of(chunk.score), minlength=BINS)
        if best:
            best.offer_pairs(chunk)
        else:
            yield chunk.take(to_ticks(chunk.score) >= lowest)
    if best:
        yield from best.pairs()
