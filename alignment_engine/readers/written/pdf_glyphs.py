"""A PDF page's characters and where each stands, as PDFium gives them."""

import ctypes
import math
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

Box = tuple[float, float, float, float]  # left, top, right and bottom, as shares of the page as it is shown

LINE_END_HYPHEN = "\ufffe"

# TeX draws an accent as a character of its own, over the letter.
_ACCENTS = dict(
    zip(
        "¨´`ˆ˜¸ˇ˚˝¯˘˙˛",
        "\u0308\u0301\u0300\u0302\u0303\u0327\u030c\u030a\u030b\u0304\u0306\u0307\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_MAX_ACCENT_DISTANCE = 150  # characters. PDFium may put an accent at the end of its line
_DOTLESS = str.maketrans("ıȷ", "ij")


@dataclass(slots=True)
class Span:
    """Text on one baseline. `y` grows downwards, and all measures are in points."""

    text: str
    left: float
    right: float
    y: float
    size: float
    box: Box = (0, 0, 0, 0)
    direction: int = 0  # in degrees
    origin: float = 0  # where its first glyph is set
    is_attached: bool = False  # no space precedes it
    has_cells: bool = False  # its parts stand far apart, as in a table's row


def enclosing(spans: list[Span]) -> Box:
    lefts, tops, rights, bottoms = zip(*(span.box for span in spans), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def joined(spans: list[Span], text: str) -> Span:
    """One span that covers `spans`, with the first one's baseline and size."""
    left, right = min(span.left for span in spans), max(span.right for span in spans)
    first = spans[0]
    return Span(text, left, right, first.y, first.size, enclosing(spans), first.direction, first.origin)


class Glyphs:
    """`letters` holds the text of each character. One is measured only on request, since that is slow."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page, self._text_page = page, page.get_textpage()
        self._text, self._bounds, self._turns = (
            self._text_page.raw,
            page.get_bbox(),
            page.get_rotation() // 90,
        )
        codes = (raw.FPDFText_GetUnicode(self._text, i) for i in range(self._text_page.count_chars()))
        self.letters = [
            chr(c) if c <= 0x10FFFF else "\ufffd" for c in (0xFFFE if c == 2 else c for c in codes)
        ]
        self._measured: dict[int, Span] = {}

    def is_generated(self, index: int) -> bool:
        """Whether PDFium guessed this space or line break from the distances."""
        return raw.FPDFText_IsGenerated(self._text, index) == 1

    def measure(self, index: int) -> Span:
        """A character's position, along and across the direction in which it is written."""
        if index not in self._measured:
            self._measured[index] = self._measure(index)
        return self._measured[index]

    def _measure(self, index: int) -> Span:
        matrix, box, x, y = raw.FS_MATRIX(), raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetMatrix(self._text, index, matrix)
        raw.FPDFText_GetCharOrigin(self._text, index, x, y)
        raw.FPDFText_GetLooseCharBox(self._text, index, box)
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        edges = box.left * cos + box.top * sin, box.right * cos + box.bottom * sin
        baseline = x.value * sin - y.value * cos
        size = abs(raw.FPDFText_GetFontSize(self._text, index)) * math.hypot(matrix.c, matrix.d)
        if not math.isfinite(angle + sum(edges) + baseline + size):
            return Span("", 0, 0, 0, 1)
        direction = round(math.degrees(angle) / 15) * 15 % 360
        size, origin = max(round(size, 1), 1), x.value * cos + y.value * sin
        return Span("", min(edges), max(edges), baseline, size, self._shares(box), direction, origin)

    def _shares(self, box: raw.FS_RECTF) -> Box:
        left, bottom, right, top = self._bounds
        width, height = right - left or 1, top - bottom or 1
        x0, y0 = (box.left - left) / width, (top - box.top) / height
        x1, y1 = (box.right - left) / width, (top - box.bottom) / height
        for _ in range(self._turns):  # each a quarter, clockwise
            x0, y0, x1, y1 = 1 - y1, x0, 1 - y0, x1
        return x0, y0, x1, y1

    def attach_accents(self) -> set[int]:
        """Put each loose accent on the letter that it is drawn over, and return where the accents were."""
        moved = set()
        for found in _ACCENT.finditer("".join(self.letters)):
            index = found.start()
            nearby = (index + step * sign for step in range(1, _MAX_ACCENT_DISTANCE) for sign in (1, -1))
            base = next((i for i in nearby if self._is_under(i, self.measure(index))), None)
            if base is not None:
                letter = self.letters[base].translate(_DOTLESS) + _ACCENTS[found[0]]
                self.letters[base], self.letters[index] = unicodedata.normalize("NFC", letter), ""
                moved.add(index)
        return moved

    def _is_under(self, index: int, accent: Span) -> bool:
        if not 0 <= index < len(self.letters) or not self.letters[index].isalpha():
            return False
        letter = self.measure(index)
        is_level = abs(letter.y - accent.y) < 0.5 * letter.size
        is_covered = letter.left < (accent.left + accent.right) / 2 < letter.right
        return is_level and is_covered and self.letters[index] not in _ACCENTS

    def drop_repeats(self) -> set[int]:
        """Drop a syllable's text where PDFium gives it again for another piece, and return where that was."""
        first_pieces: dict[int, int] = {}
        dropped = set()
        for index, letter in enumerate(self.letters):
            piece = raw.FPDFText_GetTextObject(self._text, index) if letter.strip() else None
            count = raw.FPDFPageObj_CountMarks(piece) if piece else 0
            mark = raw.FPDFPageObj_GetMark(piece, count - 1) if count > 0 else None
            is_syllable = mark and raw.FPDFPageObjMark_GetParamValueType(mark, b"ActualText")
            if is_syllable and first_pieces.setdefault(_address(mark), _address(piece)) != _address(piece):
                self.letters[index] = ""
                dropped.add(index)
        return dropped

    def ink_right(self, index: int) -> float:
        """Where a character ends, with the rest of its syllable.

        Browsers draw an Indic syllable in pieces. PDFium gives all its text to the first, and hides the rest.
        """
        return self.measure(index).right + self._hidden_widths.get(self._owner(index), 0)

    def _owner(self, index: int) -> int:
        return _address(raw.FPDFText_GetTextObject(self._text, index))

    @cached_property
    def _hidden_widths(self) -> dict[int, float]:
        """How far the hidden pieces reach beyond each piece that has text."""
        owners = {self._owner(i) for i, letter in enumerate(self.letters) if letter.strip()}
        widths: dict[int, float] = {}
        owner, edge = 0, 0.0
        for piece in self._page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
            left, bottom, right, top = piece.get_bounds()
            if _address(piece.raw) in owners:
                owner, edge = _address(piece.raw), right
            elif left < right and left - edge - widths.get(owner, 0) < top - bottom:
                widths[owner] = max(widths.get(owner, 0), right - edge)
        return widths


def _address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0
