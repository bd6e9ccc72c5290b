"""The words on each page of a PDF, with their positions."""

import ctypes
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from alignment_engine.errors import InputError
from alignment_engine.readers.written.pdf_glyphs import Glyphs, Span
from alignment_engine.readers.written.pdf_right_to_left import is_right_to_left
from alignment_engine.readers.written.pdf_words import read_words
from alignment_engine.records import Place

PDFIUM_LOCK = threading.Lock()  # it is not thread-safe, even across documents
_MAX_TAGS = 5_000  # of one page


@dataclass(slots=True)
class Page:
    spans: list[Span]
    landscape: bool
    label: str = ""  # the page's number as a viewer shows it
    is_blank: bool = False  # nothing is drawn on it
    alt_texts: list[str] = field(default_factory=list)


def place_of(span: Span, page: int) -> Place:
    return {"page": page, "box": [round(min(max(share, 0), 1), 4) for share in span.box]}


def read_pages(content: bytes) -> Iterator[Page]:
    """Each page's words, in the order in which they were drawn."""
    try:
        with PDFIUM_LOCK:
            document = pdfium.PdfDocument(content)
            count = len(document)
        try:
            for index in range(count):
                with PDFIUM_LOCK:
                    found = _page(document, index)
                yield found
        finally:
            with PDFIUM_LOCK:
                document.close()
    except pdfium.PdfiumError as error:
        if getattr(error, "err_code", None) in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(
                "This PDF is encrypted. Save a copy with no password, and import that."
            ) from None
        raise InputError("This PDF is damaged or incomplete. Download or export it again.") from None


def _page(document: pdfium.PdfDocument, index: int) -> Page:
    with closing(document[index]) as page:
        width, height = page.get_size()
        words = read_words(Glyphs(page))
        is_blank, alt_texts = raw.FPDFPage_CountObjects(page) < 1, _alt_texts(page)
    # Text that runs across the page's main direction is a stamp, a watermark or the label of an axis.
    directions: Counter[int] = Counter()
    for word in words:
        directions[word.direction] += len(word.text)
    main = max(directions, key=directions.__getitem__, default=0)
    words = [word for word in words if word.direction == main]
    if is_right_to_left("".join(word.text for word in words)):
        # In a mirror, its indents and columns are those of any other page.
        for word in words:
            word.left, word.right = -word.right, -word.left
    label = _string(raw.FPDF_GetPageLabel, document, index)
    return Page(words, width > height, label, is_blank, alt_texts)


def _alt_texts(page: pdfium.PdfPage) -> list[str]:
    """The descriptions of the figures on a tagged page."""
    tree = raw.FPDF_StructTree_GetForPage(page)
    if not tree:
        return []
    count = raw.FPDF_StructTree_CountChildren(tree)
    tags = [tag for n in range(count) if (tag := raw.FPDF_StructTree_GetChildAtIndex(tree, n))]
    for tag in tags:
        count = raw.FPDF_StructElement_CountChildren(tag) if len(tags) < _MAX_TAGS else 0
        tags += filter(None, (raw.FPDF_StructElement_GetChildAtIndex(tag, n) for n in range(count)))
    figures = (tag for tag in tags if _string(raw.FPDF_StructElement_GetType, tag) == "Figure")
    texts = [_string(raw.FPDF_StructElement_GetAltText, figure) for figure in figures]
    raw.FPDF_StructTree_Close(tree)
    return texts


def _string(function: Callable[..., int], *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(function(*arguments, None, 0))
    function(*arguments, buffer, len(buffer))
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")
