"""The segments around those that a question is about."""

from typing import Any

from django.db.models import QuerySet

from annotation import access
from annotation.errors import NotFound
from annotation.models import Campaign, Segment, User
from annotation.services.corpora import segments
from annotation.services.db.paging import MAX_ROW_ID

_NEIGHBOURS = 2
_MAX_ON_A_SLIDE = 40


def of_pair(*, campaign: Campaign, user: User, pair_id: int, count: int) -> dict[str, Any]:
    """`count` segments before and after each side. An annotator may ask about their own pairs only."""
    can = access.rights(user, campaign.corpus_id)
    pairs = campaign.pairs.filter(pk=min(pair_id, MAX_ROW_ID))
    if not (can["adjudicate"] or can["research"]):
        pairs = pairs.filter(assignments__annotator=user)
    if (pair := pairs.first()) is None:
        raise NotFound(f"You have no pair {pair_id} in {campaign.name}.")
    found = {}
    for side, row_id in zip(("left", "right"), pair.sides, strict=True):
        segment = Segment.objects.get(pk=row_id)
        before, after = map(segments.sides_in_order, _neighbours(segment, Segment.objects.active(), count))
        found[side] = {"segment_id": segment.key, "before": before, "after": after}
    return found


def of_segment(*, campaign: Campaign, pair_id: int) -> dict[str, Any]:
    """For a question on one segment: its group, and itself with the rest of its slide or its neighbours."""
    asked = campaign.pairs.filter(pk=min(pair_id, MAX_ROW_ID), segment_b=None)
    if (pair := asked.select_related("segment_a__document").first()) is None:
        raise NotFound(f"The campaign {campaign.name} has no question {pair_id} about a single segment.")
    segment, others, count = pair.segment_a, Segment.objects.active(), _NEIGHBOURS
    if slide := segment.place.get("slide"):
        others, count = others.filter(place__slide=slide), _MAX_ON_A_SLIDE
    before, after = _neighbours(segment, others, count)
    surroundings = segments.sides_in_order([*before, segment.pk, *after])
    return {"group": segment.document.group, "surroundings": surroundings}


def _neighbours(segment: Segment, among: QuerySet[Segment], count: int) -> tuple[list[int], list[int]]:
    """The row ids of the segments before and after it, both in reading order."""
    others = among.filter(document=segment.document_id).exclude(pk=segment.pk).values_list("pk", flat=True)
    before = others.filter(position__lt=segment.position).order_by("-position")[:count]
    after = others.filter(position__gte=segment.position).order_by("position")[:count]
    return list(before)[::-1], list(after)
