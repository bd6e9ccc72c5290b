"""Transcriber (.trs): turns cut by time marks, where several speakers may share one turn."""

from collections.abc import Iterator

from alignment_engine.readers.speech.turns import Cue, join_cues, parse_seconds, speech_place
from alignment_engine.readers.written.xml_trees import Element, parse
from alignment_engine.segmentation.blocks import Block, ParsedDocument


def read(text: str) -> list[ParsedDocument]:
    root = parse(text, "Transcriber")
    names = {speaker.get("id", ""): speaker.get("name", "") for speaker in root.iter("Speaker")}
    cues = (cue for turn in root.iter("Turn") for cue in _cues(turn, names))
    return [ParsedDocument(join_cues(cues), "speech")]


def _cues(turn: Element, names: dict[str, str]) -> Iterator[Cue]:
    speakers = {str(n): names.get(code) or code for n, code in enumerate(turn.get("speaker", "").split(), 1)}
    times = [parse_seconds(turn.get("startTime"))]
    who = "1"
    words_by_speaker: dict[str, list[tuple[int, str]]] = {who: [(0, turn.text or "")]}
    for mark in turn:
        if mark.tag == "Sync":
            times.append(parse_seconds(mark.get("time")))
        elif mark.tag == "Who":
            who = mark.get("nb", "1")
        words_by_speaker.setdefault(who, []).append((len(times) - 1, mark.tail or ""))
    times.append(parse_seconds(turn.get("endTime")))
    # People who speak at once come one after the other, so that each one's words stay together.
    for who, pieces in words_by_speaker.items():
        for i, words in pieces:
            place = speech_place(times[i], times[i + 1], speakers.get(who, ""))
            yield Cue(Block(" ".join(words.split()), place))
