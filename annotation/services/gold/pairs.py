"""Create and find pairs, assignments and participants. Creating one needs the campaign locked."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from alignment_engine.candidates.bands import band_of
from annotation.models import Assignment, Campaign, Pair, Participant, Segment, User
from annotation.services.db import raw_sql
from annotation.services.gold import aliases

Key = tuple[int, int | None]  # the row ids of `segment_a` and `segment_b`

# Multiples of this spread evenly over 0..1, so any overlap share is met closely at any size.
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def key(left: int, right: int) -> Key:
    """The sides as a pair stores them. A question on one segment is given as that segment twice."""
    return (left, None) if left == right else (min(left, right), max(left, right))


def lot_of(number: int) -> float:
    return number * _GOLDEN_RATIO % 1


def build(
    campaign: Campaign, left: int, right: int, *, origin: str, score: float | None = None, **fields: Any
) -> Pair:
    """An unsaved pair of two segments' row ids. Without a `lot` of its own it draws the next one."""
    if fields.get("purpose", Pair.Purpose.WORK) == Pair.Purpose.WORK:
        fields.setdefault("lot", lot_of(campaign.pair_count))
        campaign.pair_count += 1
    a, b = key(left, right)
    return Pair(
        campaign=campaign,
        segment_a_id=a,
        segment_b_id=b,
        is_flipped=left > right,
        origin=origin,
        score=score,
        band=None if score is None else int(band_of([score])[0]),
        **fields,
    )


def create(campaign: Campaign, left: int, right: int, **fields: Any) -> Pair:
    """Save a pair that does not come from the queue, and so may name a segment that is out of use."""
    is_withdrawn = Segment.objects.filter(pk__in=(left, right)).exclude(state=Segment.State.ACTIVE).exists()
    return raw_sql.insert(build(campaign, left, right, is_withdrawn=is_withdrawn, **fields))


def twins(campaign: Campaign, left: int, right: int) -> dict[str, Pair]:
    """The campaign's pairs of these segments, by purpose."""
    a, b = key(left, right)
    # With an ORDER BY, as `first` adds, SQLite would walk all of the campaign's pairs for this.
    return {pair.purpose: pair for pair in campaign.pairs.filter(segment_a=a, segment_b=b)}


def find(campaign: Campaign, left: int, right: int) -> Pair | None:
    return twins(campaign, left, right).get(Pair.Purpose.WORK)


def find_all(campaign: Campaign, keys: set[Key]) -> dict[Key, Pair]:
    """The campaign's work pairs among these, with their rulings."""
    if not keys:
        return {}
    if all(b is None for _, b in keys):
        asked = campaign.work_pairs.filter(segment_a__in=[a for a, _ in keys], segment_b=None)
        return {(pair.segment_a_id, None): pair for pair in asked.select_related("adjudication")}
    # This makes each pair one look-up. With two lists of sides, planners try every combination.
    table, values = raw_sql.table(Pair), ", ".join(["(%s, %s)"] * len(keys))
    found = raw_sql.fetch(
        f"WITH wanted (a, b) AS (VALUES {values}) SELECT (SELECT id FROM {table} "
        "WHERE campaign_id = %s AND segment_a_id = a AND segment_b_id = b AND purpose = 'work') FROM wanted",
        *(side for key in keys for side in key),
        campaign.pk,
    )
    stored = Pair.objects.filter(pk__in=[pk for (pk,) in found if pk]).select_related("adjudication")
    return {(pair.segment_a_id, pair.segment_b_id): pair for pair in stored}


def participant(campaign: Campaign, annotator: User) -> Participant:
    found = raw_sql.select(Participant, "campaign_id = %s AND annotator_id = %s", campaign.pk, annotator.pk)
    return found[0] if found else Participant.objects.create(campaign=campaign, annotator=annotator)


def lease_end(campaign: Campaign) -> datetime:
    return timezone.now() + timedelta(seconds=campaign.lease_seconds)


def build_assignment(campaign: Campaign, pair: Pair, annotator_id: int, seat: int | None) -> Assignment:
    """An unsaved assignment with a fresh lease."""
    return Assignment(
        campaign=campaign,
        pair=pair,
        annotator_id=annotator_id,
        seat=seat,
        lease_ends=lease_end(campaign),
        uses_alias=aliases.prepare(campaign, pair),
    )


def assignments_by_pair(pairs: Iterable[Pair]) -> dict[int, list[Assignment]]:
    found = defaultdict(list)
    row_ids = [pair.pk for pair in pairs]
    stored = (
        raw_sql.select(Assignment, f"pair_id IN ({raw_sql.placeholders(row_ids)})", *row_ids)
        if row_ids
        else []
    )
    # Sorted here, because ORDER BY id tempts a planner to walk the whole table.
    for assignment in sorted(stored, key=lambda assignment: assignment.pk):
        found[assignment.pair_id].append(assignment)
    return found
