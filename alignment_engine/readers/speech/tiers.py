"""Choose the tiers of an ELAN or Praat file that hold what was said."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from alignment_engine.readers.speech.turns import join_tiers, speech_place
from alignment_engine.readers.written.lines import ends_sentence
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
_PAUSES = {"sil", "sp", "spn", "<sil>", "<p:>", "<p>", "<eps>", "<unk>"}
_SPEAKERS = re.compile(
    r"(?i)(?:spkr?|speaker|locuteur|loc|sprecher|hablante|talker|who)s?(?:[ _-]?(?:id|name))?"
)
_SPEAKER_CODE = re.compile(r"(?i)(?:s|sp|spk|speaker)[ _]?\d+")


@dataclass(slots=True)
class Tier:
    name: str
    blocks: list[Block]
    speaker: str = ""  # where the file gives one apart from the tier's name


def read_tiers(tiers: list[Tier]) -> ParsedDocument:
    """Read turns from each speaker's tiers of sentences, or else of words, leaving out the other tiers."""
    tiers = [Tier(t.name, said, t.speaker) for t in tiers if (said := list(filter(_is_said, t.blocks)))]
    who = next((tier for tier in tiers if _names_speakers(tier)), None) if len(tiers) > 1 else None
    ranked = [(tier, *_speaker_and_rank(tier)) for tier in tiers if tier is not who]
    best: dict[str, int] = {}
    for _, speaker, rank in ranked:
        best[speaker] = min(rank, best.get(speaker, rank))
    worst_wanted = max(_WORD_RANK, min(best.values(), default=0))  # analysis only if there is nothing else
    blocks, left_out = [], []
    for tier, speaker, rank in ranked:
        if rank == best[speaker] <= worst_wanted:
            for block in tier.blocks:
                named = _speaker_at(block, who) if who and not tier.speaker else ""
                blocks.append(with_place(block, speech_place(speaker=named or speaker)))
        else:
            left_out.append(repr(tier.name))
    warning = f"These tiers seem to repeat or analyse the speech, and were left out: {', '.join(left_out)}."
    return ParsedDocument(join_tiers(blocks), "speech", warnings=[warning] if left_out else [])


def _is_said(block: Block) -> bool:
    return block.text not in _PAUSES and any(map(str.isalnum, block.text))


def _names_speakers(tier: Tier) -> bool:
    """Whether a tier says who speaks when. One that is called "speaker" may also hold that person's words."""
    labels = {block.text for block in tier.blocks}
    are_names = all(len(label.split()) <= 3 and not ends_sentence(label) for label in labels)
    are_few = len(labels) <= max(len(tier.blocks) / 2, 3)
    is_so_called = _SPEAKERS.fullmatch(tier.name.strip()) is not None
    return (is_so_called and are_names and are_few) or all(map(_SPEAKER_CODE.fullmatch, labels))


def _speaker_at(block: Block, who: Tier) -> str:
    """The label that the tier of speakers has in the middle of `block`."""
    middle = (block.place.get("start_time", 0) + block.place.get("end_time", 0)) / 2
    started = bisect_right(who.blocks, middle, key=lambda turn: turn.place.get("start_time", 0))
    turn = who.blocks[started - 1]
    return turn.text if started and middle <= turn.place.get("end_time", 0) else ""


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
