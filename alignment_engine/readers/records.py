"""What a format's reader is given, and what it returns before segmentation."""

from dataclasses import dataclass, field
from typing import Any

from alignment_engine.records import Place

SEGMENTATIONS = ("auto", "paragraph", "sentence", "turn", "region", "slide", "texttiling", "c99")


@dataclass(frozen=True, slots=True)
class Block:
    """A format's own unit: a paragraph, a caption or utterance, or a slide's region."""

    text: str
    place: Place = field(default_factory=Place)
    parts: tuple[tuple[int, Place], ...] = ()  # where each joined piece starts in `text`, and its own place


@dataclass(slots=True)
class Document:
    """One text in reading order. `kind` is "written", "speech" or "slides"."""

    blocks: list[Block]
    kind: str
    name: str = ""  # only where a file names its documents, as SGML does
    metadata: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)  # what was left out, without the file's name
