"""A PDF's pages as slides. The types of regions come from the size, place and marks of the text."""

import regex

from alignment_engine.readers.records import Block, Document
from alignment_engine.readers.slides.decks import Region, deck_of
from alignment_engine.readers.written.lines import LIST_MARK, SENTENCE_END, unwrap, vocabulary_of
from alignment_engine.readers.written.pdf_lines import merged, usual_size, without_running_heads
from alignment_engine.readers.written.pdf_text import Page, Span

_REAL_WORD = regex.compile(r"\p{L}{3}|\p{Lo}{2}")
# Beamer's triangle comes out as a capital I.
_TRIANGLE = regex.compile(r"I (?=\p{Lu})")


def deck_of_pages(pages: list[Page]) -> Document:
    slides = [merged(page, 3) for page in without_running_heads([page.spans for page in pages], slides=True)]
    vocabulary = vocabulary_of(line.text for slide in slides for line in slide)
    body = usual_size(line for slide in slides for line in slide)
    return deck_of([_regions(slide, number, body, vocabulary) for number, slide in enumerate(slides, 1)])


def _regions(lines: list[Span], page: int, body: float, vocabulary: set[str]) -> list[Region]:
    right = max((line.right for line in lines), default=0)
    groups: list[list[Span]] = []
    for line in lines:
        if not groups or _starts_region(groups[-1], line, right):
            groups.append([])
        groups[-1].append(line)
    worded = [group for group in groups if any(_REAL_WORD.search(line.text) for line in group)]
    highest = sorted(worded, key=lambda group: group[0].y)[:2]
    title = max(highest, key=lambda group: group[0].size, default=None)
    kinds: list[tuple[str, list[Span]]] = []
    for group in groups:
        kind = "heading" if group is title and not _mark(group[0].text) else _kind(group, body, page)
        scrap = kind == "bullet" and sum(len(line.text) for line in group) < 15 and group[0].text[0].islower()
        if kinds and kinds[-1][0] == "diagram" and (kind == "diagram" or scrap):
            kinds[-1][1].extend(group)
        else:
            kinds.append((kind, group))
    regions = []
    for kind, group in sorted(kinds, key=lambda pair: pair[0] != "heading"):
        texts = [group[0].text[_mark(group[0].text) :], *(line.text for line in group[1:])]
        blocks = [Block(text, {"page": page}) for text in texts]
        regions.append(Region(kind, unwrap(blocks, vocabulary, hyphenated=True)))
    return regions


def _mark(text: str) -> int:
    """The length of the list mark that starts `text`."""
    mark = LIST_MARK.match(text) or _TRIANGLE.match(text)
    return mark.end() if mark else 0


def _starts_region(group: list[Span], line: Span, right: float) -> bool:
    first, previous = group[0], group[-1]
    em, step = first.size, line.y - previous.y
    if _mark(line.text) and (_REAL_WORD.search(line.text) or line.text[0] not in "-+*–"):
        return True
    if not _REAL_WORD.search(line.text) and abs(step) < 1.6 * em:  # part of a formula
        return False
    if (
        abs(line.size - em) > 0.1 * em
        or not -0.5 * em < step < 1.5 * em
        or line.left > previous.right + 3 * em
    ):
        return True
    if _mark(first.text):
        return line.left < first.left + 0.3 * em and not line.text[0].islower()
    if line.text[0].islower():
        return False
    return bool(SENTENCE_END.search(previous.text[-6:])) or previous.right < right - 6 * em


def _kind(group: list[Span], body: float, page: int) -> str:
    text = " ".join(line.text for line in group)
    if _mark(text):
        return "item"
    letters = sum(map(str.isalpha, text)) / len(text)
    is_label = group[0].size < 0.8 * body and len(text) < 40
    return "diagram" if page > 1 and (is_label or letters < 0.6 or not _REAL_WORD.search(text)) else "bullet"
