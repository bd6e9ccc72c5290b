"""A stretch with its gold, for researchers, and with everyone's answers as well, for adjudicators."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet

from annotation.models import Campaign, Pair, Stretch, User
from annotation.services.blocks import gold_blocks, layout, stretches
from annotation.services.db import bulk
from annotation.services.gold import blindness, reapply
from annotation.services.labelling import cases
from annotation.services.task_types import documents

MAX_COUNTED = 20_000  # passages of a list; later ones appear as these are settled


def listed(campaign: Campaign, which: str) -> list[tuple[Stretch, int]]:
    """The stretches with passages in one of `cases.LISTS`, or in "gold", and how many each has."""
    documents.of(campaign)
    found = campaign.gold_pairs if which == "gold" else cases.listed(campaign, which)
    places = found.order_by("pk").values_list("segment_a__document", "segment_a__position")[:MAX_COUNTED]
    return list(Counter(stretches.containing(campaign, places)).items())


def gold(campaign: Campaign, stretch: Stretch, viewer: User) -> dict[str, Any]:
    reapply.finish(campaign, bounded=True)
    blindness.record_gold_shown([campaign], viewer)
    asked: dict[str, dict[str, Any]] = {
        key: {} for key in stretches.segments(stretch).active().values_list("key", flat=True)
    }
    return {**layout.of(stretch, asked), "blocks": _blocks(campaign, _work(stretch))}


def for_adjudicator(campaign: Campaign, stretch: Stretch, viewer: User, which: str) -> dict[str, Any]:
    """Each started passage has its case, and says whether it `is_listed` in the list `which`."""
    reapply.finish(campaign, bounded=True)
    work = _work(stretch)
    pairs = list(work)
    blindness.record_pairs_shown(campaign, viewer, pairs)
    wanted = set(
        cases.listed(campaign, which).filter(pk__in=work.order_by().values("pk")).values_list("pk", flat=True)
    )
    asked = {}
    for chunk in bulk.chunks(pairs):
        for pair, case in zip(chunk, cases.describe(campaign, chunk), strict=True):
            facts = {
                name: case[name]
                for name in ("judgments", "ruling", "basis", "revision", "is_withdrawn", "review")
            }
            asked[case["left"]["segment_id"]] = {
                **facts,
                "status": pair.status,
                "is_listed": pair.pk in wanted,
            }
    return {**layout.of(stretch, asked), "blocks": _blocks(campaign, work)}


def _work(stretch: Stretch) -> QuerySet[Pair]:
    return stretches.questions(stretch).filter(purpose=Pair.Purpose.WORK)


def _blocks(campaign: Campaign, questions: QuerySet[Pair]) -> list[dict[str, Any]]:
    return [
        {**asdict(one.block), "decided_by": one.decided_by} for one in gold_blocks.among(campaign, questions)
    ]
