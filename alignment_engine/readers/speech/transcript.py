"""Typed transcripts: `Name: words`, or a line with a name and a time above the words."""

from collections import Counter

import regex

from alignment_engine.errors import InputError
from alignment_engine.readers.speech.turns import Cue, join_cues, parse_seconds, speech_place
from alignment_engine.readers.written.lines import ends_sentence, split_lines
from alignment_engine.records import Place
from alignment_engine.segmentation.blocks import Block, ParsedDocument, slice_of, stripped, with_place

_TIME = r"[\[(]?(?P<time>\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?)[\])]?"
_NAME = (
    r"(?P<name>[\p{Lu}\p{Lo}][\w.'’-]{0,24}"
    r"(?:,? (?:[\p{Lu}\p{Lo}\d][\w.'’-]{0,24}|van|von|der?|da|la|al|bin)){0,4}(?: \([^()\d]{1,30}\))?)"
)
_COLON = r"(?::(?:\s+|$)|：(?![“「『])\s*)"  # a colon before a quotation is a story's narration
_LABEL = regex.compile(rf"(?:{_TIME}[ \t-]{{1,4}})?[*\[]?{_NAME}\]?(?: ?{_TIME})? ?{_COLON}")
_SPEAKER_LINE = regex.compile(rf"{_NAME}[ \t]{{1,8}}{_TIME}$|\[{_NAME}\] {_TIME}$")
_NAME_ALONE = regex.compile(_NAME)
_TIME_MARK = regex.compile(rf"{_TIME}$|(?=[\[(]){_TIME}\s+")
# What Teams writes between the turns, in English, German, French and Spanish.
_MEETING_NOTICE = regex.compile(
    rf"{_NAME} (?:(?P<start>started transcription|hat die Transkription gestartet|inició la transcripción"
    r"|a (?:commencé|démarré) la transcription)|stopped transcription|(?:joined|left) the meeting"
    r"|hat die Transkription (?:beendet|angehalten)|a arrêté la transcription|detuvo la transcripción)"
)
_NOT_SPEAKERS = regex.compile(
    r"(?i)(?:note|warning|example|step|figure|fig\.|table|chapter|section|source|title|date|subject|from|to|tip"
    r"|author|abstract|summary|keywords|url|update|definition|theorem|proof|input|output|time|location"
    r"|lecture|lesson|slide|part|page|day|week|exercise|algorithm)\b"
)


def read(text: str) -> list[ParsedDocument]:
    lines = split_lines(text)
    if not any(speaker_label(line.text.strip()) or _TIME_MARK.match(line.text.strip()) for line in lines):
        raise InputError("No line starts with a speaker's name, as in 'Ana: Hello'. Read this file as text.")
    return [ParsedDocument(find_turns(lines), "speech")]


def speaker_label(line: str) -> regex.Match[str] | None:
    """The speaker's label that starts `line`, if there is one."""
    label = _LABEL.match(line) or _SPEAKER_LINE.match(line)
    return label if label and not _NOT_SPEAKERS.match(label["name"]) else None


def is_name(line: str) -> bool:
    return _NAME_ALONE.fullmatch(line) is not None and not line.endswith(".")


def is_transcript(lines: list[Block]) -> bool:
    """Whether many lines start with a time, or with one of a few names that keep coming back."""
    texts = [text for line in lines if (text := line.text.strip())]
    if sum(bool(_TIME_MARK.match(text)) for text in texts) >= max(len(texts) / 3, 3):
        return True
    names = [label["name"] if (label := speaker_label(text)) else "" for text in texts]
    counts = Counter(filter(None, names))
    labelled = counts.total()
    returning = sum(count for count in counts.values() if count > 1)
    if labelled < 3 or returning < labelled / 2:
        return False
    preamble = next(index for index, name in enumerate(names) if name)
    if len(counts) == 1:
        return labelled >= len(texts) / 2
    max_lines = 12 if sum(count > 1 for count in counts.values()) > 1 else 4  # for each label
    return labelled >= len(texts) / max_lines and preamble <= max(len(texts) / 5, 4)


def find_turns(lines: list[Block]) -> list[Block]:
    cues = []
    place: Place = {}
    pending = None  # a time on a line of its own, for the speaker below it
    new_paragraph = False
    for line in map(stripped, _without_meeting_notices(lines)):
        if not line.text:
            new_paragraph = not place
            continue
        if label := speaker_label(line.text):
            start = parse_seconds(label["time"]) if label["time"] else pending
            place, pending = speech_place(start, None, label["name"]), None
            line = slice_of(line, label.end(), len(line.text))
        elif mark := _TIME_MARK.match(line.text):
            place = place | speech_place(parse_seconds(mark["time"]), None)
            line = slice_of(line, mark.end(), len(line.text))
            pending = None if line.text else parse_seconds(mark["time"])
        else:
            pending = None
        cues.append(Cue(with_place(line, place), new_paragraph))
        new_paragraph = False
    return join_cues(cues, whole_turns=any("speaker" in cue.block.place for cue in cues))


def _without_meeting_notices(lines: list[Block]) -> list[Block]:
    """Leave out who started, joined or stopped, and the title, date and length above the start."""
    kept: list[Block] = []
    has_started = False
    for line in lines:
        notice = _MEETING_NOTICE.fullmatch(line.text.strip())
        if not notice:
            kept.append(line)
        elif notice["start"] and not has_started:
            has_started = True
            above = [text for earlier in kept if (text := earlier.text.strip())]
            if len(above) <= 4 and not any(map(ends_sentence, above)):
                kept = []
    return kept
