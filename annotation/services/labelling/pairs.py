"""Create pairs and assignments. Every function here needs the campaign locked."""

from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from alignment_engine.candidates.bands import band_of
from annotation.models import Assignment, Campaign, Pair, Participant, User
from annotation.services import rows

# Multiples of this spread evenly over 0..1, so any overlap share is met closely at any size.
_GOLDEN = (5**0.5 - 1) / 2


def build(
    campaign: Campaign, left: int, right: int, *, origin: str, score: float | None = None, **fields: Any
) -> Pair:
    """An unsaved pair of two segments' row ids. Without a `lot` of its own it draws the next one."""
    if fields.get("purpose", Pair.Purpose.WORK) == Pair.Purpose.WORK:
        fields.setdefault("lot", campaign.pair_count * _GOLDEN % 1)
        campaign.pair_count += 1
    return Pair(
        campaign=campaign,
        segment_a_id=min(left, right),
        segment_b_id=max(left, right),
        is_flipped=left > right,
        origin=origin,
        score=score,
        band=None if score is None else int(band_of([score])[0]),
        **fields,
    )


def find(campaign: Campaign, left: int, right: int) -> Pair | None:
    a, b = sorted((left, right))
    return Pair.objects.filter(campaign=campaign, segment_a=a, segment_b=b, purpose=Pair.Purpose.WORK).first()


def participant(campaign: Campaign, annotator: User) -> Participant:
    found = rows.select(Participant, "campaign_id = %s AND annotator_id = %s", campaign.pk, annotator.pk)
    return found[0] if found else Participant.objects.create(campaign=campaign, annotator=annotator)


def lease_end(campaign: Campaign) -> datetime:
    return timezone.now() + timedelta(seconds=campaign.lease_seconds)


def holding(campaign: Campaign, pair: Pair, annotator: User, seat: int | None) -> Assignment:
    """An unsaved assignment with a fresh lease."""
    return Assignment(
        campaign=campaign, pair=pair, annotator=annotator, seat=seat, lease_ends=lease_end(campaign)
    )
