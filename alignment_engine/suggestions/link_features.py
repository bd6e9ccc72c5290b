"""The candidate columns of some rows, and their features, each scaled to about the same range."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alignment_engine.aligners.chains import IDLE, LEAP, LINKED, STAY, WAITING
from alignment_engine.arrays import Flags, Floats, Floats32, Integers
from alignment_engine.ranking.layout import locate
from alignment_engine.suggestions.history import History
from alignment_engine.suggestions.prior import LINK_WEIGHTS, ROW_FEATURES
from alignment_engine.suggestions.texts import Grid
from alignment_engine.suggestions.tiles import Plane, Reading, Tile

Features = dict[str, NDArray[Any]]

MAX_CANDIDATES = 24
_STEPS = np.array([0, 1, 2, 3, -1, 4, 5, 6])  # from the last link
_USUAL_LENGTH = 75  # characters


class Candidates(NamedTuple):
    """Arrays are indexed [row, candidate]. Invalid candidates only fill a row up."""

    columns: Integers
    valid: Flags
    features: Floats32  # [row, candidate, feature], in the order of LINK_WEIGHTS
    row_features: Floats32  # [row, feature], in the order of ROW_FEATURES
    documents: Integers
    similarity: Floats32
    lengths: Floats32  # as a share of the row's length
    repeated: Flags  # whether the row above is linked to it
    previous_size: Integers  # [row, 1]: the links of the row above


def describe(grid: Grid, tile: Tile, reading: Reading, history: History, rows: Integers) -> Candidates:
    """The candidates of some rows of one tile."""
    cells = _Cells(grid, tile, reading, history, rows)
    features = cells.text_features() | cells.chain_features() | cells.history_features()
    return Candidates(
        cells.columns,
        cells.valid,
        stack(features, LINK_WEIGHTS, cells.columns.shape),
        stack(cells.row_features(), ROW_FEATURES, cells.row.shape)[:, 0],
        cells.documents,
        cells.similarity,
        cells.lengths,
        cells.repeated,
        cells.previous_size,
    )


def stack(features: Features, names: Collection[str], shape: tuple[int, ...]) -> Floats32:
    """The named features, each broadcast to `shape`, along a last axis."""
    stacked = np.empty((len(names), *shape), dtype=np.float32)
    for index, name in enumerate(names):
        stacked[index] = features[name]
    return np.moveaxis(stacked, 0, -1)


def _find_columns(grid: Grid, by_text: Integers, latest: Integers) -> tuple[Integers, Flags]:
    """Those that the text suggests, those near the last link, and the latest that were linked."""
    columns = np.hstack([by_text[:, :8], latest[:, :1] + _STEPS, latest, by_text[:, 8:], latest[:, 1:3] + 1])
    columns = np.clip(columns, 0, len(grid.right) - 1)
    seen = np.tril(columns[:, :, None] == columns[:, None], -1).any(axis=2)
    order = np.argsort(seen, axis=1, kind="stable")
    order = order[:, np.minimum(np.arange(MAX_CANDIDATES), order.shape[1] - 1)]
    valid = np.arange(MAX_CANDIDATES) < (~seen).sum(axis=1, keepdims=True)
    return np.take_along_axis(columns, order, axis=1), valid


class _Cells:
    """The values that several features share, indexed [row, candidate] or [row, 1]."""

    def __init__(self, grid: Grid, tile: Tile, reading: Reading, history: History, rows: Integers) -> None:
        self.grid, self.tile, self.reading, self.history = grid, tile, reading, history
        self.row = row = rows[:, None]
        self.tile_row = row - tile.rows.start
        by_text = reading.candidates[self.tile_row[:, 0]]
        self.columns, self.valid = _find_columns(grid, by_text, history.latest_columns(rows, 6))
        self.places = tile.places(self.columns)
        self.documents = grid.right.document[self.columns]
        self.same_document = self.documents[:, :, None] == self.documents[:, None]
        self.chain, _ = locate(tile.documents, self.documents)
        self.widths = grid.right.sizes[self.documents]
        # Above 0, rows outnumber columns, as sentences do slides.
        self.crowding = np.clip(np.log(len(grid.left) / self.widths), -1, 3) / 2
        self.similarity = (self._at(tile.words) + self._at(tile.grams)) / 2
        self.lengths = grid.right.lengths[self.columns] / grid.left.lengths[row]
        self.size = np.log(grid.left.lengths[row] / _USUAL_LENGTH)

        self.repeated, self.previous_size = history.is_linked(row - 1, self.columns), history.size(row - 1)
        self.last_row, self.last_column = history.last_link(row, self.documents)
        # Where the row above has no answer yet, the chain's guess stands in for the last link.
        self.known = history.is_answered(row - 1) | (row == 0)
        guess = reading.guesses[np.maximum(self.tile_row - 1, 0), self.chain]
        self.step = self.columns - np.where(self.known, self.last_column, guess)
        self.follows = self.known & (self.last_row == row - 1)

    def text_features(self) -> Features:
        grid, tile, similarity = self.grid, self.tile, self.similarity
        above, below = self._at(tile.best_above), self._at(tile.best_below)
        offset, usual_length = self.columns - grid.right.starts[self.documents], grid.right.lengths.mean()
        column_best = np.maximum(similarity, np.maximum(above, below))
        return {
            "bias": np.ones(1),
            "words": 3 * np.sqrt(self._at(tile.words)),
            "grams": 3 * np.sqrt(self._at(tile.grams)),
            "similarity": 3 * similarity,
            "margin in row": 5 * self._below_best(similarity, 1),
            "share of column's best": (similarity + 0.02) / (column_best + 0.02),
            "margin above": 3 * (np.sqrt(similarity) - np.sqrt(above)),
            "margin below": 3 * (np.sqrt(similarity) - np.sqrt(below)),
            "evidence": np.arcsinh(self._at(tile.evidence)),
            "reverse evidence": np.arcsinh(self._at(tile.reverse_evidence)),
            "next row": self._nearby(1, 0),
            "previous row": self._nearby(-1, 0),
            "next column": self._nearby(0, 1),
            "previous column": self._nearby(0, -1),
            "next diagonal": self._nearby(1, 1),
            "previous diagonal": self._nearby(-1, -1),
            "next row, previous column": self._nearby(1, -1),
            "drift": 3 * np.abs(grid.left.progress[self.row] - grid.right.progress[self.columns]),
            "both first": (self.row == 0) & (offset == 0),
            "both last": (self.row == len(grid.left) - 1) & (offset == self.widths - 1),
            "left length": self.size,
            "right length": np.log(grid.right.lengths[self.columns] / usual_length),
            "length gap": np.abs(np.log(self.lengths * grid.left.lengths.mean() / usual_length)),
            "crowding": self.crowding,
            "width": np.minimum(np.log(self.widths) / 2 - 1, 2),
        }

    def chain_features(self) -> Features:
        linked, standing = self._at(self.reading.linked), self._at(self.reading.standing)
        reverse, onward, guessed = self._at(self.tile.reverse), self._onward_chances(), ~self.known
        return {
            "linked": 2 * linked,
            "log linked": np.log(linked + 1e-3) / 3,
            "standing": 2 * standing,
            "reverse": 2 * reverse,
            "log reverse": np.log(reverse + 1e-3) / 3,
            "onward": 2 * onward,
            "log onward": np.log(onward + 1e-4) / 3,
            "ahead": self._below_best(self._at(self.reading.ahead_linked), 9) / 3,
            "guessed": guessed,
            "guessed: linked": guessed * 2 * linked,
            "guessed: log standing": guessed * np.log(standing + 1e-2) / 2,
            "guessed: standing, if crowded": guessed * standing * self.crowding,
            "guessed: standing, by habit": guessed * standing * self.history.habit("repeat", self.row),
            "guessed: stay": guessed & (self.step == 0),
            "guessed: step 1": guessed & (self.step == 1),
        }

    def history_features(self) -> Features:
        step, repeated, crowding = self.step, self.repeated, self.crowding
        paused = self.known & ~self.follows
        expected = self.last_column + (self.row - self.last_row) * self.widths / len(self.grid.left)
        uses, since_use = self.history.uses(self.row, self.columns)
        skipped = self._at(self.tile.best_below, self.columns - 1) * (step > 1)
        return {
            "repeated": repeated,
            "repeated, by habit": repeated * self.history.habit("repeat", self.row),
            "repeated, if crowded": repeated * crowding,
            "just begun": repeated * (uses == 1) * crowding,
            "step 1": self.follows & (step == 1),
            "step 2": self.follows & (step == 2),
            "stay after pause": paused & (step == 0),
            "stay after pause, if crowded": (paused & (step == 0)) * crowding,
            "step 1 after pause": paused & (step == 1),
            "back": self.known & (step < 0),
            "distance": self.known * np.log1p(np.minimum(np.abs(step - 0.5), 100)) / 2,
            "off course": np.log1p(np.minimum(np.abs(self.columns - expected), 100)) / 2,
            "skips a later match": 3 * np.sqrt(skipped),
            "used": uses > 0,
            "used, if crowded": (uses > 0) * crowding,
            "uses": np.log1p(uses) / 2,
            "used lately": (uses > 0) / np.sqrt(since_use),
            "like rows that use it": 3 * np.sqrt(self._likeness_to_users()),
        }

    def row_features(self) -> Features:
        grid, row, habit = self.grid, self.row, self.history.habit
        best, usual_best = np.sqrt(self.tile.row_best[self.tile_row]), np.sqrt(self.tile.row_best).mean()
        return {
            "bias": np.ones(1),
            "length": self.size,
            "short": np.minimum(self.size + 0.5, 0),
            "relative length": np.log(grid.left.lengths[row] / grid.left.lengths.mean()),
            "terms": np.log1p(grid.texts.evidence.lengths[grid.left.positions[row]]) - 2,
            "relative best": 3 * (best - usual_best),
            "usual best": 5 * usual_best - 2,
            "chain's rate": 4 * self.reading.link_rate - 2,
            "after none": self.known & (self.previous_size == 0) & (row > 0),
            "after link": self.previous_size > 0,
            "guessed": ~self.known,
            "guessed link habit": ~self.known * habit("link", row),
            "link habit": habit("link", row),
            "recent link habit": habit("recent link", row),
            "split habit": habit("split", row),
            "crowding": np.clip(np.log(len(grid.left) / len(grid.right)), -1, 3) / 2,
            "last": row == len(grid.left) - 1,
        }

    def _at(self, plane: Plane, columns: Integers | None = None) -> Floats32:
        places = self.places if columns is None else self.tile.places(columns)
        return plane[self.tile_row, places].astype(np.float32)

    def _nearby(self, down: int, right: int) -> Floats32:
        """The similarity of a neighbouring cell, or 0 past the edge."""
        rows = np.clip(self.tile_row + down, 0, len(self.tile.rows) - 1)
        cell = rows, self.tile.places(self.columns + right)
        similarity = (self.tile.words[cell].astype(np.float32) + self.tile.grams[cell]) / 2
        return np.asarray(3 * np.sqrt(similarity) * (rows == self.tile_row + down))

    def _below_best(self, values: Floats32, limit: float) -> Floats32:
        """How far each value is under the best of its row's candidates in the same document."""
        return np.maximum(values - np.where(self.same_document, values[:, None], -np.inf).max(axis=2), -limit)

    def _onward_chances(self) -> Floats:
        """The chain's chance of each link, if it starts from the last link and reads the rows below."""
        reading, state = self.reading, np.where(self.follows, LINKED, WAITING)
        move = np.clip(self.step + STAY, 0, LEAP - 1)
        chance = reading.moves[self.chain, state, move] * (move == self.step + STAY)
        chance += reading.moves[self.chain, state, LEAP] / self.widths
        linking = chance * np.exp(self._at(self.tile.evidence) + self._at(reading.ahead_linked), dtype=float)
        waiting = np.exp(self._at(reading.ahead_waiting, self.columns - self.step), dtype=float)
        rivals = np.einsum("rck,rk->rc", self.same_document, linking * self.valid)
        return np.asarray(linking / (rivals + reading.moves[self.chain, state, IDLE] * waiting))

    def _likeness_to_users(self) -> Floats32:
        """The squared cosines of the row with the tile's rows above it that are linked to the column."""
        rows, columns = self.history.links_in(self.tile.rows)
        likeness = self.tile.likeness[self.tile_row, rows - self.tile.rows.start].astype(np.float32) ** 2
        distinct, index = np.unique(columns, return_inverse=True)
        sums = np.zeros((len(distinct) + 1, len(self.row)), dtype=np.float32)
        np.add.at(sums, index, likeness.T)
        places, used = locate(distinct, self.columns.ravel())
        places = np.where(used, places, -1).reshape(self.columns.shape)
        return np.take_along_axis(sums.T, places, axis=1)
