"""A PDF's pages as slides. The types of regions come from the size, place and marks of the text."""

import regex

from alignment_engine.readers.slides.decks import Region, build_deck
from alignment_engine.readers.written.lines import LIST_MARK, ends_sentence
from alignment_engine.readers.written.pdf_lines import drop_running_heads, main_size, merge_spans
from alignment_engine.readers.written.pdf_text import Page, Span
from alignment_engine.readers.written.unwrapping import find_words, group_lines, unwrap
from alignment_engine.segmentation.blocks import Block, ParsedDocument

_REAL_WORD = regex.compile(r"\p{L}{3}|\p{Lo}{2}")
# Beamer's triangle comes out as a capital I.
_TRIANGLE = regex.compile(r"I (?=\p{Lu})")


def read_deck(pages: list[Page]) -> ParsedDocument:
    slides = [merge_spans(spans, 3) for spans in drop_running_heads(pages, slides=True)]
    vocabulary = find_words(line.text for slide in slides for line in slide)
    body_size = main_size(line for slide in slides for line in slide)
    return build_deck([_regions(lines, page, body_size, vocabulary) for page, lines in enumerate(slides, 1)])


def _regions(lines: list[Span], page: int, body_size: float, vocabulary: set[str]) -> list[Region]:
    right = max((line.right for line in lines), default=0)
    groups = group_lines(lines, lambda group, line: _starts_region(group, line, right))
    with_words = [group for group in groups if any(_REAL_WORD.search(line.text) for line in group)]
    highest = sorted(with_words, key=lambda group: group[0].y)[:2]
    title = max(highest, key=lambda group: group[0].size, default=None)
    kinds: list[tuple[str, list[Span]]] = []
    for group in groups:
        first, length = group[0].text, sum(len(line.text) for line in group)
        kind = "heading" if group is title and not _mark_length(first) else _kind(group, body_size, page)
        is_fragment = kind == "bullet" and length < 15 and first[0].islower()
        if kinds and kinds[-1][0] == "diagram" and (kind == "diagram" or is_fragment):
            kinds[-1][1].extend(group)
        else:
            kinds.append((kind, group))
    regions = []
    for kind, group in sorted(kinds, key=lambda pair: pair[0] != "heading"):
        texts = [group[0].text[_mark_length(group[0].text) :], *(line.text for line in group[1:])]
        blocks = [Block(text, {"page": page}) for text in texts]
        regions.append(Region(kind, unwrap(blocks, vocabulary, hyphenated=True)))
    return regions


def _mark_length(text: str) -> int:
    """The length of the list mark that starts `text`."""
    mark = LIST_MARK.match(text) or _TRIANGLE.match(text)
    return mark.end() if mark else 0


def _starts_region(group: list[Span], line: Span, right: float) -> bool:
    first, previous = group[0], group[-1]
    em, step = first.size, line.y - previous.y
    if _mark_length(line.text) and (_REAL_WORD.search(line.text) or line.text[0] not in "-+*–"):
        return True
    if not _REAL_WORD.search(line.text) and abs(step) < 1.6 * em:  # part of a formula
        return False
    is_next_line = -0.5 * em < step < 1.5 * em and line.left <= previous.right + 3 * em
    if abs(line.size - em) > 0.1 * em or not is_next_line:
        return True
    if _mark_length(first.text):
        return line.left < first.left + 0.3 * em and not line.text[0].islower()
    if line.text[0].islower():
        return False
    return ends_sentence(previous.text) or previous.right < right - 6 * em


def _kind(group: list[Span], body_size: float, page: int) -> str:
    text = " ".join(line.text for line in group)
    if _mark_length(text):
        return "item"
    letters = sum(map(str.isalpha, text)) / len(text)
    is_label = group[0].size < 0.8 * body_size and len(text) < 40
    return "diagram" if page > 1 and (is_label or letters < 0.6 or not _REAL_WORD.search(text)) else "bullet"
