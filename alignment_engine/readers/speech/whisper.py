"""The JSON of Whisper, WhisperX, whisper-timestamped, whisper.cpp and Transformers."""

import json
from typing import Any

from alignment_engine.errors import InputError
from alignment_engine.readers.speech.turns import Cue, join_cues, parse_seconds, speech_place
from alignment_engine.segmentation.blocks import Block, ParsedDocument

_LISTS = ("segments", "transcription", "chunks")


def read(text: str) -> list[ParsedDocument]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"This Whisper file is not valid JSON: {error}. Repair it or export it again."
        ) from None
    segments = next((data[key] for key in _LISTS if key in data), None) if isinstance(data, dict) else data
    if not isinstance(segments, list):
        raise InputError("This JSON has no list of segments, as Whisper writes. Read it as a JSON table.")
    cues = [_cue(segment, number) for number, segment in enumerate(segments, 1)]
    return [ParsedDocument(join_cues(cues), "speech")]


def _cue(segment: Any, number: int) -> Cue:
    if not isinstance(segment, dict) or not isinstance(segment.get("text"), str):
        raise InputError(f"Segment {number} of this Whisper file has no text. Repair it or export it again.")
    match segment:
        case {"timestamps": {"from": start, "to": end}} | {"timestamp": [start, end]}:
            pass
        case _:
            start, end = segment.get("start"), segment.get("end")
    speaker = segment.get("speaker")
    place = speech_place(parse_seconds(start), parse_seconds(end), "" if speaker is None else str(speaker))
    return Cue(Block(" ".join(segment["text"].split()), place))
