"""Check a file of someone's own scores against a run's segments."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, repeat

import numpy as np
from numpy.typing import NDArray

from alignment_engine.arrays import Floats, Integers, codes
from alignment_engine.candidates.listed import ConflictingScores, ScoreSorter
from alignment_engine.candidates.scope import sides
from alignment_engine.errors import InputError
from alignment_engine.readers.scores import ScoreFile, ScoreRow
from alignment_engine.readers.tabular.rows import listing
from alignment_engine.records import Segment

MAX_ROWS = 100_000_000

_BATCH_SIZE = 2**14
_MAX_FAULTS_SHOWN = 5
_NOT_IN_RUN, _UNKNOWN = -1, -2
_NUMBER = re.compile(r"'?([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?)")


class ImportedScores:
    """A file's pairs among `segments`. `other_ids` are the corpus's segments that the run leaves out.

    A faulty row refuses the file. A sound row that the run cannot use is left out, and `notes` says so.
    """

    def __init__(
        self, file: ScoreFile, segments: Sequence[Segment], other_ids: Iterable[str], scope: str
    ) -> None:
        self._file, self._segments, self._scope = file, segments, scope
        self._positions = dict.fromkeys(other_ids, _NOT_IN_RUN)
        self._positions |= {segment.segment_id: position for position, segment in enumerate(segments)}
        self._groups, self._sides = codes(segment.group for segment in segments), sides(segments, scope)
        self._left_out: dict[str, tuple[int, int]] = {}  # each reason's first line, and its number of rows

    def sorted_by(self, sorter: ScoreSorter) -> Iterator[NDArray[np.void]]:
        """Read the whole file into the sorter, and yield what that gives."""
        name, unit, rows = self._file
        read = 0
        while batch := list(islice(rows, _BATCH_SIZE)):
            if (read := read + len(batch)) > MAX_ROWS:
                raise InputError(f"{name} has over {MAX_ROWS:,} rows. Keep each segment's best partners.")
            lines, a, b, raw = self._parse(batch)
            usable = self._usable(lines, a, b)
            sorter.add(a[usable], b[usable], raw[usable], lines[usable])
        if read == sum(count for _, count in self._left_out.values()):
            reasons = " ".join(self.notes) or "Check that it is the right file."
            raise InputError(f"{name} holds no score that this run can use. {reasons}")
        try:
            yield from sorter.in_order()
        except ConflictingScores as found:
            ids = " and ".join(repr(self._segments[side].segment_id) for side in (found.a, found.b))
            raise InputError(
                f"{name}, {unit} {found.lines[1]}: {ids} have the score {found.scores[1]:.9g} here, but "
                f"{found.scores[0]:.9g} on {unit} {found.lines[0]}. A pair has one score, in either order of "
                "its ids: keep one of them, or their mean."
            ) from None

    @property
    def notes(self) -> list[str]:
        return [
            f"Left out {count:,} row{'s' * (count > 1)} of {self._file.name}, "
            f"first on {self._file.unit} {line}: {reason}."
            for reason, (line, count) in self._left_out.items()
        ]

    def _parse(self, batch: list[ScoreRow]) -> tuple[Integers, Integers, Integers, Floats]:
        lines, left, right, scores = zip(*batch, strict=True)
        a, b = self._find(left), self._find(right)
        raw = _numbers(scores)
        if len(faulty := np.flatnonzero((a == _UNKNOWN) | (b == _UNKNOWN) | ~np.isfinite(raw))):
            raise self._refusal([batch[row] for row in faulty[:_MAX_FAULTS_SHOWN]])
        return np.array(lines), a, b, raw

    def _find(self, ids: Sequence[str]) -> Integers:
        found = np.fromiter(map(self._positions.get, ids, repeat(_UNKNOWN)), np.int32, len(ids))
        for row in np.flatnonzero(found == _UNKNOWN).tolist():
            found[row] = self._position(ids[row])
        return found

    def _position(self, cell: str) -> int:
        """Spaces may surround an id, and an apostrophe may keep a spreadsheet from running it."""
        text = cell.strip()
        unescaped = text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text
        return self._positions.get(text, self._positions.get(unescaped, _UNKNOWN))

    def _refusal(self, rows: list[ScoreRow]) -> InputError:
        faults, advice = [], {}
        for line, a, b, score in rows:
            where = f"{self._file.name}, {self._file.unit} {line}"
            if unknown := [cell for cell in (a, b) if self._position(cell) == _UNKNOWN]:
                faults.append(f"{where}: there is no segment {unknown[0][:80]!r}.")
                examples = listing(repr(segment.segment_id) for segment in self._segments[:2])
                advice["ids"] = f"Use the corpus's own segment ids, such as {examples}."
            else:
                faults.append(f"{where}: the score is {score[:40]!r}.")
                advice["scores"] = "Give each pair a finite number, or leave its row out."
        return InputError(" ".join([*faults, *advice.values()]))

    def _usable(self, lines: Integers, a: Integers, b: Integers) -> NDArray[np.bool_]:
        shared = self._scope.removeprefix("cross-")
        checks = {
            "a segment is excluded, replaced, too short or of another modality": np.minimum(a, b) < 0,
            "a segment is paired with itself": a == b,
            "the segments are in different groups": self._groups[a] != self._groups[b],
            f"the segments share a {shared}, which only the scope all allows": (
                self._sides[a] == self._sides[b]
            ),
        }
        usable = np.ones(len(lines), dtype=bool)
        for reason, applies in checks.items():
            if len(hit := lines[applies & usable]):
                first, count = self._left_out.get(reason, (int(hit[0]), 0))
                self._left_out[reason] = first, count + len(hit)
                usable &= ~applies
        return usable


def _numbers(cells: Sequence[str]) -> Floats:
    """NaN for a cell that is no number. A decimal comma is fine."""
    try:
        if "_" not in "".join(cells):  # Python would read 1_0 as ten
            return np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        pass
    found = (_NUMBER.fullmatch(cell.strip()) for cell in cells)
    return np.array([float(number[1].replace(",", ".")) if number else math.nan for number in found])
