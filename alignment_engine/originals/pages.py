"""A PDF's pages as pictures, and where on them a deck's regions stand."""

import io
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from alignment_engine.errors import InputError
from alignment_engine.readers.written.pdf_text import PDFIUM_LOCK
from alignment_engine.records import Place

PICTURE_PIXELS = 2000  # along the longer side, whatever size the page claims
WHOLE_PAGE = (0, 0, 1, 1)

_GRID = 10_000  # boxes are measured on a page of this many units each way


class _Words(NamedTuple):
    letters: str  # a page's text, as `_letters` gives it
    characters: list[int]  # for each letter, the index of its character in the page
    is_wide: bool


def page_count(pdf: Path | bytes) -> int:
    with _opened(pdf) as document, PDFIUM_LOCK:
        return len(document)


def picture(pdf: Path | bytes, number: int) -> bytes:
    """Page `number`, from 1, as a viewer shows it, in WebP."""
    with _opened(pdf) as document, PDFIUM_LOCK, closing(document[number - 1]) as page:
        bitmap = page.render(scale=PICTURE_PIXELS / max(page.get_size()))
        image = bitmap.to_pil().convert("RGB")
        bitmap.close()
    image.save(encoded := io.BytesIO(), "WEBP", quality=85, method=2)
    return encoded.getvalue()


def locate(pdf: Path | bytes, regions: Sequence[tuple[int, str]]) -> list[Place] | None:
    """The page and box of each (slide, text) of a deck. None if the PDF is not that deck, but its paper, say.

    Slides are found by their words, since a PDF leaves out hidden slides and may show one in several steps.
    A slide that it lacks gets an empty place.
    """
    slides: dict[int, list[str]] = defaultdict(list)
    for slide, text in regions:
        slides[slide].append(_letters(text))
    with _opened(pdf) as document:
        with PDFIUM_LOCK:
            count = len(document)
        pages = [_words(document, index) for index in range(count)]
        found = _pages_by_words(slides, pages)
        is_wide, has_as_many = 2 * sum(page.is_wide for page in pages) > count, count == max(slides)
        if is_wide + has_as_many + (2 * len(found) >= len(slides)) < 2:
            return None
        found |= _pages_between(sorted(slides), found, count)
        places: list[Place] = []
        for slide, text in regions:
            index = found.get(slide)
            places.append({} if index is None else _place(document, index, pages[index], _letters(text)))
        return places


def _pages_by_words(slides: dict[int, list[str]], pages: list[_Words]) -> dict[int, int]:
    """For each slide, the index of the page that shows most of it. Of equals, the first after the last."""
    found, expected = {}, 0
    for slide, texts in sorted(slides.items()):
        total, best, most = sum(map(len, texts)), 0, 0
        for index in (*range(expected, len(pages)), *range(expected)):
            shown = sum(len(text) for text in texts if text in pages[index].letters)
            if shown > most:
                best, most = index, shown
            if shown == total:
                break
        if 2 * most > total:
            found[slide], expected = best, best + 1
    return found


def _pages_between(slides: list[int], found: dict[int, int], count: int) -> dict[int, int]:
    """Slides with other words than their pages, where their neighbours leave exactly as many pages free."""
    offsets = [(0, -1), *((slide, index - slide) for slide, index in sorted(found.items()))]
    offsets.append((slides[-1] + 1, count - slides[-1] - 1))
    return {
        slide: slide + offset
        for (first, offset), (last, next_offset) in pairwise(offsets)
        if offset == next_offset
        for slide in range(first + 1, last)
    }


def _letters(text: str) -> str:
    """What stays the same when a text is set in type: no spaces, marks, ligatures or capitals."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _words(document: pdfium.PdfDocument, index: int) -> _Words:
    with PDFIUM_LOCK, closing(document[index]) as page, closing(page.get_textpage()) as text:
        codes = [raw.FPDFText_GetUnicode(text, at) for at in range(text.count_chars())]
        width, height = page.get_size()
    letters = [_letters(chr(code)) if code <= 0x10FFFF else "" for code in codes]
    return _Words("".join(letters), [at for at, some in enumerate(letters) for _ in some], width > height)


def _place(document: pdfium.PdfDocument, index: int, words: _Words, letters: str) -> Place:
    """The box around the letters. Where they occur twice or never, no box is better than a wrong one."""
    if not letters or words.letters.count(letters) != 1:
        return {"page": index + 1, "box": list(WHOLE_PAGE)}
    start = words.letters.index(letters)
    with PDFIUM_LOCK, closing(document[index]) as page, closing(page.get_textpage()) as text:
        to_grid = pdfium.PdfPosConv(page, (0, 0, _GRID, _GRID, 0)).to_bitmap
        boxes = [text.get_charbox(at, loose=True) for at in words.characters[start : start + len(letters)]]
        xs, ys = zip(*(to_grid(*corner) for box in boxes for corner in (box[:2], box[2:])), strict=True)
    edges = min(xs), min(ys), max(xs), max(ys)
    return {"page": index + 1, "box": [min(max(edge / _GRID, 0), 1) for edge in edges]}


@contextmanager
def _opened(pdf: Path | bytes) -> Iterator[pdfium.PdfDocument]:
    try:
        with PDFIUM_LOCK:
            document = pdfium.PdfDocument(pdf)
        try:
            yield document
        finally:
            with PDFIUM_LOCK:
                document.close()
    except pdfium.PdfiumError:
        raise InputError("This PDF is damaged, incomplete or encrypted. Export it again.") from None
