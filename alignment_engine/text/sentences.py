"""Where sentences start and end."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from alignment_engine.text.languages import check_language

# The splitter sees this many characters at a time, so that its time is linear on any text.
_WINDOW_LENGTH = 5_000
# For a language that the splitter lacks, the closest that it has. Any other gets English rules.
_RELATIVES = {"no": "da", "ca": "es", "gl": "pt", "be": "ru", "mk": "bg", "ne": "hi", "ms": "id"}
_SPACE = re.compile(r"[^\S ]")
_NOTE_MARK = re.compile(r"""([.!?]["'”’)]?)((?:\[\d{1,3}\]|[⁰¹²³⁴-⁹][,⁻–]?){1,9})(?= )""")
_FIRST_LETTER = re.compile(r"(?:(?<=\w\w[.!?] )|(?<= [.!?] ))[^\W\d]")
# Thai has no full stop. A space ends a sentence, but also a clause or a name, so short pieces stay joined.
_THAI_GAP = re.compile(r"(?<=[ก-๎])(?<![ๆฯ])\s+(?=[ก-ฮเ-ไ])")
_MIN_THAI_SENTENCE_LENGTH = 12


def sentence_spans(text: str, language: str = "en") -> list[tuple[int, int]]:
    """Each sentence's start and end in `text`, in code points, without the space around it."""
    starts = _sentence_starts(_as_plain_prose(text), check_language(language))
    edges = []
    for start, end in pairwise([*starts, len(text)]):
        edges.append(start)
        for gap in _THAI_GAP.finditer(text, start, end):
            if min(gap.start() - edges[-1], end - gap.end()) >= _MIN_THAI_SENTENCE_LENGTH:
                edges.append(gap.end())
    return list(strip_spans(text, [*edges, len(text)]))


def strip_spans(text: str, edges: list[int]) -> Iterator[tuple[int, int]]:
    """The spans between neighbouring `edges`, without the space around each and without blank ones."""
    for start, end in pairwise(edges):
        if (piece := text[start:end]).strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())


def _as_plain_prose(text: str) -> str:
    """A copy of the same length, as the splitter expects it: on one line, and with nothing after a full stop.

    The splitter looks for a capital, so a corpus that was put in lower case is given some.
    """
    text = _NOTE_MARK.sub(lambda mark: " " * len(mark[2]) + mark[1], _SPACE.sub(" ", text))
    return _FIRST_LETTER.sub(lambda letter: letter[0].upper()[0], text) if text.islower() else text


@cache
def _splitter(language: str) -> Any:
    import yasbd

    language = _RELATIVES.get(language, language)
    return yasbd.BoundaryDetector(language if language in yasbd.get_supported_langs() else "en")


def _sentence_starts(text: str, language: str) -> list[int]:
    starts, offset = [0], 0
    while offset < len(text):
        window = text[offset : offset + _WINDOW_LENGTH]
        length = len(window.rstrip())
        new_starts = [offset + end for end in _splitter(language).detect(window) if 0 < end < length]
        starts += new_starts
        offset += len(window)
        # The window's last sentence is unfinished, so the next window begins with it.
        if new_starts and offset < len(text):
            offset = new_starts[-1]
    return starts
