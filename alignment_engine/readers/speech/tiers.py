"""Choose the tiers of an ELAN or Praat file that hold what was said."""

import re
from dataclasses import dataclass

from alignment_engine.readers.records import Block, Document
from alignment_engine.readers.speech.turns import join_tiers, timed
from alignment_engine.segmentation.blocks import placed

# Abbreviations match in one case only, since in the other they are speakers' initials.
_SENTENCES = re.compile(
    r"(?i:utterances?|sentences?|phrases?|transcript(?:ion)?s?|text|ortho\w*|speech)|utts?|tx"
)
_WORDS = re.compile(r"(?i:words?|tokens?)|wrd|mots?|ORT")
_ANALYSIS = re.compile(
    r"(?i:phon(?:es?|emes?|s|etics?|o)?|syll\w*|pitch|tones|gloss\w*|morph\w*|translations?|comments?|notes?"
    r"|gestures?|gaze|noises?|events?)|IPA|KAN|MAU|POS|ipa|pho|pos|ge|ft|mb|mor|ref|id|tone|segments?"
)
_NAME_PARTS = re.compile(r"[\s@_:\"\[\]()-]+")
_PAUSES = {"", "sil", "sp", "spn", "<sil>", "<p:>", "<eps>", "<unk>"}


@dataclass(slots=True)
class Tier:
    name: str
    blocks: list[Block]
    speaker: str = ""  # where the file gives one apart from the tier's name


def document_of(tiers: list[Tier]) -> Document:
    """Turns from each speaker's fullest tiers: sentences before words, and never sounds or glosses."""
    ranked = [(tier, *_role(tier)) for tier in tiers if any(block.text for block in tier.blocks)]
    best: dict[str, int] = {}
    for _, speaker, rank in ranked:
        best[speaker] = min(rank, best.get(speaker, rank))
    worst_wanted = 2 if min(best.values(), default=0) == 2 else 1
    blocks, left_out = [], []
    for tier, speaker, rank in ranked:
        if rank == best[speaker] <= worst_wanted:
            place = timed(None, None, speaker)
            blocks += [placed(block, place) for block in tier.blocks if block.text not in _PAUSES]
        else:
            left_out.append(repr(tier.name))
    warning = f"These tiers seem to repeat or analyse the speech, and were left out: {', '.join(left_out)}."
    return Document(join_tiers(blocks), "speech", warnings=[warning] if left_out else [])


def is_transcription(name: str) -> bool:
    return any(_SENTENCES.fullmatch(part) for part in _NAME_PARTS.split(name))


def is_analysis(name: str) -> bool:
    words_of_maus = name == "ORT-MAU"
    return not words_of_maus and any(_ANALYSIS.fullmatch(part) for part in _NAME_PARTS.split(name))


def _role(tier: Tier) -> tuple[str, int]:
    """The speaker, and 0 for a tier of sentences, 1 for words, 2 for analysis."""
    parts = [part for part in _NAME_PARTS.split(tier.name) if part and part != "default"]
    own = [
        part for part in parts if not any(kind.fullmatch(part) for kind in (_SENTENCES, _WORDS, _ANALYSIS))
    ]
    rank = 2 if is_analysis(tier.name) else int(any(_WORDS.fullmatch(part) for part in parts))
    return tier.speaker or (tier.name.strip() if own and own == parts else " ".join(own)), rank
