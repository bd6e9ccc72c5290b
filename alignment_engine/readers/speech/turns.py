"""Join the fragments of a recording into whole utterances and turns."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple, cast

from alignment_engine.readers.written.lines import ends_sentence
from alignment_engine.records import Place
from alignment_engine.segmentation.blocks import Block, join, with_place

_LONG_SILENCE = 5.0  # seconds
_NOT_AN_ENDING = re.compile(r"(?:\.\.\.|\b(?:Mr|Mrs|Ms|Dr|Prof|St)\.)$")
_NOISES = re.compile(r"\[[^\[\]]*\]|\{[^{}]*\}")
_CREDIT = re.compile(
    r"\W*(?:(?:This (?:editable )?)?"
    r"(?i:transcri(?:pt|ption|bed)|subtitle[sd]|(?:closed )?caption(?:s|ed|ing))"
    r"(?i: was| automatically| computer| generated| provided| created| made| produced)*"
    r" (?i:by\b|and m\w+ contain)"
    r"|(?:Re)?[Ss]ync\w* (?:and|&) correct\w+ by|Untertitel(?:ung)? (?:von|de[rs]|im Auftrag)"
    r"|Sous-titr\w+ (?:réalisés? )?par|Subtítulos (?:realizados )?por|Transcription ended after"
    r"|(?i:end of (?:the )?(?:transcript|recording|audio))\W*$)"
)
_MAX_CREDIT_LENGTH = 200


class Cue(NamedTuple):
    block: Block
    new_turn: bool = False  # the format marks a change of speaker, perhaps without a name


def parse_seconds(value: object) -> float | None:
    """A time given as a number, or as `1:02:03.5`; None if it is neither."""
    try:
        total = 0.0
        for unit in str(value).replace(",", ".").split(":"):
            total = total * 60 + float(unit)
    except ValueError:
        return None
    return round(total, 3) if math.isfinite(total) else None


def speech_place(start: float | None = None, end: float | None = None, speaker: str = "") -> Place:
    """A place with those of the times and the speaker that are known."""
    known = {"speaker": speaker.strip() or None, "start_time": start, "end_time": end}
    return cast(Place, {key: value for key, value in known.items() if value is not None})


def join_cues(cues: Iterable[Cue], *, whole_turns: bool = False) -> list[Block]:
    """Join cues into turns. A long silence ends one too. Cues such as `[Music]` are left out.

    Where no speaker is named, a turn's end is unknown, so a block ends with its sentence, unless
    the format marks `whole_turns`.
    """
    turns: list[list[Block]] = []
    spellings: dict[str, str] = {}
    turn_marked = False
    for block, new_turn in _without_credits(list(cues)):
        turn_marked = turn_marked or new_turn
        if not any(map(str.isalnum, _NOISES.sub("", block.text))):
            continue
        if name := block.place.get("speaker"):  # "ANA" is still Ana
            first = spellings.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)
            block = block if first == name else with_place(block, {"speaker": first})
        if turn_marked or not turns or _ends_utterance(turns[-1][-1], block, whole_turns):
            turns.append([])
        turns[-1].append(block)
        turn_marked = False
    return [join(turn) for turn in turns]


def _without_credits(cues: list[Cue]) -> list[Cue]:
    """Leave out a tool's or a subtitler's line, if it is among the first two or the last three."""
    ends = {*range(len(cues))[:2], *range(len(cues))[-3:]}
    texts = {n: cues[n].block.text for n in ends}
    credits = {n for n, text in texts.items() if len(text) < _MAX_CREDIT_LENGTH and _is_credit(text)}
    return [cue for n, cue in enumerate(cues) if n not in credits]


def _is_credit(text: str) -> bool:
    # A caption that starts in lower case goes on with what someone says.
    return _CREDIT.match(text) is not None and not text[0].islower()


def join_tiers(blocks: list[Block]) -> list[Block]:
    """Turns from annotations that are stored speaker by speaker.

    A speaker who goes on without a pause keeps the turn through another's "mm", so that
    tiers of single words are not shuffled together.
    """
    phrases: list[list[Block]] = []
    latest: dict[str, list[Block]] = {}
    for block in sorted(blocks, key=lambda block: block.place.get("start_time", math.inf)):
        speaker = block.place.get("speaker", "")
        phrase = latest.get(speaker)
        if phrase and " " not in phrase[-1].text + block.text and _silence(phrase[-1], block) < 0.3:
            phrase.append(block)
        else:
            latest[speaker] = [block]
            phrases.append(latest[speaker])
    return join_cues(Cue(join(phrase)) for phrase in phrases)


def _silence(before: Block, after: Block) -> float:
    return after.place.get("start_time", 0) - before.place.get("end_time", math.inf)


def _ends_utterance(before: Block, after: Block, whole_turns: bool) -> bool:
    speaker = before.place.get("speaker")
    if speaker != after.place.get("speaker"):
        return True
    one_caption = "end_time" in before.place and before.place == after.place
    if whole_turns or one_caption:
        return False
    if _silence(before, after) > _LONG_SILENCE:
        return True
    ended = ends_sentence(before.text) and not _NOT_AN_ENDING.search(before.text[-8:])
    return speaker is None and ended and not after.text[0].islower()
