"""ELAN (.eaf): the speakers' own tiers, without the glosses and translations that depend on them."""

from alignment_engine.readers.speech.tiers import Tier, is_analysis, is_transcription, read_tiers
from alignment_engine.readers.speech.turns import parse_seconds, speech_place
from alignment_engine.readers.written.xml_trees import Element, parse
from alignment_engine.records import Place
from alignment_engine.segmentation.blocks import Block, ParsedDocument


def read(text: str) -> list[ParsedDocument]:
    root = parse(text, "ELAN")
    slots = {
        slot.get("TIME_SLOT_ID"): milliseconds / 1000
        for slot in root.iter("TIME_SLOT")
        if (milliseconds := parse_seconds(slot.get("TIME_VALUE"))) is not None
    }
    places = {}
    for annotation in root.iter("ALIGNABLE_ANNOTATION"):
        start, end = (slots.get(annotation.get(key)) for key in ("TIME_SLOT_REF1", "TIME_SLOT_REF2"))
        places[annotation.get("ANNOTATION_ID")] = speech_place(start, end)
    children: dict[str | None, list[Element]] = {}
    for tier in root.iter("TIER"):
        children.setdefault(tier.get("PARENT_REF") or None, []).append(tier)
    tiers = []
    for top in children.get(None, []):
        tier = _tier(top, top, places)
        if not tier.blocks or is_analysis(tier.name):
            # Fieldwork files put only times or ids on top, and the words in a tier below.
            below = [_tier(child, top, places) for child in children.pop(top.get("TIER_ID", ""), [])]
            fallback = tier if tier.blocks or not below else below[0]
            tier = next((child for child in below if is_transcription(child.name)), fallback)
        tiers.append(tier)
    return [read_tiers(tiers)]


def _tier(tier: Element, top: Element, places: dict[str | None, Place]) -> Tier:
    blocks = [
        Block(words, places.get(annotation.get("ANNOTATION_REF") or annotation.get("ANNOTATION_ID"), {}))
        for annotation in tier.iter("ALIGNABLE_ANNOTATION", "REF_ANNOTATION")
        if (words := " ".join(annotation.findtext("ANNOTATION_VALUE", "").split()))
    ]
    return Tier(tier.get("TIER_ID", ""), blocks, tier.get("PARTICIPANT") or top.get("PARTICIPANT", ""))
