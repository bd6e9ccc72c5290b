"""Which documents are read on the left, and which documents each of them faces."""

from collections.abc import Iterable
from typing import NamedTuple

from alignment_engine.errors import InputError
from alignment_engine.records import Segment


class FacingDocuments(NamedTuple):
    group: str
    left: str
    right: tuple[str, ...]


def facing_documents(segments: Iterable[Segment], left: str | None = None) -> list[FacingDocuments]:
    """Each left document with its right documents, by name, in order of first appearance.

    With `left`, a document of that modality faces its group's documents of other modalities. Without it,
    a document faces the later ones of its group. A document that faces none is left out. Only a
    document's first segment is read, so one segment for each document is enough.
    """
    groups: dict[str, dict[str, str]] = {}
    for segment in segments:
        groups.setdefault(segment.group, {}).setdefault(segment.document, segment.modality)
    modalities = sorted({modality for documents in groups.values() for modality in documents.values()})
    if left is not None and (left not in modalities or len(modalities) < 2):
        raise InputError(
            f"The left modality {left!r} must be one of two or more modalities. "
            f"The documents have: {', '.join(filter(None, modalities)) or 'none'}."
        )
    found = []
    for group, documents in groups.items():
        names = tuple(documents)
        if left is None:
            found += [FacingDocuments(group, name, names[place + 1 :]) for place, name in enumerate(names)]
        else:
            others = tuple(name for name in names if documents[name] != left)
            found += [FacingDocuments(group, name, others) for name in names if documents[name] == left]
    return [facing for facing in found if facing.right]
