"""A campaign's batches, and the new pairs that come off their frontiers. The campaign must be locked."""

import numpy as np
from numpy.typing import NDArray

from annotation.models import Batch, Campaign, Origin, Pair, Run, Segment
from annotation.services import candidates, pairs

# The first live batch in this order is served. Bands come last, so nobody waits for a re-rank.
_SERVING_ORDER = [Origin.LIST, Origin.ADAPTIVE, Origin.BAND, Origin.AUDIT]


def append_bands(campaign: Campaign, run: Run) -> None:
    """A stage for each band that holds candidates, from the top."""
    start = 0
    for stage, count in enumerate(filter(None, reversed(run.band_counts)), 1):
        Batch.objects.create(
            campaign=campaign,
            origin=Origin.BAND,
            candidates_id=run.candidates_id,
            start=start,
            end=start + count,
            frontier=start,
            stage=stage,
        )
        start += count


def append(campaign: Campaign, origin: str, records: NDArray[np.void]) -> Batch:
    """Queue the pairs of `candidates.pack`. Those that the campaign has by their turn are passed over."""
    stored = candidates.write(campaign.corpus_id, records)
    return Batch.objects.create(
        campaign=campaign,
        origin=origin,
        candidates=stored,
        start=0,
        end=len(records),
        frontier=0,
        is_live=bool(len(records)),
    )


def retire(campaign: Campaign, origin: str) -> None:
    campaign.batches.filter(origin=origin, is_live=True).update(is_live=False)


def take(campaign: Campaign, count: int) -> list[Pair]:
    """Up to `count` new pairs, unsaved. An audit supplies every other one, so it looks like any work."""
    live = list(Batch.objects.filter(campaign=campaign, is_live=True))
    live.sort(key=lambda batch: (_SERVING_ORDER.index(Origin(batch.origin)), batch.pk))
    taken: dict[tuple[int, int], Pair] = {}
    if audits := [batch for batch in live if batch.origin == Origin.AUDIT]:
        _advance(campaign, audits[0], (count + campaign.pair_count % 2) // 2, taken)
    for batch in live:
        _advance(campaign, batch, count, taken)
    return list(taken.values())


def _advance(campaign: Campaign, batch: Batch, count: int, taken: dict[tuple[int, int], Pair]) -> None:
    """Move the batch's frontier until `taken` holds `count` pairs."""
    first, window = batch.frontier, count - len(taken)
    while len(taken) < count and batch.frontier < batch.end:
        upcoming = candidates.read(
            batch.candidates_id, batch.frontier, min(batch.frontier + window, batch.end)
        )
        active, existing = _look_up(campaign, upcoming)
        for position, left, right, score in upcoming:
            if len(taken) == count:
                break
            batch.frontier = position + 1
            key = (min(left, right), max(left, right))
            if key not in existing and key not in taken and active.issuperset(key):
                taken[key] = pairs.build(
                    campaign, left, right, origin=batch.origin, score=score, batch=batch, position=position
                )
        window = min(4 * window, candidates.PAGE)  # a stretch of unusable pairs is crossed in long strides
    if batch.frontier != first:
        batch.is_live = batch.frontier < batch.end
        batch.save(update_fields=["frontier", "is_live"])


def _look_up(
    campaign: Campaign, upcoming: list[candidates.Candidate]
) -> tuple[set[int], set[tuple[int, int]]]:
    """Which of these segments are still in use, and which of these pairs the campaign has."""
    lows = {min(candidate.left, candidate.right) for candidate in upcoming}
    highs = {max(candidate.left, candidate.right) for candidate in upcoming}
    active = Segment.objects.active().filter(pk__in=lows | highs).values_list("pk", flat=True)
    existing = Pair.objects.filter(campaign=campaign, segment_a__in=lows, segment_b__in=highs)
    return set(active), set(existing.values_list("segment_a", "segment_b"))
