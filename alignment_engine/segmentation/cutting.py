"""The ways to cut a document into segments."""

import math
import re
from collections.abc import Iterator
from itertools import groupby, pairwise

import regex

from alignment_engine.errors import InputError
from alignment_engine.readers.records import SEGMENTATIONS, Block, Document
from alignment_engine.segmentation.blocks import join, slice_of, stripped
from alignment_engine.text import check_language, sentence_spans, terms

# Lengths in characters. One of Chinese or Japanese says about as much as three letters, and counts as three.
LONGEST_SEGMENT = 1_000
LONGEST_SENTENCE = 600
_PIECE_OF_SEGMENT = 600
_PIECE_OF_SENTENCE = 250

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r[ \t]*\r|\u2029")
_DENSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
# Where to cut inside a sentence, best first: after a clause, between words, between characters.
_BREAKS = [regex.compile(f"(?r){gap}") for gap in (r"[,;:،]\s|[、，；]", r"\s", r".(?!\p{M})")]

Span = tuple[int, int]


def cut(document: Document, how: str = "auto", language: str = "en") -> list[Block]:
    """The segments of `document` in reading order, none blank, each with single spaces and its place.

    `auto`, `paragraph`, `turn` and `region` all give the format's own units, so that one choice
    serves a folder of mixed files. So does `slide`, where there are no slides.
    """
    if how not in SEGMENTATIONS:
        raise InputError(f"Unknown segmentation {how!r}. Choose one of: {', '.join(SEGMENTATIONS)}.")
    language = check_language(language)
    units = [unit for block in document.blocks for unit in _paragraphs(block)]
    if how == "slide" and document.kind == "slides":
        slides = groupby(units, key=lambda unit: unit.place.get("slide"))
        wholes = (join([_tidied(region) for region in regions], "\n") for _, regions in slides)
        return [Block(whole.text, whole.place) for whole in wholes]
    divide = _sentences if how in ("sentence", "texttiling", "c99") else _short_pieces
    pieces = (slice_of(unit, *span) for unit in units for span in divide(unit.text, language))
    if how in ("texttiling", "c99"):
        return [_tidied(topic) for topic in _topics(list(pieces), how, language)]
    return [_tidied(piece) for piece in pieces]


def _paragraphs(block: Block) -> Iterator[Block]:
    edges = [0, *(gap.end() for gap in _BLANK_LINE.finditer(block.text)), len(block.text)]
    for start, end in pairwise(edges):
        if block.text[start:end].strip():
            yield stripped(slice_of(block, start, end))


def _tidied(block: Block) -> Block:
    return Block(" ".join(block.text.split()), block.place)


def _length(text: str) -> int:
    return len(text) if text.isascii() else len(text) + 2 * len(_DENSE.findall(text))


def _short_pieces(text: str, language: str) -> Iterator[Span]:
    """All of `text`, or if it is overlong, runs of its sentences of about equal length."""
    length = _length(text)
    if length <= LONGEST_SEGMENT:
        yield 0, len(text)
        return
    target = len(text) / math.ceil(length / _PIECE_OF_SEGMENT)
    (start, end), *rest = _sentences(text, language)
    for first, last in rest:
        if (first + last) / 2 - start > target or _length(text[start:last]) > LONGEST_SEGMENT:
            yield start, end
            start = first
        end = last
    yield start, end


def _sentences(text: str, language: str) -> Iterator[Span]:
    """Sentences, with a cut by length for text that has no punctuation."""
    for start, end in sentence_spans(text, language):
        length = _length(text[start:end])
        pieces = math.ceil(length / _PIECE_OF_SENTENCE) if length > LONGEST_SENTENCE else 1
        size = (end - start) // pieces
        edges = [_break_near(text, start + size * n, size // 4) for n in range(1, pieces)]
        for first, last in pairwise([start, *edges, end]):
            piece = text[first:last]
            if piece.strip():
                yield last - len(piece.lstrip()), first + len(piece.rstrip())


def _break_near(text: str, at: int, reach: int) -> int:
    found = (gap.search(text, at - reach, at + reach) for gap in _BREAKS)
    return next((match.end() for match in found if match), at)


def _topics(sentences: list[Block], how: str, language: str) -> list[Block]:
    # Imported here, as only these two need NumPy.
    from alignment_engine.segmentation.c99 import c99
    from alignment_engine.segmentation.texttiling import texttiling

    starts = (c99 if how == "c99" else texttiling)([terms(sentence.text, language) for sentence in sentences])
    return [join(sentences[a:b]) for a, b in pairwise([0, *starts, len(sentences)]) if a < b]
