"""A segment as an annotator may see it. Its metadata may hold labels, so that stays out."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from rest_framework import serializers

from alignment_engine.text import term_spans
from annotation.models import Campaign, Document, Pair, Segment
from annotation.services import rows

_FIELDS = ("segment_id", "text", "document", "modality")


class Side(serializers.Serializer):
    segment_id = serializers.CharField()
    text = serializers.CharField()
    document = serializers.CharField()
    modality = serializers.CharField(allow_blank=True)
    place = serializers.DictField(help_text="Any of page, slide, region, speaker, times, line and offsets.")


class SidedPair(serializers.Serializer):
    id = serializers.IntegerField()
    left = Side()
    right = Side()
    shared = serializers.DictField(
        required=False, help_text="Per side, [start, end] of shared words in code points."
    )


def sides(row_ids: Iterable[int]) -> dict[int, dict[str, Any]]:
    """In SQL, because building this query in the ORM took a tenth of a claim and its label."""
    wanted = set(row_ids)
    found = rows.run(
        f"SELECT s.id, s.place, s.key, s.text, d.name, d.modality FROM {rows.table(Segment)} s "
        f"JOIN {rows.table(Document)} d ON d.id = s.document_id WHERE s.id IN ({rows.marks(wanted)})",
        *wanted,
    )
    return {
        pk: dict(zip(_FIELDS, values, strict=True), place=json.loads(place)) for pk, place, *values in found
    }


def both_sides(campaign: Campaign, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
    """Each pair's id and sides, and its shared words if the campaign shows them."""
    segments = sides(row_id for pair in pairs for row_id in pair.sides)
    found: list[dict[str, Any]] = []
    for pair in pairs:
        left, right = (segments[row_id] for row_id in pair.sides)
        found.append({"id": pair.pk, "left": left, "right": right})
        if campaign.highlight:
            found[-1]["shared"] = _shared_words(left["text"], right["text"], campaign.corpus.language)
    return found


def _shared_words(left: str, right: str, language: str) -> dict[str, list[tuple[int, int]]]:
    spans = {"left": term_spans(left, language), "right": term_spans(right, language)}
    shared = {term for *_, term in spans["left"]} & {term for *_, term in spans["right"]}
    return {
        side: [(start, end) for start, end, term in found if term in shared] for side, found in spans.items()
    }
