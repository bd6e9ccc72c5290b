"""Pairs as annotators and adjudicators see them: no score, band or origin."""

from collections.abc import Sequence
from typing import Any

from alignment_engine.text import term_spans
from annotation.models import Assignment, Campaign, Pair
from annotation.services.corpora import segments
from annotation.services.gold import aliases


def both_sides(campaign: Campaign, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
    """Each pair's id and sides, and its shared words if the campaign shows them."""
    sides = segments.sides(row_id for pair in pairs for row_id in pair.sides)
    found: list[dict[str, Any]] = []
    for pair in pairs:
        left, right = (sides[row_id] for row_id in pair.sides)
        found.append({"id": pair.alias or pair.pk, "left": left, "right": right})
        if campaign.highlight:
            found[-1]["shared"] = _shared_words({"left": left, "right": right}, campaign.corpus.language)
    return found


def _shared_words(sides: dict[str, dict[str, Any]], language: str) -> dict[str, list[tuple[int, int]]]:
    spans = {name: term_spans(side["text"], side.get("language", language)) for name, side in sides.items()}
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
            "id": aliases.id_of(assignment),
            "revision": assignment.revision,
            "comment": assignment.comment,
            "training": assignment.pair.purpose == Pair.Purpose.TRAINING,
            **({"suggestion": assignment.suggested_label} if assignment.suggested_label else {}),
        }
        for assignment, pair in zip(assignments, sided, strict=True)
    ]
