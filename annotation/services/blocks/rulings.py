"""Store an adjudicator's blocks: a ruling for each left passage, all of them or none, exactly once."""

import uuid
from collections.abc import Sequence

from django.db import transaction

from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Adjudication, Campaign, Judgment, Pair, User
from annotation.services.blocks import sent_blocks, stretches
from annotation.services.blocks.sent_blocks import SentBlock
from annotation.services.db.locks import locked
from annotation.services.labelling import adjudication


@transaction.atomic  # keeps the campaign locked to the end
def submit(
    *,
    campaign: Campaign,
    adjudicator: User,
    stretch_id: int,
    request_id: uuid.UUID,
    blocks: Sequence[SentBlock],
    overrides: bool = False,
) -> bool:
    """Whether the rulings are new.

    An undo withdraws one. With `overrides`, the blocks' revisions are not checked.
    """
    with locked(campaign) as campaign:
        stretch = stretches.numbered(campaign, stretch_id)
        work = stretches.questions(stretch).filter(purpose=Pair.Purpose.WORK).select_related("segment_a")
        started = {pair.segment_a.key: pair for pair in work}
        is_new = not Adjudication.objects.filter(request_id=uuid.uuid5(request_id, "0")).exists()
        for block in blocks if is_new else ():
            _check(block, started, overrides)
            joined = [started[key] for key in [*block.left, *block.joins] if key in started]
            sent_blocks.tie_ruled(campaign, joined, is_withdrawn=block.action == Judgment.Action.UNDO)
    rulings = [(block, index, key) for block in blocks for index, key in enumerate(block.left)]
    for number, (block, index, key) in enumerate(rulings):
        if key not in started:
            raise NotFound(f"Nobody has been given the passage {key!r} of this document.")
        answer = {"right": block.right, "label": block.label, "tags": block.tags}
        adjudication.submit(
            campaign=campaign,
            adjudicator=adjudicator,
            pair_id=started[key].pk,
            label=answer if block.action == Judgment.Action.LABEL else None,
            request_id=uuid.uuid5(request_id, str(number)),
            comment=block.comment or "",
            basis=block.basis[index] if block.basis else None,
        )
    return is_new


def _check(block: SentBlock, started: dict[str, Pair], overrides: bool) -> None:
    if not block.left or block.action == Judgment.Action.SKIP:
        raise Refused("A ruling needs a left side, and cannot be a skip.")
    if block.basis is not None and len(block.basis) != len(block.left):
        raise Refused("A block needs one basis for each left segment.")
    if block.revision is not None and not overrides:
        current = sum(started[key].adjudications.count() for key in block.left if key in started)
        if block.revision != current:
            raise Conflict(
                "This passage was adjudicated after you saw it, so your ruling was not stored over that.",
                code="stale_revision",
                revision=current,
            )
