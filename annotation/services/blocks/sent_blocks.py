"""Blocks as annotators and adjudicators send them: their checks, and the numbers that tie their passages."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from annotation.errors import Refused
from annotation.models import Assignment, BlockPart, Campaign, Judgment, Pair, Segment, Stretch
from annotation.services.blocks import stretches
from annotation.services.db import bulk
from annotation.services.task_types import documents


class SentBlock(NamedTuple):
    left: Sequence[str]
    right: Sequence[str] = ()
    label: str | None = None
    tags: Sequence[str] = ()
    action: str = Judgment.Action.LABEL
    joins: Sequence[str] = ()  # further passages of the block, whose answers stay as they are
    comment: str | None = None
    suggestion: str = BlockPart.Suggestion.NONE
    revision: int | None = None  # the sum of the left passages' revisions that it replaces
    basis: Sequence[str] | None = None  # for a ruling: of each left passage, the labels that were seen


class CheckedBlock(NamedTuple):
    sent: SentBlock
    left: list[Segment]
    label: str  # of each passage; empty for a skip or an undo


def checked(campaign: Campaign, stretch: Stretch, blocks: Sequence[SentBlock]) -> list[CheckedBlock]:
    """Refuse them all if one is wrong.

    A block with no left side says nothing that the others do not imply.
    """
    task, named = documents.of(campaign), Counter(key for block in blocks for key in block.left)
    if twice := [key for key, count in named.items() if count > 1]:
        raise Refused(f"The left segment {twice[0]!r} is named twice. Put all its counterparts in one block.")
    found = documents.usable_segments(campaign, list(named))
    inside = set(stretches.segments(stretch).values_list("pk", flat=True))
    if foreign := [key for key, segment in found.items() if segment.pk not in inside]:
        raise Refused(
            f"The segment {foreign[0]!r} is not on the left of this document.", code="foreign_segment"
        )
    result = []
    for block in blocks:
        if not (block.left or block.right):
            raise Refused("A block has no segment on either side.")
        is_label = block.action == Judgment.Action.LABEL
        if not is_label and (block.right or block.label or block.tags):
            raise Refused(f"A block with the action {block.action} takes no right side, label or tags.")
        label = task.encode_block(stretch.right, block.right, block.label, block.tags) if is_label else ""
        if block.left:
            result.append(CheckedBlock(block, [found[key] for key in block.left], label))
    return result


def next_number(campaign: Campaign) -> int:
    """A number that no block of the locked campaign has."""
    campaign.version += 1
    return campaign.version


def tie_assignments(
    campaign: Campaign, own: Sequence[Assignment], joined: Sequence[Assignment], suggestion: str
) -> None:
    """Make one block of these passages of one annotator.

    Those that are `joined` keep their record of a suggestion.
    """
    number = next_number(campaign)
    for assignments, fields in ((own, ["block", "suggestion"]), (joined, ["block"])):
        shown = suggestion if assignments is own else BlockPart.Suggestion.NONE
        BlockPart.objects.bulk_create(
            (BlockPart(pair_id=a.pair_id, assignment=a, block=number, suggestion=shown) for a in assignments),
            update_conflicts=True,
            update_fields=fields,
            unique_fields=["assignment"],
            batch_size=bulk.CHUNK_SIZE // 4,
        )


def tie_ruled(campaign: Campaign, pairs: Sequence[Pair], *, is_withdrawn: bool = False) -> None:
    """Make one block of these passages in the gold, as far as their gold labels are the same."""
    number = next_number(campaign)
    for chunk in bulk.chunks(dict.fromkeys(pairs)):
        BlockPart.objects.filter(pair__in=chunk, assignment=None).delete()
        BlockPart.objects.bulk_create(
            BlockPart(pair=pair, block=number) for pair in chunk if not is_withdrawn
        )
