"""The records that readers produce and every algorithm consumes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypedDict

REGION_TYPES = ("front matter", "outline", "heading", "bullet", "diagram")

Progress = Callable[[float], object]  # is told the share of the work done, and may raise to cancel


class Place(TypedDict, total=False):
    """Where a text stands in its source. A format fills the keys that it knows."""

    start: int  # code points into the document's extracted text
    end: int
    line: int  # of a table or a JSON Lines file, from 1
    page: int
    box: list[float]  # left, top, right and bottom on that page, as shares of it
    slide: int
    region: str  # one of REGION_TYPES
    speaker: str
    start_time: float  # seconds
    end_time: float
    transcribed_by: str  # the speech model, where the text is a machine's


@dataclass(frozen=True, slots=True)
class Segment:
    """A short text to align. A list of segments is in reading order within each document."""

    segment_id: str
    text: str
    document: str
    group: str = ""
    modality: str = ""
    place: Place = field(default_factory=Place, hash=False)
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)
    language: str = ""  # its document's own; empty for the corpus's


def languages_of(segments: Iterable[Segment], default: str) -> list[str]:
    """Each segment's language, where `default` is the corpus's."""
    return [segment.language or default for segment in segments]
