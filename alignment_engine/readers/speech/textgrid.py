"""Praat's TextGrid, long or short. Both are one stream of strings and numbers; the labels are ignored."""

import re

from alignment_engine.errors import InputError
from alignment_engine.readers.speech.tiers import Tier, read_tiers
from alignment_engine.readers.speech.turns import parse_seconds, speech_place
from alignment_engine.segmentation.blocks import Block, ParsedDocument

_VALUE = re.compile(r'"(?P<string>(?:[^"]++|"")*+)"|![^\r\n]*|(?<![^\s=])(?P<number>-?\d[\d.eE+-]*+)(?!\S)')


class _Values:
    def __init__(self, text: str) -> None:
        self.text = text
        self.found = (match for match in _VALUE.finditer(text) if match.lastgroup)

    def take(self, kind: str) -> str:
        match = next(self.found, None)
        if match is None:
            raise InputError("This TextGrid ends before its last tier does. Save it again from Praat.")
        if match.lastgroup != kind or (kind == "number" and parse_seconds(match[kind]) is None):
            line = self.text.count("\n", 0, match.start()) + 1
            raise InputError(
                f"Line {line}: a {kind} should stand at {match[0][:40]!r}. Save it again from Praat."
            )
        return match[kind]

    def string(self) -> str:
        return " ".join(self.take("string").replace('""', '"').split())

    def number(self) -> float:
        return parse_seconds(self.take("number")) or 0.0


def read(text: str) -> list[ParsedDocument]:
    values = _Values(text)
    values.string()
    if values.string() != "TextGrid":
        raise InputError(
            "This Praat file is not a TextGrid. In Praat, select the TextGrid and save it as text."
        )
    _start, _end = values.number(), values.number()
    tiers = []
    for _ in range(0 if "<absent>" in text[:300] else int(values.number())):
        kind, name, _start, _end = values.string(), values.string(), values.number(), values.number()
        blocks = []
        for _ in range(int(values.number())):
            if kind == "IntervalTier":
                place = speech_place(values.number(), values.number())
                blocks.append(Block(values.string(), place))
            else:  # points mark pitch and events, not speech
                _time, _mark = values.number(), values.string()
        tiers.append(Tier(name, blocks))
    if next(values.found, None):
        raise InputError("This TextGrid holds more intervals than it declares. Save it again from Praat.")
    return [read_tiers(tiers)]
