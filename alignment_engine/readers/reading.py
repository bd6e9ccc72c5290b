"""The result of reading one file."""

from dataclasses import dataclass, field
from statistics import mode

from alignment_engine.records import Segment
from alignment_engine.segmentation.blocks import ParsedDocument

MAX_WARNINGS = 20


@dataclass(slots=True)
class Reading:
    name: str
    format: str
    encoding: str = ""  # empty for a binary format
    columns: list[str] = field(default_factory=list)  # a table's headers
    used_columns: dict[str, str] = field(default_factory=dict)  # our name to the file's header
    segments: list[Segment] = field(default_factory=list)
    made_ids: set[str] = field(default_factory=set)  # generated, because the file gave none
    made_documents: set[str] = field(default_factory=set)  # the names that come from the file's name
    # Each document before it was cut, so that it can be cut again. Rows that were not cut need no copy.
    uncut: dict[str, ParsedDocument] = field(default_factory=dict)
    uncut_rows: list[Segment] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # The documents that an import of the same bytes has stored, perhaps as an older reader gave them.
    stored_documents: set[str] = field(default_factory=set)

    @property
    def modality(self) -> str:
        """The modality that most segments have."""
        return mode(segment.modality for segment in self.segments) if self.segments else ""


class IdMaker:
    """Numbers each document's segments from 1, or from after its `last`, skipping ids that are taken."""

    def __init__(self, taken: set[str], last: dict[str, int] | None = None) -> None:
        self.taken = taken
        self.made: set[str] = set()
        self._last = dict(last or {})

    def next(self, document: str) -> str:
        number = self._last.get(document, 0) + 1
        while (segment_id := f"{document}:{number}") in self.taken or segment_id in self.made:
            number += 1
        self._last[document] = number
        self.made.add(segment_id)
        return segment_id


def limit_warnings(warnings: list[str], name: str) -> list[str]:
    """The first few warnings, and a count of the rest."""
    more = len(warnings) - MAX_WARNINGS
    return [*warnings[:MAX_WARNINGS], f"{name}: and {more:,} more warnings."] if more > 1 else warnings
