"""What is computed from the texts once, and shared by every aligner over the same segments."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from alignment_engine.aligners.best import Settings
from alignment_engine.aligners.word_evidence import WordEvidence
from alignment_engine.errors import InputError, check_ids
from alignment_engine.ranking.layout import Layout, ranges
from alignment_engine.ranking.text_features import build_text_vectors
from alignment_engine.records import Segment, languages_of
from alignment_engine.scoring.cross_lingual import CrossLingual, default_embeddings, unit_vectors
from alignment_engine.suggestions.sides import FacingDocuments, facing_documents
from alignment_engine.suggestions.tiles import TILE_ROWS, Tile

# So many rows of the first left document are scored at once, so that no early suggestion waits for a tile.
_EAGER_ROWS = 2048
_MIN_LENGTH = 5  # characters added to every length, so that a blank text has a logarithm


class Texts:
    """The segments as positions, their vectors, and a `Grid` for each left document."""

    def __init__(
        self,
        segments: Sequence[Segment],
        language: str,
        left: str | None,
        embeddings: ArrayLike | None = None,
    ) -> None:
        self.layout = Layout(segments, "cross-document")
        self._segments = [segments[index] for index in self.layout.input_index]
        self._positions = {segment_id: position for position, segment_id in enumerate(self.layout.ids)}
        self._first_positions = {
            (segment.group, segment.document): position
            for position, segment in enumerate(self._segments)
            if self.layout.offset[position] == 0
        }
        self._left = left
        self._grids = {(one.group, one.left): Grid(self, one) for one in facing_documents(segments, left)}
        self._sides: dict[tuple[str, tuple[str, ...]], Side] = {}

        texts = [segment.text for segment in self._segments]
        if embeddings is None:
            embeddings = default_embeddings(segments, language, "cross-document")
        unit = unit_vectors(embeddings, len(segments))[self.layout.input_index]
        across = CrossLingual.of(self._segments, language, unit)
        languages = languages_of(self._segments, language)
        self.vectors = build_text_vectors(self.layout, texts, languages, unit[:, :0], across=across)
        self.evidence = WordEvidence(self._segments, language, Settings.unseen_terms, across)
        if first := next(iter(self._grids.values()), None):
            for row in range(0, min(len(first.left), _EAGER_ROWS), TILE_ROWS):
                first.tile(row)

    def side(self, group: str, documents: tuple[str, ...]) -> "Side":
        """Left documents that face the same documents share one right side."""
        if (group, documents) not in self._sides:
            self._sides[group, documents] = Side(
                self, [self._first_positions[group, name] for name in documents]
            )
        return self._sides[group, documents]

    def find_row(self, segment_id: str, source: str) -> tuple["Grid | None", int]:
        """A left segment's grid and row. It has no grid if its group has nothing on the right."""
        position = self._position(segment_id, source)
        segment = self._segments[position]
        grid = self._grids.get((segment.group, segment.document))
        if grid is None and segment.modality != self._left:
            rule = (
                "that has a later one in its group" if self._left is None else f"of modality {self._left!r}"
            )
            raise InputError(
                f"Segment {segment_id!r} is not on the left side. Name a segment of a document {rule}."
            )
        return grid, int(self.layout.offset[position])

    def find_column(self, left_id: str, right_id: str, source: str) -> int:
        """The column of a right segment in the grid of a left one."""
        grid, _ = self.find_row(left_id, source)
        position = self._position(right_id, source)
        offset = int(self.layout.offset[position])
        if grid is None or position - offset not in grid.right.start_of:
            raise InputError(
                f"Segment {right_id!r} is not on the right side of {left_id!r}. "
                "Name a segment of a document that it faces, in the same group."
            )
        return grid.right.start_of[position - offset] + offset

    def _position(self, segment_id: str, source: str) -> int:
        if not isinstance(segment_id, str):
            raise InputError(f"{source} names the segment {segment_id!r}. Give each segment id as a string.")
        check_ids([segment_id], self._positions, source)
        return self._positions[segment_id]


class Side:
    """Documents laid end to end, with their segments numbered from 0."""

    def __init__(self, texts: Texts, first_positions: list[int]) -> None:
        # For each document:
        self.sizes = texts.layout.length[first_positions]
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.start_of = dict(zip(first_positions, self.starts.tolist(), strict=True))
        # For each segment:
        self.positions = ranges(np.array(first_positions), self.sizes)
        self.document = np.arange(len(self.sizes)).repeat(self.sizes)
        self.lengths = texts.vectors.characters[self.positions] + _MIN_LENGTH
        edges = np.r_[0, np.cumsum(self.lengths, dtype=np.float64)]
        begins, ends = edges[self.starts][self.document], edges[self.starts + self.sizes][self.document]
        self.progress = (edges[1:] - self.lengths / 2 - begins) / (ends - begins)  # through its document, 0-1

    def __len__(self) -> int:
        return len(self.positions)


class Grid:
    """One left document against its right documents. Rows are left segments, and columns right ones.

    Its parts are computed on first use. Two threads that race for one compute the same.
    """

    def __init__(self, texts: Texts, documents: FacingDocuments) -> None:
        self.texts, self._documents = texts, documents
        self._tiles: dict[int, Tile] = {}

    @cached_property
    def left(self) -> Side:
        return self.texts.side(self._documents.group, (self._documents.left,))

    @cached_property
    def right(self) -> Side:
        return self.texts.side(self._documents.group, self._documents.right)

    def tile(self, row: int) -> Tile:
        """The scores around a row."""
        number = row // TILE_ROWS
        if number not in self._tiles:
            self._tiles.setdefault(number, Tile(self, number * TILE_ROWS))
        return self._tiles[number]
