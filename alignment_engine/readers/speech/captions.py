"""WebVTT, SRT and SBV. One lenient parser reads all three, as real files follow no standard closely."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from alignment_engine.errors import InputError
from alignment_engine.readers.speech.transcript import is_name, speaker_label
from alignment_engine.readers.speech.turns import Cue, join_cues, parse_seconds, speech_place
from alignment_engine.readers.written.lines import split_lines
from alignment_engine.segmentation.blocks import Block, ParsedDocument

_TIME = r"(-?\d{1,4}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,7})?)"
_TIMING = re.compile(rf"\[?{_TIME}\s*-->\s*{_TIME}(?:\]\s*(?P<words>.*))?")  # Whisper prints brackets
_SBV_TIMING = re.compile(r"(\d+:\d\d:\d\d\.\d+) ?, ?(\d+:\d\d:\d\d\.\d+)(?P<words>)$")
_BROKEN_TIMING = re.compile(r"\d+:\S*\s*-->|\S*\s*-->\s*\d+:")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_MARKUP = re.compile(
    r"<rt>[^<]*|</?(?:[A-Za-z]|\d+:)[^<>]*>|\{(?:\\|[A-Za-z]:)[^{}]*\}|\\[hNn]|\[br\]|[\u200e\u200f]"
)
_WORD_TIME = re.compile(r"<\d+:[\d:.]+><c")
_CHANGE_OF_SPEAKER = re.compile(r">>+\s*|[-–—](?![-\d])\s*")
# Accepts more than a typed transcript's label does, as people give themselves any name in a call.
_LABEL = re.compile(r"\[?(?P<name>[^:：]{1,60}?)\]? ?(?::(?:\s+|$)|：)")


@dataclass(slots=True)
class _Caption:
    start: float | None
    end: float | None
    lines: list[str]


def read(text: str) -> list[ParsedDocument]:
    captions = list(_captions([line.text for line in split_lines(text)]))
    if not captions and text.strip() and not text.lstrip().upper().startswith("WEBVTT"):
        raise InputError(
            "No line gives a caption's times, as in 00:00:01,000 --> 00:00:04,000. Read it as text."
        )
    if _WORD_TIME.search(text) or _are_rolling(captions):
        _drop_repeats(captions)
    if _have_name_lines(captions):
        for caption in captions:
            if len(caption.lines) > 1:
                name, *words = caption.lines
                caption.lines = [f"<v {name}>{words[0]}", *words[1:]]
    return [ParsedDocument(join_cues(_cues(captions)), "speech")]


def are_captions(lines: list[Block]) -> bool:
    """Whether a word processor's lines are captions, as in a transcript that Teams saves."""
    texts = [text for line in lines if (text := line.text.strip())]
    timings = [bool(_TIMING.match(text)) for text in texts]
    return any(timings[:8]) and sum(timings) >= len(texts) / 6


def _have_name_lines(captions: list[_Caption]) -> bool:
    """Whether each caption has its speaker's name on a line above the words."""
    firsts = [caption.lines[0] for caption in captions if len(caption.lines) > 1]
    names = Counter(line for line in firsts if is_name(line))
    returning = sum(count for count in names.values() if count > 1)
    # A name that is typed in lower case, or is an address, still comes back.
    known = sum(count for line, count in Counter(firsts).items() if count > 2 or line in names)
    is_few = len(captions) < 6 and all(" " in name for name in names)
    return known >= 0.9 * len(firsts) >= 0.7 * len(captions) > 0 and (is_few or returning >= len(firsts) / 3)


def _captions(lines: list[str]) -> Iterator[_Caption]:
    starts = []
    for number, line in enumerate(lines):
        if timing := _TIMING.match(line.lstrip()) or _SBV_TIMING.match(line.lstrip()):
            starts.append((number, parse_seconds(timing[1]), parse_seconds(timing[2]), timing["words"] or ""))
        elif "-->" in line and _BROKEN_TIMING.match(line[:60].strip()):
            raise InputError(f"Line {number + 1}: {line[:60]!r} is not a pair of times. Correct that line.")
    for (first, start, end, words), (last, *_) in pairwise([*starts, (len(lines), None, None, "")]):
        body = [line.strip() for line in lines[first + 1 : last]]
        if last < len(lines):
            _drop_identifier(body)
        body = [words, *body] if words else body
        after_blank = (i for i in range(1, len(body)) if not body[i - 1])
        comment = next((i for i in after_blank if _NOT_A_CUE.match(body[i])), None)
        yield _Caption(start, end, [line for line in body[:comment] if line])


def _drop_identifier(body: list[str]) -> None:
    """Remove the next caption's number or name, which comes just above its times."""
    filled = [i for i, line in enumerate(body) if line]
    if not filled:
        return
    i = filled[-1]
    is_number, after_blank = body[i].isdigit(), i > 0 and not body[i - 1]
    if i == len(body) - 1 and (is_number or after_blank):
        body.pop()
    elif is_number and after_blank and len(filled) > 1:  # in a file with a blank line after every line
        del body[i:]


def _strip_markup(line: str) -> str:
    line = _MARKUP.sub(lambda markup: " " if markup[0].startswith(("\\", "<br", "[")) else "", line)
    return " ".join(html.unescape(re.sub(r"&#\d{9,}", "", line)).split())


def _are_rolling(captions: list[_Caption]) -> bool:
    """Whether captions scroll, each starting with the line that ended the one before."""
    shown = [caption.lines for caption in captions if caption.lines]
    edges = ((a[-1], b[0]) for a, b in pairwise(shown) if len(a) + len(b) > 2)
    repeats = sum(_strip_markup(last) == _strip_markup(first) for last, first in edges)
    return repeats > 0 and repeats >= (len(shown) - 1) / 2


def _drop_repeats(captions: list[_Caption]) -> None:
    before: list[str] = []
    for caption in captions:
        lines = [line for line in caption.lines if _strip_markup(line)]
        shown = [_strip_markup(line) for line in lines]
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
                    voice = _strip_markup(piece)
                    continue
                words = _strip_markup(piece)
                if change := _CHANGE_OF_SPEAKER.match(words):
                    words, labelled = words[change.end() :], ""
                if not voice and (label := _LABEL.match(words)) and label["name"] in names:
                    words, labelled = words[label.end() :], label["name"]
                place = speech_place(caption.start, caption.end, voice or labelled)
                yield Cue(Block(words, place), new_turn=bool(change))


def _speakers_in_text(captions: list[_Caption]) -> set[str]:
    """Names written before a colon, as Zoom does. One that occurs once, as "Remember:", is not a name."""
    with_colon = (line for caption in captions for line in caption.lines if ":" in line or "：" in line)
    lines = (_strip_markup(line).lstrip("->–— ") for line in with_colon)
    labels = [label["name"] for line in lines if (label := _LABEL.match(line))]
    if len(labels) >= 0.8 * len(captions) and len(labels) > 1:
        return set(labels)
    counts = Counter(name for name in labels if speaker_label(f"{name}:"))
    mostly_named = counts.total() >= max(len(captions) / 2, 2)
    return {name for name, count in counts.items() if mostly_named or count > 1 or name.isupper()}
