"""Choose the tiers of an ELAN or Praat file that hold what was said."""

import re
from dataclasses import dataclass

from alignment_engine.readers.records import Block
from alignment_engine.readers.speech.turns import join_tiers
from alignment_engine.segmentation.blocks import placed

_SENTENCES = re.compile(
    r"(?i)utterances?|utts?|sentences?|phrases?|transcript(?:ion)?s?|text|tx|ort(?:ho\w*)?|speech"
)
_WORDS = re.compile(r"(?i)words?|wrd|tokens?|mots?")
_ANALYSIS = re.compile(
    r"(?i)phon(?:es?|emes?|s|etics?)?|pho|ipa|mau|kan|syll\w*|segments?|pitch|tones?|pos|gloss\w*|ge|ft|mb|mor\w*"
    r"|translations?|comments?|notes?|gestures?|gaze|noises?|events?|ref|id"
)
_NAME_PARTS = re.compile(r"[\s@_:\"\[\]()-]+")
_PAUSES = {"sil", "sp", "spn", "<sil>", "<p:>", "<eps>", "<unk>"}


@dataclass(slots=True)
class Tier:
    name: str
    blocks: list[Block]
    speaker: str = ""  # where the file gives one apart from the tier's name


def spoken_turns(tiers: list[Tier]) -> list[Block]:
    """Turns from each speaker's fullest tiers: sentences before words, and never sounds or glosses."""
    ranked = []
    for tier in tiers:
        blocks = [block for block in tier.blocks if block.text and block.text not in _PAUSES]
        if blocks:
            ranked.append((*_role(tier), blocks))
    best: dict[str, int] = {}
    for speaker, rank, _ in ranked:
        best[speaker] = min(rank, best.get(speaker, rank))
    worst_wanted = 2 if min(best.values(), default=0) == 2 else 1
    # Beside tiers that are named for speakers, one called only "words" says it all again.
    named = any(speaker and rank == 0 for speaker, rank, _ in ranked)
    return join_tiers(
        [
            placed(block, {"speaker": speaker}) if speaker else block
            for speaker, rank, blocks in ranked
            if rank == best[speaker] <= worst_wanted and (speaker or rank == 0 or not named)
            for block in blocks
        ]
    )


def is_transcription(name: str) -> bool:
    return any(_SENTENCES.fullmatch(part) for part in _NAME_PARTS.split(name))


def is_analysis(name: str) -> bool:
    return any(_ANALYSIS.fullmatch(part) for part in _NAME_PARTS.split(name))


def _role(tier: Tier) -> tuple[str, int]:
    """The speaker, and 0 for a tier of sentences, 1 for words, 2 for analysis."""
    parts = [part for part in _NAME_PARTS.split(tier.name) if part and part != "default"]
    own = [
        part for part in parts if not any(kind.fullmatch(part) for kind in (_SENTENCES, _WORDS, _ANALYSIS))
    ]
    rank = 2 if is_analysis(tier.name) else int(any(_WORDS.fullmatch(part) for part in parts))
    return tier.speaker or (tier.name.strip() if own and own == parts else " ".join(own)), rank
