"""A person's answers in one grid, indexed for the questions that the features ask."""

from collections.abc import Mapping
from copy import copy
from itertools import chain
from typing import Self

import numpy as np
from scipy.signal import lfilter

from alignment_engine.arrays import Flags, Floats, Integers
from alignment_engine.ranking.layout import locate
from alignment_engine.suggestions.texts import Grid
from alignment_engine.suggestions.tiles import Answer


class History:
    """Features ask only about the answers above a row, so a row's own answer never gives itself away."""

    def __init__(self, grid: Grid, answers: Mapping[int, Answer]) -> None:
        self._grid, self._height, self._width = grid, len(grid.left), len(grid.right)
        order = sorted(answers)
        given = list(map(answers.__getitem__, order))
        self._given_rows = self._rows = np.array(order, dtype=np.int64)
        sizes = np.fromiter(map(len, given), dtype=np.int64)
        self._index(self._rows.repeat(sizes), np.fromiter(chain.from_iterable(given), dtype=np.int64))

        linked = sizes > 0
        after_link = linked & (self.size(self._rows - 1) > 0)
        repeats = np.fromiter(map(tuple.__eq__, given, [(), *given]), dtype=bool)
        self._habits = {
            "link": _running_odds(linked, ~linked, usual=0.6, memory=200),
            "recent link": _running_odds(linked, ~linked, usual=0.6, memory=5),
            "split": _running_odds(sizes > 1, sizes == 1, usual=0.2, memory=100),
            "repeat": _running_odds(after_link & repeats, after_link & ~repeats, usual=0.3, memory=100),
        }

    def assuming(self, row: int, answer: Answer) -> Self:
        """The history with one more row answered. Habits stay the person's, or guesses would feed them."""
        other, place = copy(self), np.searchsorted(self._link_rows, row)
        other._rows = np.insert(self._rows, np.searchsorted(self._rows, row), row)
        other._index(
            np.insert(self._link_rows, place, [row] * len(answer)),
            np.insert(self._link_columns, place, answer),
        )
        return other

    def habit(self, name: str, rows: Integers) -> Floats:
        """How much more often than is usual the answers above do this, in log odds."""
        return self._habits[name][np.searchsorted(self._given_rows, rows)]

    def is_answered(self, rows: Integers) -> Flags:
        return _contains(self._rows, rows)

    def size(self, rows: Integers) -> Integers:
        """How many counterparts each row has; 0 if it has no answer."""
        return np.searchsorted(self._link_rows, rows, side="right") - np.searchsorted(self._link_rows, rows)

    def is_linked(self, rows: Integers, columns: Integers) -> Flags:
        return _contains(self._by_column, columns * self._height + rows) & (rows >= 0)

    def links_in(self, rows: range) -> tuple[Integers, Integers]:
        """The row and the column of each link of these rows."""
        part = slice(*np.searchsorted(self._link_rows, [rows.start, rows.stop]))
        return self._link_rows[part], self._link_columns[part]

    def latest_columns(self, rows: Integers, count: int) -> Integers:
        """The columns of the last `count` links above each row, latest first; 0 where there are fewer."""
        index = np.searchsorted(self._link_rows, rows)[:, None] - np.arange(count)
        return np.r_[0, self._link_columns][np.maximum(index, 0)]

    def last_link(self, rows: Integers, documents: Integers) -> tuple[Integers, Integers]:
        """The row and column of the last link into a document. With none, both are just before the start."""
        index = np.searchsorted(self._by_document, (documents * self._height + rows) * self._width)
        place, column = np.divmod(np.r_[-1, self._by_document][index], self._width)
        found = place // self._height == documents
        before_start = self._grid.right.starts[documents] - 1
        return np.where(found, place % self._height, -1), np.where(found, column, before_start)

    def uses(self, rows: Integers, columns: Integers) -> tuple[Integers, Integers]:
        """How many rows above are linked to a column, and how far up the nearest is."""
        end = np.searchsorted(self._by_column, columns * self._height + rows)
        count = end - np.searchsorted(self._by_column, columns * self._height)
        return count, np.where(count > 0, rows - np.r_[0, self._by_column][end] % self._height, self._height)

    def _index(self, rows: Integers, columns: Integers) -> None:
        self._link_rows, self._link_columns = rows, columns
        self._by_column = np.sort(columns * self._height + rows)
        self._by_document = np.sort(
            (self._grid.right.document[columns] * self._height + rows) * self._width + columns
        )


def _running_odds(yes: Flags, no: Flags, usual: float, memory: float) -> Floats:
    """After 0, 1, 2... answers, the log odds of yes less those of its `usual` rate, which counts as three.

    Each answer makes the earlier ones count less, by the share 1 / `memory`.
    """
    counts = np.zeros((2, len(yes) + 1))
    counts[:, 1:] = yes, no
    counts = lfilter([1], [1, 1 / memory - 1], counts)
    return np.asarray(np.log1p(counts[0] / (3 * usual)) - np.log1p(counts[1] / (3 * (1 - usual))))


def _contains(sorted_keys: Integers, keys: Integers) -> Flags:
    return locate(sorted_keys, keys.ravel())[1].reshape(keys.shape)
