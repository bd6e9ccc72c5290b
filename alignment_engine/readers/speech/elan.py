"""ELAN (.eaf): the speakers' own tiers, without the glosses and translations that hang from them."""

from alignment_engine.readers.records import Block, Document
from alignment_engine.readers.speech.tiers import Tier, document_of, is_analysis, is_transcription
from alignment_engine.readers.speech.turns import seconds, timed
from alignment_engine.readers.written.xml_trees import Element, parse
from alignment_engine.records import Place


def read(text: str) -> list[Document]:
    root = parse(text, "ELAN")
    slots = {
        slot.get("TIME_SLOT_ID"): milliseconds / 1000
        for slot in root.iter("TIME_SLOT")
        if (milliseconds := seconds(slot.get("TIME_VALUE"))) is not None
    }
    places = {
        note.get("ANNOTATION_ID"): timed(
            slots.get(note.get("TIME_SLOT_REF1")), slots.get(note.get("TIME_SLOT_REF2"))
        )
        for note in root.iter("ALIGNABLE_ANNOTATION")
    }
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
    return [document_of(tiers)]


def _tier(tier: Element, top: Element, places: dict[str | None, Place]) -> Tier:
    blocks = [
        Block(words, places.get(note.get("ANNOTATION_REF") or note.get("ANNOTATION_ID"), {}))
        for note in tier.iter("ALIGNABLE_ANNOTATION", "REF_ANNOTATION")
        if (words := " ".join(note.findtext("ANNOTATION_VALUE", "").split()))
    ]
    return Tier(tier.get("TIER_ID", ""), blocks, tier.get("PARTICIPANT") or top.get("PARTICIPANT", ""))
