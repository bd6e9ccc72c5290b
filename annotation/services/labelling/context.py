"""The segments around those that a question is about."""

from typing import Any

from django.db.models import QuerySet

from annotation import access
from annotation.errors import NotFound
from annotation.models import Campaign, Pair, Segment, User
from annotation.services import task_types
from annotation.services.corpora import segments
from annotation.services.gold import aliases
from annotation.services.labelling import judgments, likely_sources

_NEIGHBOURS = 2
_MAX_ON_A_SLIDE = 40


def of_pair(*, campaign: Campaign, user: User, pair_id: int, count: int) -> dict[str, Any]:
    """`count` segments before and after each side."""
    pair = _visible_pair(campaign, user, pair_id)
    found = {}
    for side, row_id in zip(("left", "right"), pair.sides, strict=True):
        segment = Segment.objects.get(pk=row_id)
        before, after = map(segments.sides_in_order, _neighbours(segment, Segment.objects.active(), count))
        found[side] = {"segment_id": segment.key, "before": before, "after": after}
    return found


def of_segment(*, campaign: Campaign, user: User, pair_id: int) -> dict[str, Any]:
    """For a question on one segment: its group, and itself with the rest of its slide or its neighbours."""
    pair = _visible_pair(campaign, user, pair_id)
    if pair.segment_b_id is not None:
        raise NotFound(f"The campaign {campaign.name} has no question {pair_id} about a single segment.")
    segment, others, count = pair.segment_a, Segment.objects.active(), _NEIGHBOURS
    if slide := segment.place.get("slide"):
        others, count = others.filter(place__slide=slide), _MAX_ON_A_SLIDE
    before, after = _neighbours(segment, others, count)
    surroundings = segments.sides_in_order([*before, segment.pk, *after])
    likeliest = likely_sources.of(campaign, segment) if task_types.of(campaign).chooses_segments else []
    return {"group": segment.document.group, "surroundings": surroundings, "likeliest": likeliest}


def _visible_pair(campaign: Campaign, user: User, pair_id: int) -> Pair:
    """An annotator may ask about their own pairs only."""
    can = access.rights(user, campaign.corpus_id)
    if (can["adjudicate"] or can["research"]) and (pair := aliases.find(campaign, pair_id)):
        return pair
    return judgments.own_assignment(campaign, user, pair_id)[0].pair


def _neighbours(segment: Segment, among: QuerySet[Segment], count: int) -> tuple[list[int], list[int]]:
    """The row ids of the segments before and after it, both in reading order."""
    others = among.filter(document=segment.document_id).exclude(pk=segment.pk).values_list("pk", flat=True)
    before = others.filter(position__lt=segment.position).order_by("-position")[:count]
    after = others.filter(position__gte=segment.position).order_by("position")[:count]
    return list(before)[::-1], list(after)
