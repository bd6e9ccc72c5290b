"""One person's answers, and the weights and trust that follow from them."""

from collections.abc import Iterable, Mapping
from itertools import groupby, islice

import numpy as np

from alignment_engine.suggestions.experience import Experience
from alignment_engine.suggestions.hints import Hint, fit_trust
from alignment_engine.suggestions.history import History
from alignment_engine.suggestions.link_features import describe
from alignment_engine.suggestions.model import Choices, Examples, Weights, fit, join_examples
from alignment_engine.suggestions.texts import Grid
from alignment_engine.suggestions.tiles import Answer

Row = tuple[Grid, int]

_MAX_EXAMPLES = 3000  # the latest answers that weights are fitted to
_MAX_HINT_EXAMPLES = 48
_MAX_STAGE = 100


def _fitted_count(count: int) -> int:
    """How many of the answers the weights rest on: all of the first few, then in growing stages."""
    fitted = 0
    while (following := fitted + min(1 + fitted // 24, _MAX_STAGE)) <= count:
        fitted = following
    return fitted


def _by_grid(answers: Iterable[tuple[Row, Answer]]) -> dict[Grid, dict[int, Answer]]:
    grids: dict[Grid, dict[int, Answer]] = {}
    for (grid, row), answer in answers:
        grids.setdefault(grid, {})[row] = answer
    return grids


def find_examples(grid: Grid, answers: Mapping[int, Answer], rows: Iterable[int]) -> Examples:
    """These answered rows, each as it looks given only the answers above it."""
    history, parts = History(grid, answers), []
    for tile, together in groupby(rows, grid.tile):
        batch = np.array(list(together))
        candidates = describe(grid, tile, tile.reading, history, batch)
        linked = history.is_linked(batch[:, None], candidates.columns) & candidates.valid
        parts.append(Examples(candidates, linked, history.size(batch)))
    return join_examples(parts)


class Learner:
    """What it gives depends only on the current answers, in the order of first answering."""

    def __init__(self, start: Experience, hints: Mapping[Row, Hint]) -> None:
        self._start, self._hints = start, hints
        self._answers: dict[Row, Answer] = {}
        self._grids: dict[Grid, dict[int, Answer]] = {}
        self._weights: dict[int, Weights] = {}  # the last fit, by its number of answers
        self._fitted: dict[Row, Answer] = {}  # the answers behind it
        self._trust: float | None = None
        self._examples: dict[Grid, tuple[object, Examples]] = {}  # of the last fit, with their sources

    def answers(self, grid: Grid) -> Mapping[int, Answer]:
        return self._grids.get(grid, {})

    def record(self, grid: Grid, row: int, answer: Answer) -> None:
        if self._fitted.get((grid, row), answer) != answer:
            self._weights = {}
        self._answers[grid, row] = self._grids.setdefault(grid, {})[row] = answer
        self._trust = None

    def experience(self) -> Experience:
        return Experience(self._start.passages + len(self._answers), self.weights(), self.hint_trust())

    def weights(self) -> Weights:
        count = _fitted_count(len(self._answers))
        if count not in self._weights:
            self._weights = {count: self._fit(count) if count else self._start.weights}
        return self._weights[count]

    def hint_trust(self) -> float:
        if self._trust is None:
            self._trust = self._fit_trust()
        return self._trust

    def _fit(self, count: int) -> Weights:
        given = list(islice(self._answers.items(), count))
        self._fitted = dict(given)
        answers, kept = _by_grid(given), {}
        for grid, latest in _by_grid(given[-_MAX_EXAMPLES:]).items():
            rows = sorted(latest)
            source, known = (answers[grid], rows), self._examples.get(grid)
            kept[grid] = known if known and known[0] == source else (source, find_examples(grid, *source))
        self._examples = kept
        examples = join_examples([examples for _, examples in kept.values()])
        return fit(examples, self._start.weights, self._start.stiffness)

    def _fit_trust(self) -> float:
        hinted = (item for item in reversed(self._answers.items()) if item[0] in self._hints)
        latest = _by_grid(islice(hinted, _MAX_HINT_EXAMPLES))
        if not latest:
            return self._start.hint_trust
        candidates, linked, sizes = join_examples(
            [find_examples(grid, self._grids[grid], sorted(rows)) for grid, rows in latest.items()]
        )
        choices = Choices(candidates, self.weights().link)
        chances = (np.exp(choices.log_chances(self.weights().answer)) * choices.matching(linked, sizes)).sum(
            axis=1
        )
        pairs = [(self._hints[grid, row], rows[row]) for grid, rows in latest.items() for row in sorted(rows)]
        weights = np.array([hint.weight for hint, _ in pairs])
        right = np.array([hint.answer == answer for hint, answer in pairs])
        return fit_trust(self._start.hint_trust, weights, right, chances)
