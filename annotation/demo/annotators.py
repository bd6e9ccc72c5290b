"""The two demo annotators, who are marked as models wherever their labels show."""

import uuid
from collections.abc import Callable, Mapping
from typing import Any

from annotation.models import Campaign, Role, Segment, User
from annotation.services.accounts import people
from annotation.services.blocks import own_work, posts
from annotation.services.blocks import queue as block_queue
from annotation.services.blocks.sent_blocks import SentBlock
from annotation.services.labelling import judgments, queue

# From the left and the right segment to a judgment's label, and perhaps its comment.
Answer = Callable[[Segment, Segment], dict[str, Any]]


def label(campaign: Campaign, name: str, count: int, answer: Answer) -> None:
    annotator = _joined(campaign, name)
    segments = campaign.corpus.segments.in_bulk()
    for held in queue.claim(campaign=campaign, annotator=annotator, count=count):
        judgment = answer(*(segments[side] for side in held.pair.sides))
        judgments.submit(
            campaign=campaign, annotator=annotator, pair_id=held.pair_id, request_id=uuid.uuid4(), **judgment
        )


def align(campaign: Campaign, name: str, count: int, blocks: Mapping[str, SentBlock]) -> None:
    """Finish `count` stretches. `blocks` has each left passage's."""
    annotator = _joined(campaign, name)
    for stretch in block_queue.claim(campaign=campaign, annotator=annotator, count=count):
        posts.submit(
            campaign=campaign,
            annotator=annotator,
            stretch_id=stretch.pk,
            request_id=uuid.uuid4(),
            blocks=[blocks[key] for key in own_work.assignments(stretch, annotator)],
            finished=True,
        )


def _joined(campaign: Campaign, name: str) -> User:
    campaign.seats_models = True  # a demo needs gold to show, and each row of it is marked
    campaign.save(update_fields=["seats_models"])
    annotator = people.find_or_create(name, is_model=True)
    people.grant(user=annotator, corpus=campaign.corpus, role=Role.ANNOTATOR, actor=None)
    return annotator
