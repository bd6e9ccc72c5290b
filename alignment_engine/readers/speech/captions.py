"""WebVTT and SRT, which differ little once real files' liberties are allowed for."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from alignment_engine.errors import InputError
from alignment_engine.readers.records import Block, Document
from alignment_engine.readers.speech.transcript import label_of
from alignment_engine.readers.speech.turns import Cue, join_cues, seconds, timed
from alignment_engine.readers.written.lines import lines_of

_TIME = r"(-?\d{1,4}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,7})?)"
_TIMING = re.compile(rf"\[?{_TIME}\s*-->\s*{_TIME}(?:\]\s*(?P<words>.*))?")  # Whisper prints brackets
_BROKEN_TIMING = re.compile(r"\d+:\S*\s*-->|\S*\s*-->\s*\d+:")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_MARKUP = re.compile(
    r"<rt>[^<]*|</?(?:[A-Za-z]|\d+:)[^<>]*>|\{(?:\\|[A-Za-z]:)[^{}]*\}|\\[hNn]|[\u200e\u200f]"
)
_WORD_TIME = re.compile(r"<\d+:[\d:.]+><c")
_CHANGE_OF_SPEAKER = re.compile(r">>+\s*|[-–—](?![-\d])\s*")
# Wider than a typed transcript's label, as people give themselves any name in a call.
_LABEL = re.compile(r"\[?(?P<name>[^:：]{1,60}?)\]? ?(?::(?:\s+|$)|：)")


@dataclass(slots=True)
class _Caption:
    start: float | None
    end: float | None
    lines: list[str]


def read(text: str) -> list[Document]:
    captions = list(_captions([line.text for line in lines_of(text)]))
    if not captions and text.strip() and not text.lstrip().upper().startswith("WEBVTT"):
        raise InputError(
            "No line gives a caption's times, as in 00:00:01,000 --> 00:00:04,000. Read it as text."
        )
    if _WORD_TIME.search(text) or _rolls(captions):
        _drop_repeats(captions)
    return [Document(join_cues(_cues(captions)), "speech")]


def _captions(lines: list[str]) -> Iterator[_Caption]:
    starts = []
    for number, line in enumerate(lines):
        if timing := _TIMING.match(line.lstrip()):
            starts.append((number, seconds(timing[1]), seconds(timing[2]), timing["words"] or ""))
        elif "-->" in line and _BROKEN_TIMING.match(line[:60].strip()):
            raise InputError(f"Line {number + 1}: {line[:60]!r} is not a pair of times. Correct that line.")
    for (first, start, end, words), (last, *_) in pairwise([*starts, (len(lines), None, None, "")]):
        body = [line.strip() for line in lines[first + 1 : last]]
        if last < len(lines):
            _drop_identifier(body)
        body = [words, *body] if words else body
        comment = next(
            (at for at in range(1, len(body)) if not body[at - 1] and _NOT_A_CUE.match(body[at])), None
        )
        yield _Caption(start, end, [line for line in body[:comment] if line])


def _drop_identifier(body: list[str]) -> None:
    """Take off the next caption's number or name, which stands above its times."""
    filled = [at for at, line in enumerate(body) if line]
    if not filled:
        return
    at = filled[-1]
    is_number, after_blank = body[at].isdigit(), at > 0 and not body[at - 1]
    if at == len(body) - 1 and (is_number or after_blank):
        body.pop()
    elif is_number and after_blank and len(filled) > 1:  # in a file with a blank line after every line
        del body[at:]


def _plain(line: str) -> str:
    line = _MARKUP.sub(lambda markup: " " if markup[0].startswith(("\\", "<br")) else "", line)
    return " ".join(html.unescape(re.sub(r"&#\d{9,}", "", line)).split())


def _rolls(captions: list[_Caption]) -> bool:
    """Whether captions scroll, each starting with the line that ended the one before."""
    shown = [caption.lines for caption in captions if caption.lines]
    repeats = sum(len(a) + len(b) > 2 and _plain(a[-1]) == _plain(b[0]) for a, b in pairwise(shown))
    return repeats > 0 and repeats >= (len(shown) - 1) / 2


def _drop_repeats(captions: list[_Caption]) -> None:
    before: list[str] = []
    for caption in captions:
        lines = [line for line in caption.lines if _plain(line)]
        shown = [_plain(line) for line in lines]
        repeated = next((n for n in (3, 2, 1) if len(shown) >= n and shown[:n] == before[-n:]), 0)
        caption.lines, before = lines[repeated:], shown or before


def _cues(captions: list[_Caption]) -> Iterator[Cue]:
    names = _speakers_in_text(captions)
    labelled = ""  # a name in the text holds until the next; a voice tag only within its caption
    for caption in captions:
        voice = ""
        for line in caption.lines:
            for index, piece in enumerate(_VOICE.split(line)):
                if index % 2:
                    voice = _plain(piece)
                    continue
                words = _plain(piece)
                if change := _CHANGE_OF_SPEAKER.match(words):
                    words, labelled = words[change.end() :], ""
                if not voice and (label := _LABEL.match(words)) and label["name"] in names:
                    words, labelled = words[label.end() :], label["name"]
                yield Cue(Block(words, timed(caption.start, caption.end, voice or labelled)), bool(change))


def _speakers_in_text(captions: list[_Caption]) -> set[str]:
    """Names written before a colon, as Zoom does. One that stands once, as "Remember:", is not a name."""
    lines = (
        _plain(line).lstrip("->–— ")
        for caption in captions
        for line in caption.lines
        if ":" in line or "：" in line
    )
    labels = [label["name"] for line in lines if (label := _LABEL.match(line))]
    if len(labels) >= 0.8 * len(captions) and len(labels) > 1:
        return set(labels)
    counts = Counter(name for name in labels if label_of(f"{name}:"))
    usual = counts.total() >= max(len(captions) / 2, 2)
    return {name for name, count in counts.items() if usual or count > 1 or name.isupper()}
