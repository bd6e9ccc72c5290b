"""The pairs that a model has yet to be asked about: those that people have met, then the queue ahead."""

from collections.abc import Iterator
from typing import NamedTuple

from annotation.models import Campaign, Segment
from annotation.services.db import bulk
from annotation.services.gold import batches, pairs
from annotation.services.runs import candidates
from annotation.services.task_types import fixed_sides

Sides = tuple[int, int]  # the row ids of the left and the right segment


class Unasked(NamedTuple):
    key: pairs.Key
    left: str
    right: str


def of(campaign: Campaign, name: str) -> Iterator[Unasked]:
    """A worked example is left out: its answer is in the prompt, so it would flatter the model."""
    seen: set[pairs.Key] = set(campaign.predictions.filter(model=name).values_list("segment_a", "segment_b"))
    examples = campaign.guidelines.get(version=campaign.guidelines_version).examples
    shown = {frozenset((example["left"], example["right"])) for example in examples}
    for chunk in _in_order(campaign):
        new = [sides for sides in chunk if pairs.key(*sides) not in seen]
        active = Segment.objects.filter(
            pk__in={pk for sides in new for pk in sides}, state=Segment.State.ACTIVE
        )
        texts = dict(active.values_list("pk", "text"))
        for left, right in new:
            if (key := pairs.key(left, right)) not in seen and left in texts and right in texts:
                seen.add(key)
                if frozenset((texts[left], texts[right])) not in shown:
                    yield Unasked(key, texts[left], texts[right])


def at_most(campaign: Campaign, name: str) -> int:
    """A quick upper limit to their number. One pair may stand in several batches."""
    queued = sum(batch.end - batch.frontier for batch in campaign.batches.filter(is_live=True))
    return max(campaign.pair_count + queued - campaign.predictions.filter(model=name).count(), 0)


def _in_order(campaign: Campaign) -> Iterator[list[Sides]]:
    live = batches.in_serving_order(campaign)  # read first, so that no pair slips by as people claim
    for chunk in bulk.row_chunks(campaign.work_pairs):
        yield [pair.sides for pair in chunk]
    for batch in live:
        for start in range(batch.frontier, batch.end, candidates.PAGE_SIZE):
            page = candidates.read(batch.candidates_id, start, min(start + candidates.PAGE_SIZE, batch.end))
            listed = [(candidate.left, candidate.right) for candidate in page]
            yield list(fixed_sides.oriented(campaign, listed).values())
