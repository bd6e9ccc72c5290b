"""A person's answers in one grid, indexed for the questions that the features ask."""

from collections.abc import Mapping
from itertools import chain

import numpy as np
from scipy.signal import lfilter

from alignment_engine.arrays import Flags, Floats, Integers
from alignment_engine.ranking.layout import locate
from alignment_engine.suggestions.texts import Grid
from alignment_engine.suggestions.tiles import Answer


class History:
    """Every question is about the answers above a row, so a row's own answer never gives itself away."""

    def __init__(self, grid: Grid, answers: Mapping[int, Answer]) -> None:
        self._grid, self._height, self._width = grid, len(grid.left), len(grid.right)
        order = sorted(answers)
        self.rows = np.array(order, dtype=np.int64)
        self.sizes = np.array([len(answers[row]) for row in order], dtype=np.int64)
        self.repeats = np.array([answers[row] == answers.get(row - 1) for row in order], dtype=bool)
        columns = np.fromiter(chain.from_iterable(map(answers.__getitem__, order)), dtype=np.int64)
        rows = self.rows.repeat(self.sizes)
        self._link_rows, self._link_columns = rows, columns
        self._by_column = np.sort(columns * self._height + rows)
        self._by_document = np.sort((grid.document[columns] * self._height + rows) * self._width + columns)

    def is_answered(self, rows: Integers) -> Flags:
        return _contains(self.rows, rows)

    def size(self, rows: Integers) -> Integers:
        """How many counterparts each row has; 0 if it has no answer."""
        return np.searchsorted(self._link_rows, rows, side="right") - np.searchsorted(self._link_rows, rows)

    def is_linked(self, rows: Integers, columns: Integers) -> Flags:
        return _contains(self._by_column, columns * self._height + rows) & (rows >= 0)

    def latest_columns(self, rows: Integers, count: int) -> Integers:
        """The columns of the last `count` links above each row, latest first; 0 where there are fewer."""
        index = np.searchsorted(self._link_rows, rows)[:, None] - np.arange(count)
        return np.r_[0, self._link_columns][np.maximum(index, 0)]

    def last_link(self, rows: Integers, documents: Integers) -> tuple[Integers, Integers]:
        """The row and column of the last link into a document. With none, both are just before the start."""
        index = np.searchsorted(self._by_document, (documents * self._height + rows) * self._width)
        place, column = np.divmod(np.r_[-1, self._by_document][index], self._width)
        found = place // self._height == documents
        return np.where(found, place % self._height, -1), np.where(
            found, column, self._grid.starts[documents] - 1
        )

    def uses(self, rows: Integers, columns: Integers) -> tuple[Integers, Integers]:
        """How many rows above are linked to a column, and how far up the nearest is."""
        end = np.searchsorted(self._by_column, columns * self._height + rows)
        count = end - np.searchsorted(self._by_column, columns * self._height)
        return count, np.where(count > 0, rows - np.r_[0, self._by_column][end] % self._height, self._height)

    def rate(self, rows: Integers, events: Flags, among: Flags, usual: float, memory: float) -> Floats:
        """The log odds of an event among the answers above, less those of its `usual` rate.

        `events` and `among` have a flag per answer. An answer counts less by the share 1 / `memory` for each
        later one.
        """
        counts = np.zeros((2, len(self.rows) + 1))
        counts[:, 1:] = events & among, ~events & among
        yes, no = lfilter([1], [1, 1 / memory - 1], counts)[:, np.searchsorted(self.rows, rows)]
        return np.asarray(np.log1p(yes / (3 * usual)) - np.log1p(no / (3 * (1 - usual))))


def _contains(sorted_keys: Integers, keys: Integers) -> Flags:
    return locate(sorted_keys, keys.ravel())[1].reshape(keys.shape)
