"""The lists that an adjudicator works through: pairs with everyone's labels and comments."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet

from annotation.models import Adjudication, Assignment, Campaign, Pair, User
from annotation.services import task_types
from annotation.services.db import paging
from annotation.services.gold import blindness, gold, seats, tallies
from annotation.services.labelling import questions

LISTS = ("disputed", "skipped", "settled")


def page(
    *, campaign: Campaign, viewer: User, which: str, after: int, limit: int
) -> paging.Page[dict[str, Any]]:
    found = paging.by_row_id(listed(campaign, which), after, limit)
    blindness.record_pairs_shown(campaign, viewer, found.rows)
    return paging.Page(_cases(campaign, found.rows), found.next)


def listed(campaign: Campaign, which: str) -> QuerySet[Pair]:
    """Disputed pairs; open ones that someone skipped, which a small team cannot finish; or settled ones."""
    work = campaign.work_pairs
    if which == "skipped":
        skips = campaign.assignments.filter(state=Assignment.State.SKIPPED)  # far fewer than the open pairs
        return work.filter(pk__in=skips.values("pair"), status=Pair.Status.OPEN)
    if which == "settled":
        return work.filter(status=Pair.Status.GOLD, decided_by="adjudication")
    return work.filter(status=Pair.Status.DISPUTED)


def total(campaign: Campaign, which: str) -> int | None:
    """The length of a list, from the tallies. Those leave out open pairs, so skipped ones have no total."""
    if which == "skipped":
        return None
    where = {"decided_by": "adjudication"} if which == "settled" else {"status": Pair.Status.DISPUTED}
    return tallies.total(campaign, **where)


def _cases(campaign: Campaign, pairs: list[Pair]) -> list[dict[str, Any]]:
    judged: dict[int, list[Assignment]] = defaultdict(list)
    states = [Assignment.State.LABELLED, Assignment.State.SKIPPED]
    assignments = Assignment.objects.filter(pair__in=pairs, state__in=states)
    for assignment in assignments.select_related("annotator").order_by("pk"):
        judged[assignment.pair_id].append(assignment)
    rulings: dict[int, list[Adjudication]] = defaultdict(list)
    for ruling in Adjudication.objects.filter(pair__in=pairs).select_related("adjudicator").order_by("pk"):
        rulings[ruling.pair_id].append(ruling)
    return [
        {**sided, **_case(campaign, judged[sided["id"]], rulings[sided["id"]])}
        for sided in questions.both_sides(campaign, pairs)
    ]


def _case(campaign: Campaign, judged: list[Assignment], rulings: list[Adjudication]) -> dict[str, Any]:
    basis, counted = gold.basis(campaign, judged), seats.counted(judged)
    opinions = [
        {
            "annotator": assignment.annotator.username,
            "label": task_types.of(campaign).decode(assignment.label),
            "comment": assignment.comment,
            "counted": assignment in counted,
        }
        for assignment in judged
    ]
    ruling = None
    if rulings and (last := rulings[-1]).label:
        ruling = {
            "adjudicator": last.adjudicator.username,
            "label": task_types.of(campaign).decode(last.label),
            "comment": last.comment,
            "stands": last.basis == basis,
        }
    return {"judgments": opinions, "ruling": ruling, "basis": basis, "revision": len(rulings)}
