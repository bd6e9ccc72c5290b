"""What stands around a PDF's text: running heads, page numbers, line numbers and a publisher's lines."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict

from alignment_engine.readers.written.pdf_glyphs import Span
from alignment_engine.readers.written.pdf_lines import main_size

_PAGE_NUMBER = re.compile(
    r"(?i)[-–— ]*(?:(?:page|seite|p\.) )?(?:\d{1,5}|[ivx]{1,5})(?: ?(?:/|of|von) ?\d+)?[-–— ]*"
)
_COPYRIGHT = re.compile(
    r"(?i)©|\(c\) ?\d{4}|^copyright\b.{0,40}\d{4}|all rights reserved|/\d\d/\$ ?\d|^authorized licensed use"
)
# On a later page, a reference may start like this.
_VENUE = re.compile(r"(?:Proceedings|Findings) of |Preprint\b|ISBN|ISSN|(?i:doi):|https?://(?:dx\.)?doi")
_FOOT = 0.8  # of the page's height


def drop_line_numbers(pages: list[list[Span]]) -> list[list[Span]]:
    """Drop the numbers that count a manuscript's lines, given each page's words."""
    counters = [_counters(words) for words in pages]
    # A table or a list of contents may count too, so pages of prose must show where the numbers stand.
    numbered = [
        numbers
        for words, numbers in zip(pages, counters, strict=True)
        if len(numbers) >= 4 and sum(len(word.text) for word in words) > 25 * len(numbers)
    ]
    if 4 * len(numbered) < len(pages):
        return pages
    places = {round(number.right / 10) for numbers in numbered for number in numbers}
    dropped = {id(number) for numbers in counters for number in numbers if round(number.right / 10) in places}
    return [[word for word in words if id(word) not in dropped] for words in pages]


def _counters(words: list[Span]) -> list[Span]:
    """The numbers that stand in a strip of their own and count in ones or fives."""
    numbers = [word for word in words if word.text.isdecimal() and len(word.text) < 6]
    others = [word for word in words if not word.text.isdecimal()]
    lefts, rights = sorted(word.left for word in others), sorted(word.right for word in others)
    by_value: dict[int, list[Span]] = defaultdict(list)
    for number in numbers:
        middle = (number.left + number.right) / 2
        # A title or a running head may reach into the strip.
        if bisect_right(lefts, middle) - bisect_left(rights, middle) <= len(others) // 100:
            by_value[int(number.text)].append(number)
    return [
        number
        for value, found in by_value.items()
        for number in found
        if any(
            abs(other.right - number.right) < 1.2 * number.size and (other.y - number.y) * step > 0
            for step in (1, -1, 5, -5)
            for other in by_value.get(value + step, [])[:4]
        )
    ]


def drop_imprints(pages: list[list[Span]]) -> list[list[Span]]:
    """Drop a copyright notice or the name of the proceedings at the foot of a page, with what is under it."""
    kept = []
    for number, page in enumerate(pages):
        dropped: set[int] = set()
        foot = [span for span in page if span.box[1] > _FOOT]
        for line in foot:
            if _COPYRIGHT.search(line.text) or (not number and _VENUE.match(line.text)):
                in_column = [span for span in page if span.left < line.right and line.left < span.right]
                below = [span for span in in_column if span.y > line.y - line.size / 2]
                above = max((s for s in in_column if s not in below), key=lambda s: s.y, default=None)
                is_apart = not above or above.size != line.size or line.y - above.y > 1.5 * line.size
                if len(below) <= 4 and (is_apart or (len(below) == 1 and _COPYRIGHT.search(line.text))):
                    dropped.update(map(id, below))
        kept.append([span for span in page if id(span) not in dropped])
    return kept


def drop_running_heads(pages: list[list[Span]], *, slides: bool) -> list[list[Span]]:
    """Drop page numbers, and lines that come back at one height in the top or bottom margin."""
    body_size = main_size({span.text: span for page in pages for span in page}.values())
    margins = [_margin_lines(page, slides, body_size) for page in pages]
    seen = Counter(key for margin in margins for key in {_repeat_key(span) for span in margin})
    # Left and right pages have heads of their own. Slides share titles, so there it takes more.
    enough = max(2, len(pages) / 2) if slides else 2 if len(pages) <= 6 else 3
    kept = []
    for page, margin in zip(pages, margins, strict=True):
        heads = {id(s) for s in margin if seen[_repeat_key(s)] >= enough or _PAGE_NUMBER.fullmatch(s.text)}
        if not slides:
            heads.update(id(span) for span in page if _is_inner_page_number(span, page))
        kept.append([span for span in page if id(span) not in heads])
    return kept


def _is_inner_page_number(number: Span, page: list[Span]) -> bool:
    """Whether a number stands alone at the foot of the page, with nothing but small print under it."""
    if number.box[1] < _FOOT or not _PAGE_NUMBER.fullmatch(number.text):
        return False
    others = (span for span in page if span is not number and span.y > number.y - 1.3 * number.size)
    return all(span.size < number.size and span.y > number.y + number.size / 2 for span in others)


def _repeat_key(span: Span) -> tuple[str, int]:
    # Only a number at either end counts pages; one in the middle of a line makes it another line.
    return re.sub(r"\d+" if len(span.text) < 40 else r"^\d+|\b\d+$", "#", span.text), round(span.y / 4)


def _margin_lines(page: list[Span], slides: bool, body_size: float) -> list[Span]:
    """The one or two rows at the top and bottom that stand apart from the rest and are not headings."""
    largest = max((span.size for span in page), default=0)
    found = []
    for rows in (sorted(page, key=lambda span: span.y), sorted(page, key=lambda span: -span.y)):
        for count in range(1, min(len(rows), 7)):
            if abs(rows[count - 1].y - rows[0].y) > 1.8 * rows[0].size:
                break
            gap = abs(rows[count].y - rows[count - 1].y) / rows[count - 1].size
            if gap > (0.6 if rows[count - 1].size < 0.9 * rows[count].size else 1.7):
                found += rows[:count]
                break
    if slides:
        return [span for span in found if span.size < largest and span.size != body_size]
    return [span for span in found if span.size <= 1.15 * body_size]
