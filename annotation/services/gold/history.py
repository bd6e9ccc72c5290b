"""A pair's history as researchers read it: who labelled or ruled, when, and what changed its status."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from django.db.models import Q

from annotation.errors import NotFound
from annotation.models import Campaign, Judgment, Pair, PairEvent, Segment, User
from annotation.services import task_types
from annotation.services.corpora import segments
from annotation.services.db import paging
from annotation.services.gold import aliases, blindness, events, reapply
from annotation.services.task_types import marks

Entry = dict[str, Any]


def of_pair(*, campaign: Campaign, viewer: User, pair_id: int) -> dict[str, Any]:
    """The pair as it stands, with all that happened to it, oldest first."""
    reapply.finish(campaign, bounded=True)
    pair = aliases.find(campaign, pair_id)
    if pair is None or pair.purpose != Pair.Purpose.WORK:
        raise NotFound(f"The campaign {campaign.name} has no pair {pair_id}.")
    task = task_types.of(campaign)
    judgments = Judgment.objects.filter(assignment__pair=pair).select_related("assignment__annotator")
    [shown] = _shown(campaign, viewer, [pair])
    entries = [
        _judgment(task, one) | marks.decode(campaign, pair, one.marks, shown)
        for one in judgments.order_by("pk")
    ]
    for ruling in pair.adjudications.select_related("adjudicator").order_by("pk"):
        said = {"label": task.decode(ruling.label), "comment": ruling.comment}
        said |= marks.decode(campaign, pair, ruling.marks, shown)
        entries.append(
            {"kind": "ruling", "created": ruling.created, "by": ruling.adjudicator.username, **said}
        )
    entries += (_event(task, event) for event in pair.events.select_related("actor").order_by("pk"))
    return {**shown, "history": sorted(entries, key=itemgetter("created"))}


def pairs_of_segment(
    *, campaign: Campaign, viewer: User, segment: str, after: int, limit: int
) -> paging.Page[dict[str, Any]]:
    """The started pairs that have the segment with this id on either side."""
    reapply.finish(campaign, bounded=True)
    if (found := Segment.objects.filter(corpus=campaign.corpus_id, key=segment).first()) is None:
        raise NotFound(f"The corpus has no segment with the id {segment!r}.")
    named = Pair.objects.filter(Q(segment_a=found) | Q(segment_b=found)).values("pk")
    page = paging.by_row_id(campaign.work_pairs.filter(pk__in=named), after, limit)
    return paging.Page(_shown(campaign, viewer, page.rows), page.next)


def gold_changes(*, campaign: Campaign, viewer: User, after: int, limit: int) -> paging.Page[Entry]:
    """Each time that a gold label was lost or replaced, newest first."""
    reapply.finish(campaign, bounded=True)
    found = events.gold_changes(campaign).filter(pk__lt=after or paging.MAX_ROW_ID)
    page = paging.first(found.select_related("pair", "actor").order_by("-pk"), limit)
    task, shown = task_types.of(campaign), _shown(campaign, viewer, [event.pair for event in page.rows])
    rows = [{**_event(task, event), "pair": pair} for event, pair in zip(page.rows, shown, strict=True)]
    return paging.Page(rows, page.next)


def _shown(campaign: Campaign, viewer: User, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
    blindness.record_pairs_shown(campaign, viewer, pairs)
    sides = segments.sides(row_id for pair in pairs for row_id in pair.sides)
    answers = task_types.of(campaign).decode_all({pair.label for pair in pairs if pair.label})
    return [
        {
            "id": pair.pk,
            "left": sides[pair.sides[0]],
            "right": sides[pair.sides[1]],
            "status": pair.status,
            "label": answers.get(pair.label),
            "decided_by": pair.decided_by,
            "is_withdrawn": pair.is_withdrawn,
        }
        for pair in pairs
    ]


def _judgment(task: task_types.TaskType, judgment: Judgment) -> Entry:
    own = judgment.assignment
    return {
        "kind": judgment.action,
        "created": judgment.created,
        "by": own.annotator.username,
        "label": task.decode(judgment.label),
        "comment": judgment.comment,
        "counted": judgment.revision == own.revision and bool(own.label) and own.seat is not None,
    }


def _event(task: task_types.TaskType, event: PairEvent) -> Entry:
    return {
        "kind": "status",
        "created": event.created,
        "by": event.actor.username if event.actor else None,
        "label": task.decode(event.label),
        "previous_label": task.decode(event.previous_label),
        "status": event.status,
        "decided_by": event.decided_by,
        "is_withdrawn": event.is_withdrawn,
        "cause": event.cause,
        "detail": event.detail,
    }
