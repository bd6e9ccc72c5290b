"""What is computed from the texts once, and shared by every aligner over the same segments."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from alignment_engine.aligners.best import Settings
from alignment_engine.aligners.word_evidence import WordEvidence
from alignment_engine.arrays import Floats32, Integers
from alignment_engine.errors import InputError, check_ids
from alignment_engine.ranking.layout import Layout
from alignment_engine.ranking.text_features import build_text_vectors
from alignment_engine.records import Segment, languages_of
from alignment_engine.scoring.cross_lingual import CrossLingual, default_embeddings, unit_vectors
from alignment_engine.suggestions.sides import facing_documents
from alignment_engine.suggestions.tiles import TILE_ROWS, Tile

# Tiles for this many left segments are scored at once, so that no early suggestion waits for one.
_EAGER_SEGMENTS = 2048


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
        self.segments = [segments[index] for index in self.layout.input_index]
        self._positions = {segment_id: position for position, segment_id in enumerate(self.layout.ids)}
        self._left = left
        facing = facing_documents(segments, left)
        texts = [segment.text for segment in self.segments]
        if embeddings is None:
            embeddings = default_embeddings(segments, language, "cross-document")
        unit = unit_vectors(embeddings, len(segments))[self.layout.input_index]
        across, languages = (
            CrossLingual.of(self.segments, language, unit),
            languages_of(self.segments, language),
        )
        self.vectors = build_text_vectors(self.layout, texts, languages, unit[:, :0], across=across)
        self.evidence = WordEvidence(self.segments, language, Settings.unseen_terms, across)

        members: dict[tuple[str, str], list[int]] = {}
        for position, segment in enumerate(self.segments):
            members.setdefault((segment.group, segment.document), []).append(position)
        self._grids = {
            (group, name): Grid(self, members[group, name], [members[group, other] for other in right])
            for group, name, right in facing
        }
        if self._grids:
            first = next(iter(self._grids.values()))
            for row in range(0, min(len(first.left), _EAGER_SEGMENTS), TILE_ROWS):
                first.tile(row)

    def find_row(self, segment_id: str, source: str) -> tuple["Grid | None", int]:
        """A left segment's grid and row. It has no grid if its group has nothing on the right."""
        check_ids([segment_id], self._positions, source)
        position = self._positions[segment_id]
        segment = self.segments[position]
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
        check_ids([right_id], self._positions, source)
        position = self._positions[right_id]
        offset = int(self.layout.offset[position])
        if grid is None or position - offset not in grid.first_columns:
            raise InputError(
                f"Segment {right_id!r} is not on the right side of {left_id!r}. "
                "Name a segment of a document that it faces, in the same group."
            )
        return grid.first_columns[position - offset] + offset


class Grid:
    """One left document against its right documents. Rows are left segments, and columns right ones."""

    def __init__(self, texts: Texts, left: list[int], right: list[list[int]]) -> None:
        self.texts, self.left, self._documents = texts, np.array(left), right
        self._tiles: dict[int, Tile] = {}

    @cached_property
    def right(self) -> Integers:
        """Each column's position in the layout."""
        return np.concatenate(self._documents)

    @cached_property
    def widths(self) -> Integers:
        return np.array([len(members) for members in self._documents])

    @cached_property
    def starts(self) -> Integers:
        """Each right document's first column."""
        return np.cumsum(self.widths) - self.widths

    @cached_property
    def document(self) -> Integers:
        """Each column's right document, from 0."""
        return np.arange(len(self.widths)).repeat(self.widths)

    @cached_property
    def first_columns(self) -> dict[int, int]:
        """`starts`, by the layout position of each document's first segment."""
        return dict(zip(self.right[self.starts].tolist(), self.starts.tolist(), strict=True))

    @cached_property
    def characters(self) -> tuple[Floats32, Floats32]:
        """The lengths of the rows and of the columns. A blank text counts as a few characters."""
        lengths = self.texts.vectors.characters
        return lengths[self.left] + 5, lengths[self.right] + 5

    def tile(self, row: int) -> Tile:
        """The scores around a row, computed on first use. Two threads that race compute the same tile."""
        number = row // TILE_ROWS
        if number not in self._tiles:
            self._tiles[number] = Tile(self, number * TILE_ROWS)
        return self._tiles[number]
