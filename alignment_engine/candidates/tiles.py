"""One group's scores as tiles of ticks, on a grid that depends on nothing but the group's size.

A strip is STRIP_WIDTH segments against every segment from there on. Its tiles have a column for each of the
strip's segments, and up to TILE_HEIGHT rows. The fixed grid is why any split of a run gives the same digits.
"""

from collections.abc import Callable, Iterator

import numpy as np

from alignment_engine.arrays import Floats32, Integers
from alignment_engine.candidates.bands import BINS, TICKS
from alignment_engine.scoring.methods import Scorer
from alignment_engine.scoring.metrics import measure

# Not powers of two: reading a tile transposed would then hit the same few cache sets, five times slower.
STRIP_WIDTH = 80
TILE_HEIGHT = 2000  # a multiple of STRIP_WIDTH

# Given a strip's first segment, yields its tiles, each after the position of its first row.
Strips = Callable[[int], Iterator[tuple[int, Floats32]]]

_TICKS_PER_BIN = TICKS // BINS
_OUT_OF_SCOPE = -_TICKS_PER_BIN


def tile_rows(start: int, size: int) -> Iterator[tuple[int, int]]:
    """The first and the end row of each tile of the strip at `start`."""
    for edge in range(start - start % TILE_HEIGHT, size, TILE_HEIGHT):
        yield max(edge, start), min(edge + TILE_HEIGHT, size)


def columns_of(starts: range, size: int) -> Integers:
    """The segments of the strips at `starts`."""
    return np.concatenate([np.arange(s, min(s + STRIP_WIDTH, size), dtype=np.int32) for s in starts])


def strips_of(scorer: Scorer) -> Strips:
    squares = scorer.space.squares

    def strip(start: int) -> Iterator[tuple[int, Floats32]]:
        columns = np.arange(start, min(start + STRIP_WIDTH, len(squares)))
        dots_with = scorer.space.against(columns)
        for first, end in tile_rows(start, len(squares)):
            dots = dots_with(np.arange(first, end))
            scores = measure(scorer.metric, dots, squares[first:end, None], squares[columns])
            yield first, np.rint(scores * TICKS).astype(np.float32, order="C")

    return strip


def hide_out_of_scope(tile: Floats32, first: int, start: int, sides: Integers) -> None:
    """Put below every threshold the pairs that are out of scope, or that the tile holds twice."""
    height, width = tile.shape
    rows, columns = sides[first : first + height], sides[start : start + width]
    near = np.flatnonzero((rows >= columns.min()) & (rows <= columns.max()))
    if len(near):
        span = slice(near[0], near[-1] + 1)
        np.putmask(tile[span], rows[span, None] == columns, _OUT_OF_SCOPE)
    if first == start:
        np.putmask(tile[:width], ~np.tri(width, k=-1, dtype=bool), _OUT_OF_SCOPE)


def count_bins(tile: Floats32) -> Integers:
    """The histogram of the tile's pairs in scope. It overwrites the tile."""
    # Half a tick keeps an exact edge from rounding down. Slot 0 is out of scope; the last one is 1.0.
    tile += _TICKS_PER_BIN + 0.5
    tile *= 1 / _TICKS_PER_BIN
    slots = tile.astype(np.uint8).ravel()
    if len(slots) % 2 or len(slots) < 2**16:
        counts = np.bincount(slots, minlength=BINS + 2)
    else:
        # Counting is the slow step, so read two slots as one number.
        both = np.bincount(slots.view(np.uint16), minlength=256 * (BINS + 2)).reshape(-1, 256)[:, : BINS + 2]
        counts = both.sum(axis=0) + both.sum(axis=1)
    counts[BINS] += counts[BINS + 1]
    return counts[1 : BINS + 1]
