"""A campaign's batches, and the new pairs that come off their frontiers. The campaign must be locked."""

from typing import cast

import numpy as np
from numpy.typing import NDArray

from annotation.models import Batch, Campaign, Origin, Pair, Run, Segment
from annotation.services import rows
from annotation.services.labelling import pairs
from annotation.services.scores import candidates

# The first live batch in this order is served. Bands come last, so nobody waits for a re-rank.
_SERVING_ORDER = [Origin.LIST, Origin.ADAPTIVE, Origin.BAND, Origin.AUDIT]


def append_bands(campaign: Campaign, run: Run) -> None:
    """A stage for each band that holds candidates, from the top."""
    start = 0
    for stage, count in enumerate(filter(None, reversed(run.band_counts)), 1):
        Batch.objects.create(
            campaign=campaign,
            origin=Origin.BAND,
            candidates_id=cast(int, run.candidates_id),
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
    live = rows.select(Batch, "campaign_id = %s AND is_live", campaign.pk)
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
        rows.update(batch, "frontier", "is_live")


def _look_up(
    campaign: Campaign, upcoming: list[candidates.Candidate]
) -> tuple[set[int], set[tuple[int, int]]]:
    """Which of these segments are still in use, and which of these pairs the campaign has."""
    lows = {min(candidate.left, candidate.right) for candidate in upcoming}
    highs = {max(candidate.left, candidate.right) for candidate in upcoming}
    both = lows | highs
    states = rows.run(f"SELECT id, state FROM {rows.table(Segment)} WHERE id IN ({rows.marks(both)})", *both)
    existing = rows.run(
        f"SELECT segment_a_id, segment_b_id FROM {rows.table(Pair)} WHERE campaign_id = %s "
        f"AND segment_a_id IN ({rows.marks(lows)}) AND segment_b_id IN ({rows.marks(highs)})",
        campaign.pk,
        *lows,
        *highs,
    )
    return {row_id for row_id, state in states if state == Segment.State.ACTIVE}, set(existing)
