"""The lists that an adjudicator works through: pairs with everyone's labels and comments."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet

from annotation.models import Adjudication, Assignment, Campaign, Pair, User
from annotation.services import task_types
from annotation.services.db import paging
from annotation.services.gold import blindness, gold, rulings, seats, tallies
from annotation.services.labelling import doubted, questions, unfinished
from annotation.services.task_types import marks

_UNFINISHED = {"skipped": unfinished.skipped, "stuck": unfinished.stuck, "withdrawn": unfinished.withdrawn}
LISTS = ("disputed", *_UNFINISHED, "settled", "doubted")


def page(
    *, campaign: Campaign, viewer: User, which: str, after: int, limit: int
) -> paging.Page[dict[str, Any]]:
    found = paging.by_row_id(listed(campaign, which), after, limit)
    blindness.record_pairs_shown(campaign, viewer, found.rows)
    described = describe(campaign, found.rows)
    if which == "doubted":  # elsewhere a model would sway a ruling that it is then scored on
        opinions = doubted.opinions(campaign, found.rows)
        for pair, case in zip(found.rows, described, strict=True):
            case["judgments"] += opinions[pair.pk]
    return paging.Page(described, found.next)


def listed(campaign: Campaign, which: str) -> QuerySet[Pair]:
    if which in _UNFINISHED:
        return _UNFINISHED[which](campaign)
    if which == "doubted":
        return doubted.listed(campaign)
    if which == "settled":
        return campaign.gold_pairs.filter(decided_by="adjudication")
    return campaign.work_pairs.filter(status=Pair.Status.DISPUTED)


def total(campaign: Campaign, which: str) -> int:
    """The length of a list. The long ones come from the tallies."""
    if which in (*_UNFINISHED, "doubted"):
        return listed(campaign, which).count()
    where = {"decided_by": "adjudication"} if which == "settled" else {"status": Pair.Status.DISPUTED}
    return tallies.total(campaign, **where)


def describe(campaign: Campaign, pairs: list[Pair]) -> list[dict[str, Any]]:
    """The caller tells `blindness`."""
    judged: dict[int, list[Assignment]] = defaultdict(list)
    states = [Assignment.State.LABELLED, Assignment.State.SKIPPED]
    assignments = Assignment.objects.filter(pair__in=pairs, state__in=states)
    for assignment in assignments.select_related("annotator").order_by("pk"):
        judged[assignment.pair_id].append(assignment)
    ruled: dict[int, list[Adjudication]] = defaultdict(list)
    for ruling in Adjudication.objects.filter(pair__in=pairs).select_related("adjudicator").order_by("pk"):
        ruled[ruling.pair_id].append(ruling)
    return [
        {**sided, **_case(campaign, pair, sided, judged[pair.pk], ruled[pair.pk])}
        for pair, sided in zip(pairs, questions.both_sides(campaign, pairs), strict=True)
    ]


def _case(
    campaign: Campaign, pair: Pair, sided: dict[str, Any], judged: list[Assignment], ruled: list[Adjudication]
) -> dict[str, Any]:
    task, counted = task_types.of(campaign), seats.counted(judged)
    opinions = [
        {
            "annotator": assignment.annotator.username,
            "label": task.decode(assignment.label),
            **marks.decode(campaign, pair, assignment.marks, sided),
            "comment": assignment.comment,
            "counted": assignment in counted,
        }
        for assignment in judged
    ]
    ruling = None
    if ruled and (last := ruled[-1]).label:
        ruling = {
            "adjudicator": last.adjudicator.username,
            "label": task.decode(last.label),
            **marks.decode(campaign, pair, last.marks, sided),
            "comment": last.comment,
            "stands": gold.stands(last, counted) and not pair.review,
            "is_known": False,
        }
    elif pair.known_label:
        ruling = {
            "adjudicator": None,
            "label": task.decode(pair.known_label),
            "comment": "",
            "stands": pair.decided_by == "known",
            "is_known": True,
        }
    return {
        "judgments": opinions,
        "ruling": ruling,
        "basis": rulings.basis_of(campaign, judged),
        "revision": len(ruled),
        "is_withdrawn": pair.is_withdrawn,
        "review": pair.get_review_display(),
    }
