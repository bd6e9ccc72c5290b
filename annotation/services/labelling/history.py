"""An annotator's own labels and skips. A hidden check pair looks like any other here."""

from typing import Any

from annotation.models import Assignment, Campaign, Pair, User
from annotation.services import task_types
from annotation.services.db import paging
from annotation.services.labelling import questions

State = Assignment.State


def page(
    *, campaign: Campaign, annotator: User, after: int, limit: int, label: str | None = None, only: str = ""
) -> paging.Page[dict[str, Any]]:
    """Newest first. `only` is "skipped" or "commented"."""
    own = campaign.assignments.filter(
        annotator=annotator,
        state__in=[State.SKIPPED] if only == "skipped" else [State.LABELLED, State.SKIPPED],
        pk__lt=after or paging.MAX_ROW_ID,
    ).exclude(pair__purpose=Pair.Purpose.TRAINING)
    if label is not None:
        own = own.filter(label=label)
    if only == "commented":
        own = own.exclude(comment="")
    found = paging.first(own.select_related("pair").order_by("-pk"), limit)
    answers = task_types.of(campaign).decode_all({a.label for a in found.rows if a.label})
    shown = zip(found.rows, questions.of_assignments(campaign, found.rows), strict=True)
    return paging.Page([{**pair, "label": answers.get(a.label)} for a, pair in shown], found.next)
