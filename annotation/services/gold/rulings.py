"""Add a ruling to a pair, on the labels that its adjudicator saw."""

import hashlib
import json
import uuid
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.utils import timezone

from annotation.errors import Conflict
from annotation.models import Adjudication, Assignment, Campaign, Pair, User
from annotation.services import task_types
from annotation.services.db import raw_sql
from annotation.services.gold import gold, model_accounts, seats
from annotation.services.gold.events import Cause, Change


def basis_of(campaign: Campaign, assignments: Iterable[Assignment]) -> str:
    """A fingerprint of who gave which answer, which tells whether an adjudicator saw the present labels.

    It waits in browsers with rulings, so it must not depend on how answers are stored.
    """
    counted = seats.counted(assignments)
    answers = task_types.of(campaign).decode_all([assignment.label for assignment in counted])
    texts = {
        label: answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        for label, answer in answers.items()
    }
    given = sorted((assignment.annotator_id, texts[assignment.label]) for assignment in counted)
    return hashlib.sha256(repr(given).encode()).hexdigest()[:32]


def store(
    campaign: Campaign,
    pair: Pair,
    adjudicator: User,
    label: Any,
    *,
    comment: str = "",
    marks: dict[str, Any] | None = None,
    basis: str | None = None,
    request_id: uuid.UUID | None = None,
    created: datetime | None = None,
    assignments: list[Assignment] | None = None,
) -> Adjudication:
    """Add an adjudication, which is an imported one if it has no request. The campaign must be locked."""
    model_accounts.check_is_person(campaign, adjudicator)
    if assignments is None:
        assignments = list(pair.assignments.order_by("pk"))
    current = basis_of(campaign, assignments)
    if basis is not None and basis != current:
        raise Conflict(
            "A label on this pair changed after it was shown to you. Look again.", code="labels_changed"
        )
    ruling = Adjudication(
        pair=pair,
        adjudicator=adjudicator,
        label=encoded(campaign, pair, label),
        comment=comment,
        marks=marks,
        basis=current,
        seen={str(a.annotator_id): a.label for a in assignments if a.label},
        request_id=request_id or uuid.uuid4(),
        created=created or timezone.now(),
    )
    pair.adjudication = raw_sql.insert(ruling)
    pair.review = "" if ruling.label else pair.review
    raw_sql.update(pair, "adjudication", "review")
    campaign.version += 1
    change = Change.by(adjudicator, Cause.RULING if request_id else Cause.IMPORT)
    gold.refresh(campaign, pair, assignments, change)
    return pair.adjudication


def encoded(campaign: Campaign, pair: Pair, label: Any) -> str:
    return "" if label is None else task_types.of(campaign).encode(pair, label)
