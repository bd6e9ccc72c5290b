"""Where sentences start and end."""

import re
from collections.abc import Iterator
from itertools import pairwise

from alignment_engine.text.languages import check_language

# The splitter slows down on very long paragraphs, so it sees this many characters at a time.
_WINDOW_LENGTH = 5_000
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# sentencex 1.0 crashes where a space outside ASCII, such as a no-break space, precedes a full stop.
_WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")
# Thai has no full stop. A space ends a sentence, but also a clause or a name, so short pieces stay joined.
_THAI_GAP = re.compile(r"(?<=[ก-๎])(?<![ๆฯ])\s+(?=[ก-ฮเ-ไ])")
_MIN_THAI_SENTENCE_LENGTH = 12


def sentence_spans(text: str, language: str = "en") -> list[tuple[int, int]]:
    """Each sentence's start and end in `text`, in code points, without the space around it."""
    language = check_language(language)
    starts = _sentence_starts(_WIDE_SPACE.sub(" ", _LONE_SURROGATE.sub("\ufffd", text)), language)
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


def _sentence_starts(text: str, language: str) -> list[int]:
    import sentencex

    starts, offset = [0], 0
    while offset < len(text):
        end = offset + _WINDOW_LENGTH
        found = sentencex.get_sentence_boundaries(language, text[offset:end])
        new_starts = sorted({offset + sentence["start_index"] for sentence in found} - {offset})
        starts += new_starts
        # The window's last sentence is unfinished, so the next window begins with it.
        offset = new_starts[-1] if new_starts and end < len(text) else end
    return starts
