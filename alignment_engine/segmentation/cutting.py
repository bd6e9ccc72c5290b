"""The ways to cut a document into segments."""

import math
import re
from collections.abc import Iterator
from itertools import groupby, pairwise

import regex

from alignment_engine.errors import InputError
from alignment_engine.segmentation.blocks import Block, ParsedDocument, join, slice_of
from alignment_engine.text import check_language, sentence_spans, terms
from alignment_engine.text.sentences import strip_spans

TOPIC_SEGMENTATIONS = ("texttiling", "c99")
SEGMENTATIONS = ("auto", "paragraph", "sentence", "turn", "region", "slide", *TOPIC_SEGMENTATIONS)

# Lengths in characters. One of Chinese or Japanese says about as much as three letters, and counts as three.
MAX_SEGMENT_LENGTH = 1_000
MAX_SENTENCE_LENGTH = 600
_SEGMENT_PIECE_LENGTH = 600  # the target for the pieces of a segment that is too long
_SENTENCE_PIECE_LENGTH = 250

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r[ \t]*\r|\u2029")
_CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
# Where to cut inside a sentence, best first: after a clause, between words, between characters.
_BREAKS = [regex.compile(f"(?r){gap}") for gap in (r"[,;:،]\s|[、，；]", r"\s", r".(?!\p{M})")]


def cut(document: ParsedDocument, method: str = "auto", language: str = "en") -> list[Block]:
    """The segments of `document` in reading order, none blank, each with single spaces and its place.

    `auto`, `paragraph`, `turn` and `region` all give the format's own units, so that one choice
    serves a folder of mixed files. So does `slide`, where there are no slides.
    """
    check_segmentation(method)
    language = check_language(language)
    units = [unit for block in document.blocks for unit in _paragraphs(block)]
    if method == "slide" and document.kind == "slides":
        slides = groupby(units, key=lambda unit: unit.place.get("slide"))
        wholes = (join([_single_spaced(region) for region in regions], "\n") for _, regions in slides)
        return [Block(whole.text, whole.place) for whole in wholes]
    split = _sentences if method in ("sentence", *TOPIC_SEGMENTATIONS) else _short_pieces
    pieces = (slice_of(unit, *span) for unit in units for span in split(unit.text, language))
    if method in TOPIC_SEGMENTATIONS:
        return [_single_spaced(topic) for topic in _topics(list(pieces), method, language)]
    return [_single_spaced(piece) for piece in pieces]


def check_segmentation(method: str) -> None:
    if method not in SEGMENTATIONS:
        raise InputError(f"Unknown segmentation {method!r}. Choose one of: {', '.join(SEGMENTATIONS)}.")


def _paragraphs(block: Block) -> Iterator[Block]:
    edges = [0, *(gap.end() for gap in _BLANK_LINE.finditer(block.text)), len(block.text)]
    return (slice_of(block, *span) for span in strip_spans(block.text, edges))


def _single_spaced(block: Block) -> Block:
    return Block(" ".join(block.text.split()), block.place)


def _weighted_length(text: str) -> int:
    return len(text) if text.isascii() else len(text) + 2 * len(_CJK.findall(text))


def _short_pieces(text: str, language: str) -> Iterator[tuple[int, int]]:
    """All of `text`, or if it is overlong, runs of its sentences of about equal length."""
    length = _weighted_length(text)
    if length <= MAX_SEGMENT_LENGTH:
        yield 0, len(text)
        return
    target = len(text) / math.ceil(length / _SEGMENT_PIECE_LENGTH)
    (start, end), *rest = _sentences(text, language)
    for first, last in rest:
        if (first + last) / 2 - start > target or _weighted_length(text[start:last]) > MAX_SEGMENT_LENGTH:
            yield start, end
            start = first
        end = last
    yield start, end


def _sentences(text: str, language: str) -> Iterator[tuple[int, int]]:
    """Sentences, with a cut by length for text that has no punctuation."""
    for start, end in sentence_spans(text, language):
        length = _weighted_length(text[start:end])
        pieces = math.ceil(length / _SENTENCE_PIECE_LENGTH) if length > MAX_SENTENCE_LENGTH else 1
        size = (end - start) // pieces
        edges = [_break_near(text, start + size * n, size // 4) for n in range(1, pieces)]
        yield from strip_spans(text, [start, *edges, end])


def _break_near(text: str, offset: int, radius: int) -> int:
    found = (gap.search(text, offset - radius, offset + radius) for gap in _BREAKS)
    return next((match.end() for match in found if match), offset)


def _topics(sentences: list[Block], method: str, language: str) -> list[Block]:
    # Imported here, as only these two need NumPy.
    from alignment_engine.segmentation.c99 import c99
    from alignment_engine.segmentation.texttiling import texttiling

    find_starts = c99 if method == "c99" else texttiling
    starts = find_starts([terms(sentence.text, language) for sentence in sentences])
    return [join(sentences[a:b]) for a, b in pairwise([0, *starts, len(sentences)]) if a < b]
