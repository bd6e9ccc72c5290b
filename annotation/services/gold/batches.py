"""A campaign's batches, and the new pairs that come off their frontiers. The campaign must be locked."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from annotation.models import Batch, Campaign, Document, Origin, Pair, Run, Segment
from annotation.services.db import raw_sql
from annotation.services.gold import pairs
from annotation.services.runs import candidates
from annotation.services.task_types import fixed_sides

Slice = tuple[int, int, int]  # a candidate list's row id, a start and an end

# The first live batch in this order is served. Bands come last, so nobody waits for a re-rank.
_SERVING_ORDER = [Origin.LIST, Origin.ADAPTIVE, Origin.BAND, Origin.AUDIT]


def append_bands(campaign: Campaign, run: Run, replaced: Mapping[int, Slice] | None = None) -> list[Batch]:
    """A batch for each band that holds candidates, from the top. Some may be `replaced` by other lists'."""
    made = []
    for band, count in reversed(list(enumerate(run.band_counts))):
        first = sum(run.band_counts[band + 1 :])
        list_id, start, end = (replaced or {}).get(band, (cast(int, run.candidates_id), first, first + count))
        if start < end:
            place = {"candidates_id": list_id, "start": start, "end": end, "frontier": start}
            made.append(Batch(campaign=campaign, origin=Origin.BAND, run=run, **place))
    return [raw_sql.insert(batch) for batch in made]


def append(campaign: Campaign, origin: str, records: NDArray[np.void]) -> Batch:
    """Queue the pairs of `candidates.pack`. Those that the campaign has by their turn are passed over."""
    stored = candidates.write(campaign.corpus_id, records)
    return Batch.objects.create(
        campaign=campaign,
        origin=origin,
        run_id=campaign.run_id,
        candidates=stored,
        start=0,
        end=len(records),
        frontier=0,
        is_live=bool(len(records)),
    )


def append_new(campaign: Campaign, listed: Sequence[tuple[int, int, float | None]]) -> int:
    """Queue those (left, right, score) that the campaign has neither met nor listed, and count them."""
    known = known_keys(campaign)
    if new := [row for row in listed if pairs.key(row[0], row[1]) not in known]:
        left, right, scores = zip(*new, strict=True)
        append(campaign, Origin.LIST, candidates.pack(left, right, np.array(scores, dtype=float)))
    return len(new)


def known_keys(campaign: Campaign) -> set[pairs.Key]:
    """The pairs that the campaign has met or listed. This needs no lock."""
    known: set[pairs.Key] = set(campaign.pairs.values_list("segment_a", "segment_b").iterator(5000))
    for batch in campaign.batches.filter(origin=Origin.LIST, is_live=True).select_related("candidates"):
        for page in candidates.stream(batch.candidates):
            known.update(pairs.key(candidate.left, candidate.right) for candidate in page)
    return known


def waiting(campaign: Campaign) -> NDArray[np.void]:
    """The candidates that are still ahead in its batches of listed pairs or questions."""
    live = campaign.batches.filter(origin=Origin.LIST, is_live=True).order_by("pk")
    parts = [part for b in live for part in candidates.between(b.candidates_id, b.frontier, b.end)]
    return np.concatenate([np.empty(0, candidates.RECORD), *parts])


def retire(campaign: Campaign, origin: str) -> None:
    campaign.batches.filter(origin=origin, is_live=True).update(is_live=False)


def in_serving_order(campaign: Campaign) -> list[Batch]:
    live = raw_sql.select(Batch, "campaign_id = %s AND is_live", campaign.pk)
    return sorted(live, key=lambda batch: (_SERVING_ORDER.index(Origin(batch.origin)), batch.pk))


def take(campaign: Campaign, count: int) -> list[Pair]:
    """Up to `count` new pairs, unsaved. An audit supplies every other one, so it looks like any work."""
    live = in_serving_order(campaign)
    taken: dict[pairs.Key, Pair] = {}
    if audits := [batch for batch in live if batch.origin == Origin.AUDIT]:
        _advance(campaign, audits[0], (count + campaign.pair_count % 2) // 2, taken)
    for batch in live:
        _advance(campaign, batch, count, taken)
    return list(taken.values())


def pass_over_started(campaign: Campaign, batch: Batch) -> None:
    """Move a frontier past candidates that became pairs out of turn, so that none is counted twice."""
    while upcoming := candidates.read(
        batch.candidates_id, batch.frontier, min(batch.frontier + candidates.PAGE_SIZE, batch.end)
    ):
        groups, existing = _look_up(campaign, upcoming)
        waiting = [
            c
            for c in upcoming
            if pairs.key(c.left, c.right) not in existing and _is_usable(c.left, c.right, groups)
        ]
        batch.frontier = waiting[0].position if waiting else upcoming[-1].position + 1
        if waiting:
            break
    batch.is_live = batch.frontier < batch.end
    raw_sql.update(batch, "frontier", "is_live")


def _advance(campaign: Campaign, batch: Batch, count: int, taken: dict[pairs.Key, Pair]) -> None:
    """Move the batch's frontier until `taken` holds `count` pairs."""
    first, window = batch.frontier, count - len(taken)
    while len(taken) < count and batch.frontier < batch.end:
        upcoming = candidates.read(
            batch.candidates_id, batch.frontier, min(batch.frontier + window, batch.end)
        )
        groups, existing = _look_up(campaign, upcoming)
        sides = fixed_sides.oriented(campaign, [(c.left, c.right) for c in upcoming])
        for position, left, right, score in upcoming:
            if len(taken) == count:
                break
            batch.frontier = position + 1
            if (left, right) not in sides:
                continue
            left, right = sides[left, right]
            key = pairs.key(left, right)
            if key not in existing and key not in taken and _is_usable(left, right, groups):
                taken[key] = pairs.build(
                    campaign, left, right, origin=batch.origin, score=score, batch=batch, position=position
                )
        window = min(
            4 * window, candidates.PAGE_SIZE
        )  # a stretch of unusable pairs is crossed in long strides
    if batch.frontier != first:
        batch.is_live = batch.frontier < batch.end
        raw_sql.update(batch, "frontier", "is_live")


def _is_usable(left: int, right: int, groups: dict[int, str]) -> bool:
    """A document may have been moved to another group since the pair was listed."""
    return left in groups and groups[left] == groups.get(right)


def _look_up(
    campaign: Campaign, upcoming: list[candidates.Candidate]
) -> tuple[dict[int, str], set[pairs.Key]]:
    """The group of each segment here that is still in use, and which of these pairs the campaign has."""
    lows = {min(candidate.left, candidate.right) for candidate in upcoming}
    highs = {max(candidate.left, candidate.right) for candidate in upcoming}
    both = lows | highs
    states = raw_sql.fetch(
        f'SELECT s.id, s.state, d."group" FROM {raw_sql.table(Segment)} s '
        f"JOIN {raw_sql.table(Document)} d ON d.id = s.document_id "
        f"WHERE s.id IN ({raw_sql.placeholders(both)})",
        *both,
    )
    # The two forms are apart, as an OR between them would keep the planner from using the whole index.
    is_single = upcoming[0].left == upcoming[0].right
    other_side = "IS NULL" if is_single else f"IN ({raw_sql.placeholders(highs)})"
    existing = raw_sql.fetch(
        f"SELECT segment_a_id, segment_b_id FROM {raw_sql.table(Pair)} WHERE campaign_id = %s "
        f"AND segment_a_id IN ({raw_sql.placeholders(lows)}) AND segment_b_id {other_side}",
        campaign.pk,
        *lows,
        *(() if is_single else highs),
    )
    return {row_id: group for row_id, state, group in states if state == Segment.State.ACTIVE}, set(existing)
