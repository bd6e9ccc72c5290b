"""The two demo annotators, who are marked as models wherever their labels show."""

import uuid
from collections.abc import Callable
from typing import Any

from annotation.models import Campaign, Role, Segment
from annotation.services.accounts import people
from annotation.services.labelling import judgments, queue

# From the left and the right segment to a judgment's label, and perhaps its comment.
Answer = Callable[[Segment, Segment], dict[str, Any]]


def label(campaign: Campaign, name: str, count: int, answer: Answer) -> None:
    annotator = people.find_or_create(name, is_model=True)
    people.grant(user=annotator, corpus=campaign.corpus, role=Role.ANNOTATOR, actor=None)
    segments = campaign.corpus.segments.in_bulk()
    for held in queue.claim(campaign=campaign, annotator=annotator, count=count):
        judgment = answer(*(segments[side] for side in held.pair.sides))
        judgments.submit(
            campaign=campaign, annotator=annotator, pair_id=held.pair_id, request_id=uuid.uuid4(), **judgment
        )
