"""PDF, as a paper's paragraphs or as a deck's regions."""

from itertools import pairwise
from statistics import median

import regex

from alignment_engine.errors import InputError
from alignment_engine.readers.records import Block, Document
from alignment_engine.readers.slides.pdf_deck import deck_of_pages
from alignment_engine.readers.written.lines import LIST_MARK, SENTENCE_END, unwrap, vocabulary_of
from alignment_engine.readers.written.pdf_lines import (
    in_reading_order,
    merged,
    usual_size,
    without_running_heads,
)
from alignment_engine.readers.written.pdf_text import Page, Span, pages_of

_REAL_WORD = regex.compile(r"\p{L}{4}|\p{Lo}{2}")
_CAPTION = regex.compile(r"(?:Fig\.|Figure|Table|Abb\.|Abbildung|Tabelle|Algorithm) ?\d+[.:]")

Paragraph = list[tuple[int, Span]]  # its lines, each with its page


def read(content: bytes) -> list[Document]:
    pages = _pages(content)
    wide = sum(page.landscape for page in pages) > len(pages) / 2
    sparse = median(sum(len(span.text) for span in page.spans) for page in pages) < 1200
    large = usual_size(span for page in pages for span in page.spans) >= 16
    return _with_warning(deck_of_pages(pages) if wide and (sparse or large) else _paper(pages), pages)


def read_paper(content: bytes) -> list[Document]:
    pages = _pages(content)
    return _with_warning(_paper(pages), pages)


def read_deck(content: bytes) -> list[Document]:
    pages = _pages(content)
    return _with_warning(deck_of_pages(pages), pages)


def _with_warning(document: Document, pages: list[Page]) -> list[Document]:
    if blank := [str(number) for number, page in enumerate(pages, 1) if not page.spans]:
        listed = ", ".join(blank[:10]) + (f" and {len(blank) - 10} more" if len(blank) > 10 else "")
        document.warnings.append(f"These pages have no text: {listed}. If they are scans, run OCR first.")
    return [document]


def _pages(content: bytes) -> list[Page]:
    pages = [Page(merged(page.spans, 0.8), page.landscape) for page in pages_of(content)]
    text = "".join(span.text for page in pages for span in page.spans)
    if not any(map(str.isalpha, text)):
        raise InputError(
            "This PDF has no text: it is probably scanned. "
            "Run text recognition (OCR) on it, with OCRmyPDF for example, and import the result."
        )
    return pages


def _paper(pages: list[Page]) -> Document:
    phrases = without_running_heads([page.spans for page in pages], slides=False)
    lines = [(number, line) for number, page in enumerate(phrases, 1) for line in in_reading_order(page)]
    vocabulary = vocabulary_of(line.text for _, line in lines)
    # Browsers and word processors rarely hyphenate, so their few line-end hyphens belong to the words.
    full = [line.text for _, line in lines if len(line.text) > 30]
    hyphenated = len(full) < 100 or sum(text.endswith("-") for text in full) > 0.015 * len(full)
    blocks = [
        unwrap(
            [Block(line.text, {"page": page}) for page, line in paragraph], vocabulary, hyphenated=hyphenated
        )
        for paragraph in _rejoined(_paragraphs(lines), usual_size(line for _, line in lines))
    ]
    return Document(blocks, "written")


def _paragraphs(lines: Paragraph) -> list[Paragraph]:
    steps = sorted(
        (b.y - a.y) / a.size
        for (_, a), (_, b) in pairwise(lines)
        if a.size == b.size and b.y - a.y > a.size * 0.8
    )
    leading = min(steps[len(steps) // 3], 2.4) if len(steps) > 2 else 1.3
    paragraphs: list[Paragraph] = []
    for page, line in lines:
        if (
            not paragraphs
            or paragraphs[-1][-1][0] != page
            or _starts_paragraph(paragraphs[-1], line, leading)
        ):
            paragraphs.append([])
        paragraphs[-1].append((page, line))
    return paragraphs


def _starts_paragraph(paragraph: Paragraph, line: Span, leading: float) -> bool:
    first, previous = paragraph[0][1], paragraph[-1][1]
    em = previous.size
    if abs(line.size - em) > 0.07 * em or not 0 < line.y - previous.y < (leading + 0.3) * em:
        return True
    ended = _ended(previous.text)
    listing = LIST_MARK.match(first.text)
    if LIST_MARK.match(line.text) and (ended or listing):
        return True
    if line.text[0].islower() or previous.text.endswith("-"):
        return False
    hanging = len(paragraph) == 1 and listing
    if ended and not hanging and 0.7 * em < line.left - previous.left < 5 * em:
        return True
    # The line before stopped although this one's first word would have fitted on it.
    recent = [line, *(span for _, span in paragraph[-4:])]
    room = max(span.right - span.left for span in recent) - (previous.right - previous.left)
    needed = (line.right - line.left) * (len(line.text.partition(" ")[0]) + 1) / len(line.text)
    return room > min(needed, 8 * em) + (2 if ended else 6) * em


def _ended(text: str) -> bool:
    return text.endswith(":") or bool(SENTENCE_END.search(text.rstrip("0123456789 ")[-6:]))


def _rejoined(paragraphs: list[Paragraph], body: float) -> list[Paragraph]:
    """Mend paragraphs cut by a column, page, footnote or figure, and keep formulas with their text."""
    kept: list[Paragraph] = []
    unfinished: Paragraph | None = None
    for paragraph in paragraphs:
        (page, first), (_, last) = paragraph[0], paragraph[-1]
        has_words = any(_REAL_WORD.search(line.text) for _, line in paragraph)
        if kept and kept[-1][-1][0] == page and not has_words:
            kept[-1] += paragraph
            continue
        is_body = abs(first.size - body) <= 0.07 * body and not _CAPTION.match(first.text)
        is_prose = is_body and (len(paragraph) > 1 or last.right - last.left > 15 * body)
        if unfinished and is_body and _continues(unfinished, paragraph, unfinished is kept[-1], is_prose):
            unfinished += paragraph
            unfinished = None if _ended(last.text) else unfinished
            continue
        kept.append(paragraph)
        if is_prose:
            unfinished = None if _ended(last.text) else paragraph
    return kept


def _continues(before: Paragraph, after: Paragraph, adjacent: bool, is_prose: bool) -> bool:
    (last_page, last), (page, first) = before[-1], after[0]
    if page > last_page + 2 or LIST_MARK.match(first.text):
        return False
    if first.text[0].islower():
        return adjacent or is_prose or _ended(first.text)
    widest = max(line.right - line.left for _, line in (*before[-3:], *after[:3]))
    turned = page > last_page or first.y < last.y
    return turned and (is_prose or _ended(first.text)) and last.right - last.left > 0.85 * widest
