"""The candidate columns of some rows, and the features of each candidate."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alignment_engine.aligners.chains import IDLE, LEAP, LINKED, STAY, WAITING
from alignment_engine.arrays import Flags, Floats32, Integers
from alignment_engine.ranking.layout import locate
from alignment_engine.suggestions.history import History
from alignment_engine.suggestions.prior import LINK_WEIGHTS, ROW_FEATURES
from alignment_engine.suggestions.texts import Grid
from alignment_engine.suggestions.tiles import Plane, Reading, Tile

Features = dict[str, NDArray[Any]]

MAX_CANDIDATES = 24
_STEPS = np.array([0, 1, 2, 3, -1, 4, 5, 6])  # from the last link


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


def find_candidates(
    grid: Grid, tile: Tile, reading: Reading, history: History, rows: Integers
) -> tuple[Integers, Flags]:
    """Those that the text suggests, those near the last link, and the latest that were used."""
    latest = history.latest_columns(rows, 6)
    by_text = reading.candidates[rows - tile.first_row]
    columns = np.hstack([by_text[:, :8], latest[:, :1] + _STEPS, latest, by_text[:, 8:], latest[:, 1:3] + 1])
    columns = np.clip(columns, 0, len(grid.right) - 1)
    repeated = np.tril(columns[:, :, None] == columns[:, None], -1).any(axis=2)
    order = np.argsort(repeated, axis=1, kind="stable")
    order = order[:, np.minimum(np.arange(MAX_CANDIDATES), order.shape[1] - 1)]
    valid = np.arange(MAX_CANDIDATES) < (~repeated).sum(axis=1, keepdims=True)
    return np.take_along_axis(columns, order, axis=1), valid


def describe(grid: Grid, tile: Tile, reading: Reading, history: History, rows: Integers) -> Candidates:
    columns, valid = find_candidates(grid, tile, reading, history, rows)
    row, documents = rows[:, None], grid.document[columns]
    local, places = row - tile.first_row, tile.places(columns)
    height, widths = len(grid.left), grid.widths[documents]

    def at(plane: Plane, where: Integers = places) -> Floats32:
        return plane[local, where].astype(np.float32)

    def similarity_at(down: int, right: int) -> Floats32:
        there = (
            np.clip(local + down, 0, len(tile.rows) - 1),
            tile.places(columns + right) if right else places,
        )
        return (tile.words[there].astype(np.float32) + tile.grams[there]) / 2 * (there[0] == local + down)

    def below_best(values: Floats32, limit: float) -> Floats32:
        """How far each value is under the best of its row's candidates in the same document."""
        return np.maximum(values - np.where(rivals, values[:, None], -np.inf).max(axis=2), -limit)

    rivals = documents[:, :, None] == documents[:, None]
    words, grams, evidence = at(tile.words), at(tile.grams), at(tile.evidence)
    similarity = (words + grams) / 2
    best = tile.row_best[local]
    above, below = at(tile.best_above), at(tile.best_below)

    # Where the row above has no answer yet, the chain's guess stands in for the last link.
    known = history.is_answered(row - 1) | (row == 0)
    last_row, last = history.last_link(row, documents)
    chain, _ = locate(tile.documents, documents)
    step = columns - np.where(known, last, reading.guesses[np.maximum(local - 1, 0), chain])
    follows = known & (last_row == row - 1)
    paused = known & ~follows
    slope = np.log(height / widths)
    crowding = np.clip(slope, -1, 3) / 2
    expected = np.abs(columns - last - (row - last_row) * widths / height)
    uses, since_use = history.uses(row, columns)

    state = np.where(follows, LINKED, WAITING)
    move = np.clip(step + STAY, 0, LEAP - 1)
    chance = (
        reading.moves[chain, state, move] * (move == step + STAY) + reading.moves[chain, state, LEAP] / widths
    )
    linking = np.log(chance) + evidence + at(reading.ahead_linked)
    idling = np.log(reading.moves[chain, state, IDLE]) + at(
        reading.ahead_waiting, tile.places(columns - step)
    )
    top = np.maximum(linking.max(axis=1, keepdims=True), idling.max(axis=1, keepdims=True))
    odds = np.exp(linking - top) * valid
    onward = odds / (np.einsum("rck,rk->rc", rivals, odds) + np.exp(idling - top) + 1e-300)

    linked = history.sizes > 0
    after_link = history.is_answered(history.rows - 1) & (history.size(history.rows - 1) > 0)
    everyone = np.ones_like(linked)
    staying = history.rate(row, history.repeats, after_link & linked, 0.3, 100)
    left_length, right_length = grid.characters
    length = right_length[columns] / left_length[row]
    scale = right_length.mean() / left_length.mean()
    size = np.log(left_length[row]) - 4.3
    repeated = history.is_linked(row - 1, columns)
    posterior, reverse = at(reading.linked), at(tile.reverse)
    offset = columns - grid.starts[documents]
    stay = step == 0
    ahead = at(reading.ahead_linked)

    features = {
        "bias": np.ones(1),
        "words": 3 * np.sqrt(words),
        "grams": 3 * np.sqrt(grams),
        "similarity": 3 * similarity,
        "share of row's best": (similarity + 0.02) / (best + 0.02),
        "margin in row": 5 * below_best(similarity, 1),
        "share of column's best": (similarity + 0.02)
        / (np.maximum(similarity, np.maximum(above, below)) + 0.02),
        "margin below": 3 * (np.sqrt(similarity) - np.sqrt(below)),
        "evidence": np.arcsinh(evidence),
        "evidence margin": below_best(evidence, 8) / 3,
        "reverse evidence": np.arcsinh(at(tile.reverse_evidence)),
        "posterior": 2 * posterior,
        "log posterior": np.log(posterior + 1e-3) / 3,
        "reverse": 2 * reverse,
        "log reverse": np.log(reverse + 1e-3) / 3,
        "onward": 2 * onward,
        "log onward": np.log(onward + 1e-4) / 3,
        "ahead": below_best(ahead, 9) / 3,
        "next row": 3 * np.sqrt(similarity_at(1, 0)),
        "row after next": 3 * np.sqrt(similarity_at(2, 0)),
        "previous row": 3 * np.sqrt(similarity_at(-1, 0)),
        "next diagonal": 3 * np.sqrt(similarity_at(1, 1)),
        "previous diagonal": 3 * np.sqrt(similarity_at(-1, -1)),
        "next row, previous column": 3 * np.sqrt(similarity_at(1, -1)),
        "next column": 3 * np.sqrt(similarity_at(0, 1)),
        "previous column": 3 * np.sqrt(similarity_at(0, -1)),
        "repeated": repeated,
        "repeated, by habit": repeated * staying,
        "repeated, if crowded": repeated * crowding,
        "step 1": follows & (step == 1),
        "step 2": follows & (step == 2),
        "stay after pause": paused & stay,
        "stay after pause, if crowded": (paused & stay) * crowding,
        "step 1 after pause": paused & (step == 1),
        "stay at guess": ~known & stay,
        "step 1 from guess": ~known & (step == 1),
        "guessed": ~known,
        "guessed posterior": ~known * 2 * posterior,
        "back": known & (step < 0),
        "distance": known * np.log1p(np.abs(step - 0.5)) / 2,
        "off course": np.log1p(expected) / 2,
        "drift": 3 * np.abs((row + 0.5) / height - (offset + 0.5) / widths),
        "both first": (row == 0) & (offset == 0),
        "both last": (row == height - 1) & (offset == widths - 1),
        "used": uses > 0,
        "used, if crowded": (uses > 0) * crowding,
        "uses": np.log1p(uses) / 2,
        "used lately": (uses > 0) / np.sqrt(since_use),
        "overdue": repeated * (np.log1p(uses) - np.log1p(height / widths)),
        "just begun": repeated * (uses == 1) * crowding,
        "left length": size,
        "right length": np.log(right_length[columns] / right_length.mean()),
        "length gap": np.abs(np.log(length / scale)),
        "crowding": crowding,
        "width": np.log(widths) / 2 - 1,
    }
    previous = history.size(row - 1)
    row_features = {
        "bias": np.ones(1),
        "length": size,
        "relative length": np.log(left_length[row] / left_length.mean()),
        "terms": np.log1p(grid.texts.evidence.lengths[grid.left[row]]) - 2,
        "best": 3 * np.sqrt(best),
        "mean": 5 * np.sqrt(tile.row_mean[local]),
        "after none": known & (previous == 0) & (row > 0),
        "after link": previous > 0,
        "guessed": ~known,
        "link rate": history.rate(row, linked, everyone, 0.6, 200),
        "recent link rate": history.rate(row, linked, everyone, 0.6, 5),
        "split rate": history.rate(row, history.sizes > 1, linked, 0.2, 100),
        "crowding": np.clip(np.log(height / len(grid.right)), -1, 3)[None] / 2,
        "first": row == 0,
        "last": row == height - 1,
    }
    return Candidates(
        columns,
        valid,
        stack(features, LINK_WEIGHTS, columns.shape),
        stack(row_features, ROW_FEATURES, row.shape)[:, 0],
        documents,
        similarity,
        length,
        repeated,
        previous,
    )


def stack(features: Features, names: Collection[str], shape: tuple[int, ...]) -> Floats32:
    """The named features, each broadcast to `shape`, along a last axis."""
    stacked = np.empty((len(names), *shape), dtype=np.float32)
    for index, name in enumerate(names):
        stacked[index] = features[name]
    return np.moveaxis(stacked, 0, -1)
