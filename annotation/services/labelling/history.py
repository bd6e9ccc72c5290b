"""An annotator's own labels and skips. A hidden check pair looks like any other here."""

from operator import attrgetter
from typing import Any

from django.db.models import OuterRef, Subquery

from annotation.models import Assignment, Campaign, Judgment, Pair, User
from annotation.services import task_types
from annotation.services.db import paging
from annotation.services.labelling import judgments, questions
from annotation.services.task_types import marks

State = Assignment.State


def page(
    *, campaign: Campaign, annotator: User, after: int, limit: int, label: str | None = None, only: str = ""
) -> paging.Page[dict[str, Any]]:
    """The most recently judged first. `only` is "skipped" or "commented"."""
    own = campaign.assignments.filter(
        annotator=annotator,
        state__in=[State.SKIPPED] if only == "skipped" else [State.LABELLED, State.SKIPPED],
    ).exclude(pair__purpose=Pair.Purpose.TRAINING)
    if label is not None:
        own = own.filter(label=label)
    if only == "commented":
        own = own.exclude(comment="")
    latest = Judgment.objects.filter(assignment=OuterRef("pk"), revision=OuterRef("revision")).values("pk")
    ordered = own.annotate(latest=Subquery(latest)).filter(latest__lt=after or paging.MAX_ROW_ID)
    found = paging.first(ordered.select_related("pair").order_by("-latest"), limit, attrgetter("latest"))
    answers = task_types.of(campaign).decode_all({a.label for a in found.rows if a.label})
    shown = zip(found.rows, questions.of_assignments(campaign, found.rows), strict=True)
    rows = [
        {**pair, "label": answers.get(a.label), "extra": judgments.is_extra(a)}
        | marks.decode(campaign, a.pair, a.marks, pair)
        for a, pair in shown
    ]
    return paging.Page(rows, found.next)
