"""PDF, as a paper's paragraphs or as a deck's regions."""

from itertools import pairwise
from statistics import median

import regex

from alignment_engine.errors import InputError
from alignment_engine.readers.slides.pdf_deck import read_deck
from alignment_engine.readers.tabular.rows import listing
from alignment_engine.readers.written.lines import LIST_MARK, ends_sentence
from alignment_engine.readers.written.pdf_glyphs import Span
from alignment_engine.readers.written.pdf_lines import main_size, merge_spans, order_lines
from alignment_engine.readers.written.pdf_margins import drop_imprints, drop_line_numbers, drop_running_heads
from alignment_engine.readers.written.pdf_text import Page, place_of, read_pages
from alignment_engine.readers.written.unwrapping import find_words, group_lines, unwrap
from alignment_engine.segmentation.blocks import Block, ParsedDocument

_REAL_WORD = regex.compile(r"\p{L}{4}|\p{Lo}{2}")
_CAPTION = regex.compile(
    r"(?i:fig\.|figur[ae]|tab\.|table(?:au)?|tabla|abb\.|abbildung|tabelle|algorithm|listing) ?"
    r"(?:[A-Z]?\d+(?:\.\d+)?|[IVX]+)(?: ?[.:|–—]| \p{Lu}|$)"
)
_OPERATOR = regex.compile(r"[=<>≤≥≈∈∑∫→←]")

Paragraph = list[tuple[int, Span]]  # its lines, each with its page


def read(content: bytes, slides: bool | None = None) -> list[ParsedDocument]:
    """Read a PDF as a deck or as a paper. If `slides` is None, its pages decide."""
    pages = list(read_pages(content))
    spans = [span for page in pages for span in page.spans]
    if not any(character.isalpha() for span in spans for character in span.text):
        raise InputError(
            "This PDF has no text: it is probably scanned. "
            "Run text recognition (OCR) on it, with OCRmyPDF for example, and import the result."
        )
    if slides is None:
        wide = sum(page.landscape for page in pages) > len(pages) / 2
        sparse = median(sum(len(span.text) + 1 for span in page.spans) for page in pages) < 1200
        slides = wide and (sparse or main_size(spans) >= 16)
    document = read_deck(pages) if slides else _paper(pages)
    unread = (n for n, page in enumerate(pages, 1) if not page.spans and (page.is_blank or not slides))
    if blank := listing(map(str, unread), 10):
        document.warnings.append(f"These pages have no text: {blank}. If they are scans, run OCR first.")
    return [document]


def _paper(pages: list[Page]) -> ParsedDocument:
    phrases = [merge_spans(words, 0.8) for words in drop_line_numbers([page.spans for page in pages])]
    phrases = drop_running_heads(drop_imprints(phrases), slides=False)
    lines = [(number, line) for number, page in enumerate(phrases, 1) for line in order_lines(page)]
    vocabulary = find_words(line.text for _, line in lines)
    # Browsers and word processors rarely hyphenate, so their few line-end hyphens belong to the words.
    full = [line.text for _, line in lines if len(line.text) > 30]
    hyphenated = len(full) < 100 or sum(text.endswith("-") for text in full) > 0.015 * len(full)
    paragraphs = _rejoin(_paragraphs(lines), main_size(line for _, line in lines))
    blocks = (
        [Block(line.text, place_of(line, page)) for page, line in paragraph] for paragraph in paragraphs
    )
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
    follows_rows = len(paragraph) > 1 and _is_table(paragraph[-2:]) and abs(line.right - previous.right) > 1
    if follows_rows and not line.has_cells and len(line.text) > 40:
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
    return text.endswith(":") or ends_sentence(text.rstrip("0123456789⁰¹²³⁴⁵⁶⁷⁸⁹ "))


def _is_table(paragraph: Paragraph) -> bool:
    """Whether most lines have cells. A formula may stand as far from its number."""
    rows = sum(line.has_cells and not _OPERATOR.search(line.text) for _, line in paragraph)
    return 2 * rows > len(paragraph)


def _width(line: Span) -> float:
    return line.right - line.left


def _rejoin(paragraphs: list[Paragraph], body_size: float) -> list[Paragraph]:
    """Rejoin paragraphs split by a column, page, footnote or figure, and keep formulas with their text."""
    kept: list[Paragraph] = []
    unfinished: Paragraph | None = None
    in_float = False  # the last that was kept is part of a table or a figure
    for paragraph in paragraphs:
        (page, first), (_, last) = paragraph[0], paragraph[-1]
        is_table = _is_table(paragraph)
        is_last_word = unfinished and first.text[0].islower() and _ends_paragraph(first.text)
        if not is_last_word and not any(_REAL_WORD.search(line.text) for _, line in paragraph):
            is_formula = bool(kept) and not is_table and _is_formula(kept[-1], paragraph)
            if is_formula or (in_float and kept[-1][-1][0] == page):
                kept[-1] += paragraph
            else:
                kept.append(paragraph)
                in_float = True
            continue
        is_body = abs(first.size - body_size) <= 0.07 * body_size and not _CAPTION.match(first.text)
        is_body = is_body and not is_table
        is_prose = (
            is_body
            and max(_width(line) for _, line in paragraph) > (10 if len(paragraph) > 1 else 15) * body_size
        )
        if unfinished and is_body and _continues(unfinished, paragraph, kept[-1], is_prose):
            unfinished += paragraph
            unfinished = None if _ends_paragraph(last.text) else unfinished
            continue
        is_stray = bool(unfinished and _is_stray(paragraph, kept[-1], unfinished))
        kept.append(paragraph)
        in_float = not is_prose and not _CAPTION.match(first.text) and not _ends_paragraph(last.text)
        if is_prose and not is_stray:
            unfinished = None if _ends_paragraph(last.text) else paragraph
    return kept


def _is_stray(paragraph: Paragraph, latest: Paragraph, unfinished: Paragraph) -> bool:
    """Whether this is one line set apart, such as a table's note, while a cut sentence waits for its rest."""
    (page, line), (_, above) = paragraph[0], latest[-1]
    is_apart = not 0 < line.y - above.y < 1.5 * line.size
    return len(paragraph) == 1 and is_apart and _is_cut_off(unfinished) and unfinished[-1][0] >= page - 1


def _is_just_below(before: Paragraph, after: Paragraph) -> bool:
    (last_page, last), (page, first) = before[-1], after[0]
    return page == last_page and -2.5 * last.size < first.y - last.y < 4 * max(last.size, first.size)


def _is_formula(before: Paragraph, wordless: Paragraph) -> bool:
    """Whether lines with no words go on from `before`. Bare numbers after a full line are a figure's."""
    has_symbols = any(c.isalpha() or _OPERATOR.match(c) for _, line in wordless for c in line.text)
    in_formula = not _REAL_WORD.search(before[-1][1].text) or not _is_cut_off(before)
    return _is_just_below(before, wordless) and (has_symbols or in_formula)


def _is_cut_off(paragraph: Paragraph) -> bool:
    """Whether its last line is full, as where a column ends."""
    widths = [_width(line) for _, line in paragraph[-4:]]
    return widths[-1] > max(0.85 * max(widths), 15 * paragraph[-1][1].size)


def _continues(before: Paragraph, after: Paragraph, latest: Paragraph, is_prose: bool) -> bool:
    """Whether `after` goes on with the sentence of `before`. `latest` is what was read just ahead of it."""
    (last_page, last), (page, first) = before[-1], after[0]
    if page > last_page + 2 or LIST_MARK.match(first.text):
        return False
    is_text = is_prose or _ends_paragraph(first.text)
    if first.text[0].islower():
        return is_text or (latest is before and _is_just_below(before, after))
    widest = max(_width(line) for _, line in (*before[-3:], *after[:3]))
    follows_float = _CAPTION.match(latest[0][1].text) is not None or _is_table(latest)
    is_interrupted = page > last_page or first.y < last.y or (follows_float and len(after) > 1)
    is_indented = len(after) > 1 and 0.7 < (first.left - after[1][1].left) / first.size < 5
    is_stray = len(after) == 1 and not _ends_paragraph(first.text) and _width(first) < 0.85 * _width(last)
    return is_interrupted and is_text and not is_indented and not is_stray and _width(last) > 0.85 * widest
