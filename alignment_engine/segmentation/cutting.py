"""The ways to cut a document."""

from alignment_engine.readers.records import Block, Document
from alignment_engine.text import sentence_spans


def cut(document: Document, how: str = "auto", language: str = "en") -> list[Block]:
    """The segments of `document`, in reading order."""
    if how != "sentence":
        return document.blocks
    return [Block(b.text[s:e], b.place) for b in document.blocks for s, e in sentence_spans(b.text, language)]
