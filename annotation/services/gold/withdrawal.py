"""A pair is withdrawn while one of its segments is excluded or replaced. It keeps its labels and its gold."""

from collections.abc import Iterable

from django.db.models import Q

from annotation.models import Campaign, Pair, Segment
from annotation.services.db import bulk, raw_sql
from annotation.services.db.locks import locked
from annotation.services.gold import events, gold, pairs
from annotation.services.gold.events import Change


def update(corpus_id: int, segment_ids: Iterable[int], change: Change) -> None:
    """Withdraw or bring back the pairs of these segments. Call it in the transaction that changed them."""
    chunks = list(bulk.chunks(segment_ids, bulk.CHUNK_SIZE // 2))
    for campaign in Campaign.objects.filter(corpus=corpus_id).order_by("pk"):
        with locked(campaign) as held:
            for chunk in chunks:
                # Without the campaign in the query, planners use the indexes of the two sides.
                named = Pair.objects.filter(Q(segment_a__in=chunk) | Q(segment_b__in=chunk))
                found = [pk for pk, owner in named.values_list("pk", "campaign") if owner == held.pk]
                for row_ids in bulk.chunks(sorted(found), bulk.CHUNK_SIZE // 2):
                    _update(held, list(raw_sql.by_id(Pair, row_ids).values()), change)


def _update(campaign: Campaign, stored: list[Pair], change: Change) -> None:
    sides = Segment.objects.filter(pk__in={row_id for pair in stored for row_id in pair.sides})
    active = set(sides.filter(state=Segment.State.ACTIVE).values_list("pk", flat=True))
    stale = [pair for pair in stored if pair.is_withdrawn == active.issuperset(pair.sides)]
    by_pair = pairs.assignments_by_pair(stale)
    for pair in stale:
        pair.is_withdrawn = not pair.is_withdrawn
        raw_sql.update(pair, "is_withdrawn")
        if not gold.refresh(campaign, pair, by_pair[pair.pk], change) and pair.purpose == Pair.Purpose.WORK:
            events.record(campaign, pair, pair.label, change)
        campaign.version += 1
