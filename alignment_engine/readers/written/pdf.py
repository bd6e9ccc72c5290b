"""PDF, as a paper's paragraphs or as a deck's regions."""

from itertools import pairwise
from statistics import median

import regex

from alignment_engine.errors import InputError
from alignment_engine.readers.slides.pdf_deck import read_deck
from alignment_engine.readers.tabular.rows import listing
from alignment_engine.readers.written.lines import LIST_MARK, ends_sentence
from alignment_engine.readers.written.pdf_lines import drop_running_heads, main_size, merge_spans, order_lines
from alignment_engine.readers.written.pdf_text import Page, Span, read_pages
from alignment_engine.readers.written.unwrapping import find_words, group_lines, unwrap
from alignment_engine.segmentation.blocks import Block, ParsedDocument

_REAL_WORD = regex.compile(r"\p{L}{4}|\p{Lo}{2}")
_CAPTION = regex.compile(r"(?:Fig\.|Figure|Table|Abb\.|Abbildung|Tabelle|Algorithm) ?\d+[.:]")

Paragraph = list[tuple[int, Span]]  # its lines, each with its page


def read(content: bytes, slides: bool | None = None) -> list[ParsedDocument]:
    """Read a PDF as a deck or as a paper. If `slides` is None, its pages decide."""
    pages = [Page(merge_spans(page.spans, 0.8), page.landscape) for page in read_pages(content)]
    spans = [span for page in pages for span in page.spans]
    if not any(character.isalpha() for span in spans for character in span.text):
        raise InputError(
            "This PDF has no text: it is probably scanned. "
            "Run text recognition (OCR) on it, with OCRmyPDF for example, and import the result."
        )
    if slides is None:
        wide = sum(page.landscape for page in pages) > len(pages) / 2
        sparse = median(sum(len(span.text) for span in page.spans) for page in pages) < 1200
        slides = wide and (sparse or main_size(spans) >= 16)
    document = read_deck(pages) if slides else _paper(pages)
    if blank := listing((str(number) for number, page in enumerate(pages, 1) if not page.spans), 10):
        document.warnings.append(f"These pages have no text: {blank}. If they are scans, run OCR first.")
    return [document]


def _paper(pages: list[Page]) -> ParsedDocument:
    phrases = drop_running_heads(pages, slides=False)
    lines = [(number, line) for number, page in enumerate(phrases, 1) for line in order_lines(page)]
    vocabulary = find_words(line.text for _, line in lines)
    # Browsers and word processors rarely hyphenate, so their few line-end hyphens belong to the words.
    full = [line.text for _, line in lines if len(line.text) > 30]
    hyphenated = len(full) < 100 or sum(text.endswith("-") for text in full) > 0.015 * len(full)
    paragraphs = _rejoin(_paragraphs(lines), main_size(line for _, line in lines))
    blocks = ([Block(line.text, {"page": page}) for page, line in paragraph] for paragraph in paragraphs)
    return ParsedDocument([unwrap(block, vocabulary, hyphenated=hyphenated) for block in blocks], "written")


def _paragraphs(lines: Paragraph) -> list[Paragraph]:
    alike = ((a, b) for (_, a), (_, b) in pairwise(lines) if a.size == b.size)
    steps = sorted((b.y - a.y) / a.size for a, b in alike if b.y - a.y > a.size * 0.8)
    line_spacing = min(steps[len(steps) // 3], 2.4) if len(steps) > 2 else 1.3
    return group_lines(lines, lambda paragraph, line: _starts_paragraph(paragraph, *line, line_spacing))


def _starts_paragraph(paragraph: Paragraph, page: int, line: Span, line_spacing: float) -> bool:
    (_, first), (previous_page, previous) = paragraph[0], paragraph[-1]
    em = previous.size
    is_next_line = page == previous_page and 0 < line.y - previous.y < (line_spacing + 0.3) * em
    if not is_next_line or abs(line.size - em) > 0.07 * em:
        return True
    ended = _ends_paragraph(previous.text)
    in_list = LIST_MARK.match(first.text)
    if LIST_MARK.match(line.text) and (ended or in_list):
        return True
    if line.text[0].islower() or previous.text.endswith("-"):
        return False
    hanging = len(paragraph) == 1 and in_list
    if ended and not hanging and 0.7 * em < line.left - previous.left < 5 * em:
        return True
    # The line before stopped although this one's first word would have fitted on it.
    recent = [line, *(span for _, span in paragraph[-4:])]
    room = max(span.right - span.left for span in recent) - (previous.right - previous.left)
    needed = (line.right - line.left) * (len(line.text.partition(" ")[0]) + 1) / len(line.text)
    return room > min(needed, 8 * em) + (2 if ended else 6) * em


def _ends_paragraph(text: str) -> bool:
    return text.endswith(":") or ends_sentence(text.rstrip("0123456789 "))


def _rejoin(paragraphs: list[Paragraph], body_size: float) -> list[Paragraph]:
    """Rejoin paragraphs split by a column, page, footnote or figure, and keep formulas with their text."""
    kept: list[Paragraph] = []
    unfinished: Paragraph | None = None
    for paragraph in paragraphs:
        (page, first), (_, last) = paragraph[0], paragraph[-1]
        has_words = any(_REAL_WORD.search(line.text) for _, line in paragraph)
        if kept and kept[-1][-1][0] == page and not has_words:
            kept[-1] += paragraph
            continue
        is_body = abs(first.size - body_size) <= 0.07 * body_size and not _CAPTION.match(first.text)
        is_prose = is_body and (len(paragraph) > 1 or last.right - last.left > 15 * body_size)
        if unfinished and is_body and _continues(unfinished, paragraph, unfinished is kept[-1], is_prose):
            unfinished += paragraph
            unfinished = None if _ends_paragraph(last.text) else unfinished
            continue
        kept.append(paragraph)
        if is_prose:
            unfinished = None if _ends_paragraph(last.text) else paragraph
    return kept


def _continues(before: Paragraph, after: Paragraph, adjacent: bool, is_prose: bool) -> bool:
    (last_page, last), (page, first) = before[-1], after[0]
    if page > last_page + 2 or LIST_MARK.match(first.text):
        return False
    if first.text[0].islower():
        return adjacent or is_prose or _ends_paragraph(first.text)
    widest = max(line.right - line.left for _, line in (*before[-3:], *after[:3]))
    new_column = page > last_page or first.y < last.y
    return new_column and (is_prose or _ends_paragraph(first.text)) and last.right - last.left > 0.85 * widest
