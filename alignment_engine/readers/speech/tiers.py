"""Choose the tiers of an ELAN or Praat file that hold what was said."""

import re
from dataclasses import dataclass

from alignment_engine.readers.speech.turns import join_tiers, speech_place
from alignment_engine.segmentation.blocks import Block, ParsedDocument, with_place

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
_SENTENCE_RANK, _WORD_RANK, _ANALYSIS_RANK = range(3)  # the lowest is preferred
_PAUSES = {"", "sil", "sp", "spn", "<sil>", "<p:>", "<eps>", "<unk>"}


@dataclass(slots=True)
class Tier:
    name: str
    blocks: list[Block]
    speaker: str = ""  # where the file gives one apart from the tier's name


def read_tiers(tiers: list[Tier]) -> ParsedDocument:
    """Read turns from each speaker's tiers of sentences, or else of words, leaving out the other tiers."""
    ranked = [(tier, *_speaker_and_rank(tier)) for tier in tiers if any(block.text for block in tier.blocks)]
    best: dict[str, int] = {}
    for _, speaker, rank in ranked:
        best[speaker] = min(rank, best.get(speaker, rank))
    worst_wanted = max(_WORD_RANK, min(best.values(), default=0))  # analysis only if there is nothing else
    blocks, left_out = [], []
    for tier, speaker, rank in ranked:
        if rank == best[speaker] <= worst_wanted:
            place = speech_place(speaker=speaker)
            blocks += [with_place(block, place) for block in tier.blocks if block.text not in _PAUSES]
        else:
            left_out.append(repr(tier.name))
    warning = f"These tiers seem to repeat or analyse the speech, and were left out: {', '.join(left_out)}."
    return ParsedDocument(join_tiers(blocks), "speech", warnings=[warning] if left_out else [])


def is_transcription(name: str) -> bool:
    return any(_SENTENCES.fullmatch(part) for part in _NAME_PARTS.split(name))


def is_analysis(name: str) -> bool:
    # ORT-MAU is the MAUS aligner's tier of words.
    return name != "ORT-MAU" and any(_ANALYSIS.fullmatch(part) for part in _NAME_PARTS.split(name))


def _speaker_and_rank(tier: Tier) -> tuple[str, int]:
    """The tier's speaker and rank, judged from its name."""
    parts = [part for part in _NAME_PARTS.split(tier.name) if part and part != "default"]
    own = [p for p in parts if not any(kind.fullmatch(p) for kind in (_SENTENCES, _WORDS, _ANALYSIS))]
    rank = _WORD_RANK if any(map(_WORDS.fullmatch, parts)) else _SENTENCE_RANK
    rank = _ANALYSIS_RANK if is_analysis(tier.name) else rank
    return tier.speaker or (tier.name.strip() if own and own == parts else " ".join(own)), rank
