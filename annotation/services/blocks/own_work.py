"""An annotator's own stretches and blocks. Nothing here tells of anyone else's, or gives a check away."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django.db.models import F, Max, QuerySet

from annotation.errors import NotFound
from annotation.models import Assignment, BlockPost, Campaign, Pair, Stretch, User
from annotation.services.blocks import layout, stretches
from annotation.services.task_types import documents

State = Assignment.State
MAX_LISTED = 500


def assignments(stretch: Stretch, annotator: User, *, with_lessons: bool = False) -> dict[str, Assignment]:
    """Theirs on each passage, by segment id in reading order. One that is held comes before an older one.

    A training passage is among them until it is answered, or always `with_lessons`.
    """
    own = Assignment.objects.filter(
        pair__in=stretches.questions(stretch).order_by().values("pk"), annotator=annotator
    )
    rows: QuerySet[Any] = own.select_related("pair").annotate(
        key=F("pair__segment_a__key"), block=F("block_part__block"), suggestion=F("block_part__suggestion")
    )
    found: dict[str, Any] = {}
    for one in rows.order_by("pair__segment_a__position", "pk"):
        is_past_lesson = one.pair.purpose == Pair.Purpose.TRAINING and one.state != State.HELD
        is_outranked = one.key in found and found[one.key].state == State.HELD
        if not is_outranked and (with_lessons or not is_past_lesson):
            found[one.key] = one
    return found


def revision(stretch: Stretch, annotator: User) -> int:
    return stretch.posts.filter(annotator=annotator).aggregate(last=Max("revision"))["last"] or 0


def blocks(campaign: Campaign, own: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The blocks that the result of `assignments` makes."""
    answers = documents.of(campaign).decode_all({one.label for one in own.values() if one.label})
    tied = defaultdict(list)
    for key, one in own.items():
        if one.label:
            tied[one.label, one.block or key].append(key)
    return [
        {"left": left, **answers[label], "suggestion": own[left[-1]].suggestion or "none"}
        for (label, _), left in tied.items()
    ]


def shown(campaign: Campaign, stretch: Stretch, annotator: User) -> dict[str, Any]:
    """A stretch as its annotator gets it. Passages that do not need them are there as context."""
    own = {key: one for key, one in assignments(stretch, annotator).items() if not one.pair.is_withdrawn}
    if not own:
        raise NotFound(f"Document {stretch.pk} was not given to you in {campaign.name}. Claim it first.")
    asked = {
        key: {
            "revision": one.revision,
            "comment": one.comment,
            "skipped": one.state == State.SKIPPED,
            "training": one.pair.purpose == Pair.Purpose.TRAINING,
        }
        for key, one in own.items()
        if one.state != State.EXPIRED or one.pair.vacancy is not None
    }
    return {
        **layout.of(stretch, asked),
        "blocks": blocks(campaign, own),
        "revision": revision(stretch, annotator),
        "finished": not any(one.lease_ends for one in own.values()),
    }


def listed(campaign: Campaign, annotator: User) -> list[Stretch]:
    """The stretches that they have worked on, the latest first."""
    documents.of(campaign)
    posts = BlockPost.objects.filter(stretch__campaign=campaign, annotator=annotator)
    latest = list(
        posts.values_list("stretch", flat=True).annotate(last=Max("pk")).order_by("-last")[:MAX_LISTED]
    )
    found = Stretch.objects.select_related("document").in_bulk(latest)
    return [found[pk] for pk in latest]
