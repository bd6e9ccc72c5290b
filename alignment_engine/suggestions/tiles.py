"""What the texts say about a stretch of rows: word scores, and the chain model's reading of their order.

A tile keeps a limited number of columns, so memory grows with the two sides' lengths, not their product.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from alignment_engine.aligners.best import Settings
from alignment_engine.aligners.chains import LINKED, WAITING, Chains, initial_moves
from alignment_engine.arrays import Floats, Floats32, Integers
from alignment_engine.ranking.layout import locate

if TYPE_CHECKING:
    from alignment_engine.suggestions.texts import Grid

Plane = NDArray[np.float16]  # a value for each cell of a tile
Answer = tuple[int, ...]  # a row's columns, in order

TILE_ROWS = 192
_MARGIN = 32  # rows on each side that are read for context only
_MIN_COLUMNS, _MAX_COLUMNS = 512, 2048
_COLUMN_SLACK = 2  # a tile keeps this many times its even share of the columns
_TEXT_CANDIDATES = 14
_EM_ROUNDS = 4
_MIN_MOVES_TO_REFIT = 5  # fewer neighbouring answers are not worth a second pass
_CERTAIN = 1e12  # the likelihood ratio of a link that a person made


class Reading(NamedTuple):
    """The chain model's view of a tile."""

    moves: Floats  # [the tile's document, state, move]
    link_rate: np.float32  # the share of rows that have a link, as a mean over the documents
    linked: Plane  # the chance of a link
    standing: Plane  # the chance of a link, or that the row has none and this was the last
    ahead_linked: Plane  # the log of how well a link here explains the later rows
    ahead_waiting: Plane  # the same if the row has no counterpart, and this was the last link
    guesses: Integers  # [row, the tile's document]: the column where the chain most likely stands
    candidates: Integers  # [row, rank]: the columns most worth scoring


class Tile:
    """Planes are indexed [row - rows.start, place]. The last place stands for every column not kept."""

    def __init__(self, grid: "Grid", start: int) -> None:
        self.rows = range(max(start - _MARGIN, 0), min(start + TILE_ROWS + _MARGIN, len(grid.left)))
        left = grid.left.positions[self.rows]
        vectors = grid.texts.vectors
        words, grams = (
            (own[left] @ own[grid.right.positions].T).toarray() for own in (vectors.words, vectors.grams)
        )
        if vectors.across:
            words, grams = vectors.across.in_place_of(left, grid.right.positions, words, grams)
        self.columns = _best_columns(grid, self.rows, words + grams)
        words, grams, right = (
            words[:, self.columns],
            grams[:, self.columns],
            grid.right.positions[self.columns],
        )
        self.documents, self._widths = np.unique(grid.right.document[self.columns], return_counts=True)
        self.words, self.grams = _plane(words, 0), _plane(grams, 0)

        # Each row's cosine with each row above it.
        self.likeness = np.tril((vectors.words[left] @ vectors.words[left].T).toarray(), -1).astype(
            np.float16
        )

        similarity = (words + grams) / 2
        self.row_best = similarity.max(axis=1)
        # Each column's best match among the rows above, and among those below.
        above, below = np.zeros_like(similarity), np.zeros_like(similarity)
        above[1:] = np.maximum.accumulate(similarity[:-1])
        below[:-1] = np.maximum.accumulate(similarity[:0:-1])[::-1]
        self.best_above, self.best_below = _plane(above, 0), _plane(below, 0)

        forward, backward = _evidence(grid, left, right), _evidence(grid, right, left)
        self.evidence = _plane(forward, forward.min(axis=1))
        self.reverse_evidence = _plane(backward.T, backward.min(axis=0))
        # Read from the right, a chain can give one row many columns.
        chains, ratios = Chains(np.array([len(right)]), np.array([len(left)])), np.exp(backward).ravel()
        moves = _fit_moves(chains, ratios, np.tile(initial_moves(), (1, 3, 1)), _EM_ROUNDS)
        self.reverse = _plane(chains.infer(ratios, moves).linked.reshape(backward.shape).T, 0)
        moves = np.tile(initial_moves(), (len(self.documents), 3, 1))
        self.reading = self._read(np.exp(forward), moves, _EM_ROUNDS)

    def places(self, columns: Integers) -> Integers:
        places, kept = locate(self.columns, columns)
        return np.where(kept, places, len(self.columns))

    def read_with(self, answers: Mapping[int, Answer]) -> Reading:
        """The reading in which the chain must pass through these answers."""
        ratios = np.exp(self.evidence, dtype=np.float32)
        for tile_row, row in enumerate(self.rows):
            if row in answers:
                ratios[tile_row] = 0
                ratios[tile_row, self.places(np.array(answers[row], dtype=int))] = _CERTAIN
        moves_made = sum(row in answers and row - 1 in answers for row in self.rows)
        return self._read(ratios[:, :-1], self.reading.moves, rounds=int(moves_made >= _MIN_MOVES_TO_REFIT))

    def _read(self, ratios: Floats32, moves: Floats, rounds: int) -> Reading:
        shape, ratios = ratios.shape, ratios.ravel()
        chains = Chains(np.full(len(self._widths), len(self.rows)), self._widths)
        moves = _fit_moves(chains, ratios, moves, rounds)
        ahead = np.empty((2, len(ratios)), dtype=np.float32)
        posterior = chains.infer(ratios, moves, ahead)
        linked, standing = (
            posterior.linked.reshape(shape),
            (posterior.linked + posterior.waiting).reshape(shape),
        )
        ahead = np.log(np.maximum(ahead, 1e-30)).reshape(2, *shape)
        edges = zip(chains.edges, chains.edges[1:], strict=False)
        guesses = np.stack([start + standing[:, start:end].argmax(axis=1) for start, end in edges], axis=1)
        # Only a rough order is needed: the regression ranks the candidates.
        promise = np.log(standing + self.reverse[:, :-1] + 0.01) + self.evidence[:, :-1]
        promise += 5 * (self.words + self.grams)[:, :-1]
        candidates = np.argsort(-promise, axis=1, kind="stable")[:, :_TEXT_CANDIDATES]
        return Reading(
            moves,
            linked.sum() / np.float32(len(self._widths) * len(self.rows)),
            _plane(linked, 0),
            _plane(standing, 0),
            _plane(ahead[LINKED], ahead[LINKED].min(axis=1)),
            _plane(ahead[WAITING], ahead[WAITING].min(axis=1)),
            self.columns[guesses],
            self.columns[candidates],
        )


def _best_columns(grid: "Grid", rows: range, similarity: Floats32) -> Integers:
    """The columns that are some row's best, then their neighbours, then those nearest the diagonal."""
    width = similarity.shape[1]
    count = min(max(_COLUMN_SLACK * len(rows) * width // len(grid.left), _MIN_COLUMNS), _MAX_COLUMNS)
    if width <= count:
        return np.arange(width)
    best = similarity.max(axis=1, keepdims=True)
    worth = (similarity * (similarity / (best + 1e-6)) ** 4).max(axis=0)
    worth = worth + maximum_filter1d(worth, 5) / 2 + maximum_filter1d(worth, 25) / 4
    worth -= 0.01 * np.abs(grid.right.progress - grid.left.progress[rows].mean())
    return np.sort(np.argsort(-worth, kind="stable")[:count])


def _evidence(grid: "Grid", sources: Integers, targets: Integers) -> Floats32:
    """Log likelihood ratios, sources by targets, corrected as the aligner `best` corrects them."""
    evidence = grid.texts.evidence
    cells = sources.repeat(len(targets)), np.tile(targets, len(sources))
    log_ratios = evidence.log_ratios(*cells, Settings.share).reshape(len(sources), -1)
    lengths = evidence.lengths[sources, None]
    log_ratios /= 1 + Settings.term_correlation * lengths
    bias = log_ratios.sum(axis=0) / (len(sources) + 5)
    log_ratios -= (bias - bias.mean()) * (lengths > 0)
    return np.clip(log_ratios, -12, 15)


def _fit_moves(chains: Chains, ratios: Floats32, moves: Floats, rounds: int) -> Floats:
    for _ in range(rounds):
        moves = chains.refit_moves(chains.infer(ratios, moves))
    return moves


def _plane(values: Floats32, rest: Floats32 | float) -> Plane:
    plane = np.empty((len(values), values.shape[1] + 1), dtype=np.float16)
    plane[:, :-1], plane[:, -1] = values, rest
    return plane
