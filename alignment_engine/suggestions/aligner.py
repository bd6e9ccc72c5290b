"""DocumentAligner: suggests each left segment's counterparts, and learns from each answer."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from alignment_engine.defaults import DEFAULT_LANGUAGE
from alignment_engine.errors import InputError
from alignment_engine.records import Segment
from alignment_engine.suggestions.experience import Experience
from alignment_engine.suggestions.hints import read_hints
from alignment_engine.suggestions.history import History
from alignment_engine.suggestions.learner import Learner, Row
from alignment_engine.suggestions.link_features import describe
from alignment_engine.suggestions.model import Choices
from alignment_engine.suggestions.texts import Grid, Texts
from alignment_engine.suggestions.tiles import Answer, Reading, Tile
from alignment_engine.text import check_language

SHORTLIST_SIZE = 5
# A path of suggestions this unlikely starts afresh, or one wrong turn would spoil all that follow.
_MIN_PATH_CHANCE = 0.1


@dataclass(frozen=True)
class Suggestion:
    """The ids of right segments for one left segment."""

    segment_id: str
    counterparts: list[str]  # in reading order; empty for "no counterpart"
    shortlist: list[str]  # likeliest first: the counterparts, then others up to five in all


class DocumentAligner:
    """Suggests what each left segment aligns with, given the texts and one person's answers so far.

    With `left`, a document of that modality faces its group's documents of other modalities. Without it,
    a group's earlier documents lead its later ones.

    `hints` holds another tool's suggestions, as {(left id, right id): strength from 0 to 1}. They are
    followed where given, unless the answers show them to be poor.

    `embeddings` has a row per segment, and compares segments of different languages. By default, the
    multilingual model makes them where there are such pairs.

    Suggestions depend on the current answers, in the order of first answering. Earlier suggestions and
    answers since replaced leave no trace. Give each thread its own aligner, from `fresh`.
    """

    def __init__(
        self,
        segments: Iterable[Segment],
        language: str = DEFAULT_LANGUAGE,
        left: str | None = None,
        *,
        hints: Mapping[tuple[str, str], float] | None = None,
        embeddings: ArrayLike | None = None,
    ) -> None:
        self._texts = Texts(list(segments), check_language(language), left, embeddings)
        self._hints = read_hints(self._texts, hints or {})
        self._start(Experience())

    def suggest(self, segment_id: str) -> Suggestion:
        """The suggestion for any left segment. If it has an answer, the counterparts are that answer."""
        return self.suggest_many([segment_id])[0]

    def suggest_many(self, segment_ids: Iterable[str]) -> list[Suggestion]:
        """Suggestions that form one path: each assumes that those above it in its document are accepted.

        Once the path as a whole has become unlikely, it starts afresh from the person's answers alone.
        Suggestions come in the order of `segment_ids`, which need not be reading order.
        """
        segment_ids = _listed(segment_ids, "segments")
        places = [self._texts.find_row(segment_id, "The request") for segment_id in segment_ids]
        wanted: dict[Grid, set[int]] = {}
        for grid, row in places:
            if grid:
                wanted.setdefault(grid, set()).add(row)
        paths = {grid: self._walk(grid, sorted(rows)) for grid, rows in wanted.items()}
        return [
            paths[grid][row] if grid else Suggestion(segment_id, [], [])
            for segment_id, (grid, row) in zip(segment_ids, places, strict=True)
        ]

    def observe(self, segment_id: str, counterparts: Iterable[str]) -> None:
        """Record the person's answer, which is empty for "no counterpart". A later one replaces it."""
        self.observe_many({segment_id: counterparts})

    def observe_many(self, answers: Mapping[str, Iterable[str]]) -> None:
        """Record answers by left id, oldest first. If one is refused, nothing changes."""
        checked: dict[Row, Answer] = {}
        for segment_id, counterparts in answers.items():
            grid, row = self._texts.find_row(segment_id, "The answer")
            right_ids = _listed(counterparts, f"counterparts of {segment_id!r}")
            columns = {self._texts.find_column(segment_id, right_id, "The answer") for right_id in right_ids}
            if grid:
                checked[grid, row] = tuple(sorted(columns))
        for (grid, row), answer in checked.items():
            self._learner.record(grid, row, answer)
        self._readings.clear()

    def fresh(self, experience: Mapping[str, Any] | None = None) -> Self:
        """A new aligner with the same segments and hints, and no answers. It shares the work on the texts.

        It starts from `experience`, which may come from an aligner over other segments.
        """
        other = copy(self)
        other._start(Experience() if experience is None else Experience.from_json(experience))
        return other

    def experience(self) -> dict[str, Any]:
        """What the answers have taught, with any experience that this aligner started from, for `fresh`.

        It is a few kilobytes of JSON, and holds no ids, texts or answers.
        """
        return self._learner.experience().to_json()

    def _start(self, experience: Experience) -> None:
        self._learner = Learner(experience, self._hints)
        self._readings: dict[Tile, Reading] = {}

    def _walk(self, grid: Grid, rows: list[int]) -> dict[int, Suggestion]:
        """Suggest for these rows from top to bottom, each time assuming the suggestions so far."""
        answers, ids, found = self._learner.answers(grid), self._texts.layout.ids, {}
        given = history = History(grid, answers)
        path_chance = 1.0
        for row in rows:
            answer, chance, ranked = self._choose(grid, row, history)
            answer = answers.get(row, answer)
            shortlist = dict.fromkeys([*(column for column in ranked if column in answer), *answer, *ranked])
            found[row] = Suggestion(
                ids[grid.left.positions[row]],
                [ids[grid.right.positions[column]] for column in answer],
                [
                    ids[grid.right.positions[column]]
                    for column in islice(shortlist, max(SHORTLIST_SIZE, len(answer)))
                ],
            )
            path_chance *= chance
            if row in answers or path_chance < _MIN_PATH_CHANCE:
                history, path_chance = given, 1.0
            else:
                history = history.assuming(row, answer)
        return found

    def _choose(self, grid: Grid, row: int, history: History) -> tuple[Answer, float, list[int]]:
        """A row's likeliest answer, its chance, and the candidate columns with the likeliest first."""
        weights, reading = self._learner.weights(), self._reading(grid, row, history)
        candidates = describe(grid, grid.tile(row), reading, history, np.array([row]))
        choices = Choices(candidates, weights.link)
        chances = np.exp(choices.log_chances(weights.answer)[0])
        answer = tuple(sorted(choices.columns(0, int(chances.argmax())).tolist()))
        chance, ranked = float(chances.max()), choices.ranked[0, : choices.counts[0]].tolist()
        if hint := self._hints.get((grid, row)):
            trust = self._learner.hint_trust() * hint.weight
            linked = np.isin(candidates.columns, hint.answer) & candidates.valid
            own_chance = float(chances @ choices.matching(linked, np.array([len(hint.answer)]))[0])
            chance, hint_chance = (1 - trust) * chance, trust + (1 - trust) * own_chance
            if hint_chance > chance:
                return hint.answer, hint_chance, [*hint.ranked[: max(3, len(hint.answer))], *ranked]
            ranked.insert(SHORTLIST_SIZE - 1, hint.ranked[0])
        return answer, chance, ranked

    def _reading(self, grid: Grid, row: int, history: History) -> Reading:
        """The tile's own reading, unless answers below the row or beyond a gap above it must bend it."""
        tile, answers = grid.tile(row), self._learner.answers(grid)
        first = row + 1 if history.is_answered(np.array(row - 1)) else tile.rows.start
        if answers.keys().isdisjoint(range(first, tile.rows.stop)):
            return tile.reading
        if tile not in self._readings:
            self._readings[tile] = tile.read_with(answers)
        return self._readings[tile]


def _listed(segment_ids: Iterable[str], what: str) -> list[str]:
    # A bare id would be read letter by letter.
    if isinstance(segment_ids, str) or not isinstance(segment_ids, Iterable):
        raise InputError(f"The {what} are {segment_ids!r}. Give a list of segment ids, which may be empty.")
    return list(segment_ids)
