"""A PDF's pages as slides. The types of regions come from the size, place and marks of the text."""

import regex

from alignment_engine.readers.slides.decks import Region, build_deck, picture
from alignment_engine.readers.written.lines import LIST_MARK, ends_sentence
from alignment_engine.readers.written.pdf_glyphs import Span
from alignment_engine.readers.written.pdf_lines import main_size, merge_spans
from alignment_engine.readers.written.pdf_margins import drop_running_heads
from alignment_engine.readers.written.pdf_text import Page, place_of
from alignment_engine.readers.written.unwrapping import find_words, group_lines, unwrap
from alignment_engine.records import Place
from alignment_engine.segmentation.blocks import Block, ParsedDocument, with_place

_REAL_WORD = regex.compile(r"\p{L}{3}|\p{Lo}{2}")
# Beamer's triangle comes out as a capital I.
_TRIANGLE = regex.compile(r"I (?=\p{Lu})")


def read_deck(pages: list[Page]) -> ParsedDocument:
    phrases = [merge_spans(page.spans, 0.8) for page in pages]
    slides = [merge_spans(spans, 3) for spans in drop_running_heads(phrases, slides=True)]
    vocabulary = find_words(line.text for slide in slides for line in slide)
    body_size = main_size(line for slide in slides for line in slide)
    deck: list[list[Region]] = []
    before: list[Region] = []
    for number, (page, lines) in enumerate(zip(pages, slides, strict=True), 1):
        regions = _regions(lines, number, body_size, vocabulary)
        has_same_label = bool(page.label) and number > 1 and page.label == pages[number - 2].label
        is_overlay = _is_overlay(before, regions, has_same_label)
        before = regions
        whole_page: Place = {"page": number, "box": [0, 0, 1, 1]}
        pictures = map(picture, [] if page.is_blank else [*page.alt_texts, ""])
        regions = [*regions, *(Region(kind, with_place(block, whole_page)) for kind, block in pictures)]
        deck.append(_merged(deck.pop(), regions) if is_overlay else regions)
    return build_deck(deck)


def _is_overlay(before: list[Region], after: list[Region], has_same_label: bool) -> bool:
    """Whether a page is another step of the slide before, which reveals or replaces a part of it."""
    titles, others = (
        [[block.text for kind, block in page if (kind == "heading") == wanted] for page in (before, after)]
        for wanted in (True, False)
    )
    if not before or titles[0] != titles[1]:
        return False
    shown = _unspaced(others[1])
    still_shown = sum(len(text) for text in others[0] if _unspaced([text]) in shown)
    return has_same_label or 2 * still_shown >= sum(map(len, others[0]))


def _merged(earlier: list[Region], last: list[Region]) -> list[Region]:
    """The last step's regions, and after its title those that only earlier steps showed."""
    shown = _unspaced([block.text for _, block in last])
    gone = [region for region in earlier if _unspaced([region.block.text]) not in shown]
    titles = sum(kind == "heading" for kind, _ in last)
    return [*last[:titles], *gone, *last[titles:]]


def _unspaced(texts: list[str]) -> str:
    return "".join("".join(texts).split())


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
        blocks = [Block(text, place_of(line, page)) for text, line in zip(texts, group, strict=True)]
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
