"""Whether each pair counts as aligned so far, for the ranker and audits, which cannot wait for gold."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from annotation.models import Assignment, Campaign, Pair

_COUNTED = Q(assignments__state=Assignment.State.LABELLED, assignments__seat__isnull=False)


class ProvisionalLabel(NamedTuple):
    sides: tuple[int, int]  # segments' row ids, the lower first
    origin: str
    judgments: int
    aligned: bool | None  # None until it has a label that counts


def of(campaign: Campaign, pairs: QuerySet[Pair]) -> Iterator[ProvisionalLabel]:
    """Oldest first. Gold decides; without it a pair is aligned when at least half of its labels say so."""
    aligned = campaign.aligned_labels
    rows = (
        pairs.values("pk", "segment_a", "segment_b", "origin", "label")
        .annotate(
            votes=Count("assignments", filter=_COUNTED),
            yeses=Count("assignments", filter=_COUNTED & Q(assignments__label__in=aligned)),
        )
        .order_by("pk")
    )
    for row in rows.iterator(chunk_size=5000):
        by_vote = 2 * row["yeses"] >= row["votes"] if row["votes"] else None
        is_aligned = row["label"] in aligned if row["label"] else by_vote
        yield ProvisionalLabel((row["segment_a"], row["segment_b"]), row["origin"], row["votes"], is_aligned)


def count_aligned(campaign: Campaign, pairs: QuerySet[Pair]) -> int:
    """Most pairs are gold, and the database counts those by itself."""
    undecided = pairs.filter(status__in=[Pair.Status.OPEN, Pair.Status.DISPUTED])
    gold = pairs.filter(status=Pair.Status.GOLD, label__in=campaign.aligned_labels)
    return gold.count() + sum(bool(label.aligned) for label in of(campaign, undecided))
