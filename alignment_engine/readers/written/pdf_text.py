"""The words on each page of a PDF, with their positions."""

import ctypes
import math
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from alignment_engine.errors import InputError
from alignment_engine.readers.decoding import repair

_PDFIUM_LOCK = threading.Lock()  # it is not thread-safe, even across documents
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# Older TeX draws an accent as a character of its own, before the letter.
_ACCENTS = dict(zip("¨´`ˆ˜¸ˇ˚˝", "\u0308\u0301\u0300\u0302\u0303\u0327\u030c\u030a\u030b", strict=True))
_LOOSE_ACCENT = re.compile(r"(?<=[^\W\d])([`´])([aeiouı])|([¨ˆ˜¸ˇ˚˝]|^´)([A-Za-zı])")
_LINE_END_HYPHENS = (0x02, 0xFFFE)


@dataclass(slots=True)
class Span:
    """Text on one baseline. `y` grows downwards, and all measures are in points."""

    text: str
    left: float
    right: float
    y: float
    size: float


@dataclass(slots=True)
class Page:
    spans: list[Span]
    landscape: bool


def read_pages(content: bytes) -> Iterator[Page]:
    """Each page's words, in the order in which they were drawn."""
    try:
        with _PDFIUM_LOCK:
            document = pdfium.PdfDocument(content)
            count = len(document)
        try:
            for index in range(count):
                with _PDFIUM_LOCK:
                    found = _page(document, index)
                yield found
        finally:
            with _PDFIUM_LOCK:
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
        text = page.get_textpage()
        words = [_measure(text.raw, *word) for word in _words(text.raw)]
    # Text that runs across the page's main direction is a stamp, a watermark or the label of an axis.
    directions: Counter[int] = Counter()
    for direction, word in words:
        directions[direction] += len(word.text)
    main = max(directions, key=directions.__getitem__, default=0)
    return Page([word for direction, word in words if direction == main], width > height)


def _words(text: object) -> Iterator[tuple[str, int, int]]:
    """Each word with the indices of its first and last character."""
    letters: list[str] = []
    count = raw.FPDFText_CountChars(text)
    first = 0
    for index in range(count + 1):
        code = raw.FPDFText_GetUnicode(text, index) if index < count else 0x20
        hyphen = code in _LINE_END_HYPHENS
        letter = "-" if hyphen else chr(code) if code <= 0x10FFFF else "\ufffd"
        if not letter.isspace() and letter > " ":
            first = first if letters else index
            letters.append(letter)
        if letters and (hyphen or letter.isspace()):
            # Characters beyond the basic plane arrive in halves.
            word = repair("".join(letters))
            word = _LOOSE_ACCENT.sub(_accented, word.translate(_LIGATURES))
            yield word, first, index if hyphen else index - 1
            letters = []


def _accented(match: re.Match[str]) -> str:
    accent, letter = match[0][0], match[0][1]
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])


def _measure(text: object, word: str, first: int, last: int) -> tuple[int, Span]:
    """The word's direction in degrees, and its position along and across that direction."""
    matrix, box, x, y = raw.FS_MATRIX(), raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(text, first, matrix)
    raw.FPDFText_GetCharOrigin(text, first, x, y)
    angle = math.atan2(matrix.b, matrix.a)
    cos, sin = math.cos(angle), math.sin(angle)
    edges = []
    for index in (first, last):
        raw.FPDFText_GetLooseCharBox(text, index, box)
        edges += [box.left * cos + box.top * sin, box.right * cos + box.bottom * sin]
    size = abs(raw.FPDFText_GetFontSize(text, first)) * math.hypot(matrix.c, matrix.d)
    span = Span(word, min(edges), max(edges), x.value * sin - y.value * cos, max(round(size, 1), 1))
    if not math.isfinite(angle + span.left + span.right + span.y + span.size):
        return 0, Span(word, 0, 0, 0, 1)
    return round(math.degrees(angle) / 15) * 15 % 360, span
