"""Pairs and segments as an annotator may see them. A segment's metadata may hold labels, so it stays out."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from alignment_engine.text import term_spans
from annotation.models import Assignment, Campaign, Document, Pair, Segment
from annotation.services.db import bulk, raw_sql

_FIELDS = ("segment_id", "text", "document", "modality")


def sides(row_ids: Iterable[int]) -> dict[int, dict[str, Any]]:
    """Segments by row id. In SQL, because the ORM took a tenth of a claim's time to build this query."""
    found = {}
    for chunk in bulk.chunks(set(row_ids)):
        for pk, place, *values in raw_sql.run(
            f"SELECT s.id, s.place, s.key, s.text, d.name, d.modality FROM {raw_sql.table(Segment)} s "
            f"JOIN {raw_sql.table(Document)} d ON d.id = s.document_id "
            f"WHERE s.id IN ({raw_sql.marks(chunk)})",
            *chunk,
        ):
            found[pk] = dict(zip(_FIELDS, values, strict=True), place=json.loads(place))
    return found


def sides_in_order(row_ids: Sequence[int]) -> list[dict[str, Any]]:
    found = sides(row_ids)
    return [found[pk] for pk in row_ids]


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


def of_assignments(campaign: Campaign, assignments: Sequence[Assignment]) -> list[dict[str, Any]]:
    """Each assignment's pair, as its annotator sees it."""
    sided = both_sides(campaign, [assignment.pair for assignment in assignments])
    return [
        {
            **pair,
            "revision": assignment.revision,
            "comment": assignment.comment,
            "training": assignment.pair.purpose == Pair.Purpose.TRAINING,
        }
        for assignment, pair in zip(assignments, sided, strict=True)
    ]
