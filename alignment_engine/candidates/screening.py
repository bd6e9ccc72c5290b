"""At a high threshold, rule out most of SVSM's pairs by an upper bound, and score only the rest.

Split the space into orthogonal parts. By Cauchy-Schwarz, a cosine is at most the sum over the parts of the
two vectors' lengths there: one narrow dense product, far faster than the exact sparse one. A part with a
single axis keeps its sign, and loses nothing.

The axes come from the mean vector and then the most frequent terms' vectors, by Gram-Schmidt. A segment is
long on the axes of its own few terms and short on the others, so the rarer terms can share parts at little
loss. The last part is all that the axes miss.
"""

from functools import partial

import numpy as np

from alignment_engine.arrays import Floats, Floats32, Integers
from alignment_engine.candidates import tiles
from alignment_engine.candidates.bands import TICKS, Scored
from alignment_engine.candidates.svsm import SvsmStrips
from alignment_engine.machine import map_in_threads

_AXES = 512
_PARTS = 88
# Shrinks the axes a little, so that terms which nearly always occur together do not magnify rounding errors.
# What it takes from them falls to the last part, so the bound holds.
_RIDGE = 3e-3
_SLACK = 2e-3  # on the last part's square, which lifts every bound by at least as much
_SAMPLE_SIZE = 800
# Shares of pairs that pass. A score costs about 30 times as much alone as within a whole tile.
_MAX_SAMPLE_SHARE = 0.025
_MAX_BATCH_SHARE = 0.04
_MAX_BATCH_CELLS = 2**23  # a batch's columns, times the segments or the terms
_MAX_BATCH_STRIPS = 5


class Screen:
    """Finds the same pairs and digits as the whole tiles of `strips`, from `floor` ticks up."""

    def __init__(self, strips: SvsmStrips, floor: int, bounds: Floats32) -> None:
        self.strips, self.floor, self.bounds = strips, floor, bounds
        fitting = _MAX_BATCH_CELLS // (max(strips.b.shape) * tiles.STRIP_WIDTH)
        self.batch_size = min(max(fitting, 1), _MAX_BATCH_STRIPS)  # in strips

    def pairs(self, starts: range, sides: Integers) -> Scored | None:
        """These strips' pairs in scope that reach the floor. None if whole tiles would be quicker."""
        size = self.strips.size
        columns = tiles.columns_of(starts, size)
        probe = np.ascontiguousarray(self.bounds[columns].T)
        allowed = _MAX_BATCH_SHARE * (size - starts[0]) * len(columns) + len(columns)
        height = tiles.TILE_HEIGHT // len(starts)  # a block that stays in the cache
        passing = []
        for first in range(starts[0], size, height):
            hits = np.flatnonzero(self.bounds[first : first + height] @ probe >= self.floor)
            if (allowed := allowed - len(hits)) < 0:
                return None
            passing.append(hits + (first - starts[0]) * len(columns))
        row, column = np.divmod(np.concatenate(passing), len(columns))
        row += starts[0]
        wanted = (row > columns[column]) & (sides[row] != sides[columns][column])
        column, row = column[wanted].astype(np.int32), row[wanted].astype(np.int32)
        return self.strips.pairs(starts, column, row, self.floor)


def screen_of(strips: SvsmStrips, floor: int, threads: int = 1) -> Screen | None:
    """A screen, if few enough pairs of an even sample get past its bound."""
    if not floor or strips.size <= tiles.TILE_HEIGHT or not strips.head or not strips.scale.any():
        return None
    axes = _Axes(strips)
    step = max(1, strips.size // _SAMPLE_SIZE)
    sample = np.vstack([axes.coordinates(index, step) for index in range(len(strips.edges))])
    parts = _parts(np.square(sample).sum(axis=0, dtype=np.float64))
    bounds = _lengths(parts, sample)
    if np.mean(bounds[::2] @ bounds[1::2].T >= floor) > _MAX_SAMPLE_SHARE:
        return None
    lengths = partial(_lengths, parts)
    each_tile = map_in_threads(lambda i: lengths(axes.coordinates(i)), range(len(strips.edges)), threads)
    return Screen(strips, floor, np.vstack(list(each_tile)))


class _Axes:
    def __init__(self, strips: SvsmStrips) -> None:
        self.strips = strips
        self.terms = terms = min(_AXES - 1, strips.head)
        self.g = np.ascontiguousarray(strips.g_head[:, :terms])
        self.with_mean, term_dots, square = strips.mean_dots()
        gram = np.empty((terms + 1, terms + 1))
        gram[1:, 1:] = self.g[:terms]
        gram[0] = gram[:, 0] = np.r_[square, term_dots[:terms]]
        lengths = np.sqrt(gram.diagonal())
        units = np.divide(1, lengths, out=np.zeros(terms + 1), where=lengths > 0)  # a term may weigh 0
        cosines = gram * units * units[:, None] + _RIDGE * np.eye(terms + 1)
        self.rotation = (np.linalg.inv(np.linalg.cholesky(cosines)) * units).T.astype(np.float32)

    def coordinates(self, index: int, step: int = 1) -> Floats32:
        """Those of every `step`th segment of one tile, in units whose products are ticks."""
        rows = slice(*self.strips.edges[index], step)
        term_dots = self.strips.b_head[rows] @ self.g
        term_dots += self.strips.p[index][: self.terms, ::step].T
        return np.column_stack([self.with_mean[rows].astype(np.float32), term_dots]) @ self.rotation


def _parts(energies: Floats) -> Integers:
    """The first axis of each part. Each takes at least one axis, and an equal share of the energy left."""
    before, firsts = np.r_[0, np.cumsum(energies)], [0]
    for parts_left in range(_PARTS - 1, 1, -1):
        share = (before[-1] - before[firsts[-1]]) / parts_left
        end = max(firsts[-1] + 1, int(np.searchsorted(before, before[firsts[-1]] + share)) - 1)
        if end >= len(energies):
            break
        firsts.append(end)
    return np.array(firsts)


def _lengths(firsts: Integers, coordinates: Floats32) -> Floats32:
    """Each segment's length in each part."""
    squares = np.add.reduceat(np.square(coordinates), firsts, axis=1)
    rest = np.maximum(TICKS - squares.sum(axis=1), 0) + _SLACK * TICKS
    rest[~squares.any(axis=1)] = 0  # all but a text with no terms have something in common with the mean
    is_single = np.diff(firsts, append=coordinates.shape[1]) == 1
    return np.column_stack([np.where(is_single, coordinates[:, firsts], np.sqrt(squares)), np.sqrt(rest)])
