"""Transcriber (.trs): turns cut by time marks, where several speakers may share one turn."""

from collections.abc import Iterator

from alignment_engine.readers.records import Block, Document
from alignment_engine.readers.speech.turns import Cue, join_cues, seconds, timed
from alignment_engine.readers.written.xml_trees import Element, parse


def read(text: str) -> list[Document]:
    root = parse(text, "Transcriber")
    names = {speaker.get("id", ""): speaker.get("name", "") for speaker in root.iter("Speaker")}
    cues = (cue for turn in root.iter("Turn") for cue in _cues(turn, names))
    return [Document(join_cues(cues), "speech")]


def _cues(turn: Element, names: dict[str, str]) -> Iterator[Cue]:
    speakers = {str(n): names.get(code) or code for n, code in enumerate(turn.get("speaker", "").split(), 1)}
    times = [seconds(turn.get("startTime"))]
    who = "1"
    said: dict[str, list[tuple[int, str]]] = {who: [(0, turn.text or "")]}
    for mark in turn:
        if mark.tag == "Sync":
            times.append(seconds(mark.get("time")))
        elif mark.tag == "Who":
            who = mark.get("nb", "1")
        said.setdefault(who, []).append((len(times) - 1, mark.tail or ""))
    times.append(seconds(turn.get("endTime")))
    # People who speak at once come one after the other, so that each one's words stay together.
    for who, pieces in said.items():
        for at, words in pieces:
            yield Cue(Block(" ".join(words.split()), timed(times[at], times[at + 1], speakers.get(who, ""))))
