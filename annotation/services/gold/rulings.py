"""Add a ruling to a pair. The campaign must be locked."""

import uuid
from datetime import datetime
from typing import Any

from django.utils import timezone

from annotation.errors import Conflict
from annotation.models import Adjudication, Campaign, Pair, User
from annotation.services import task_types
from annotation.services.gold import gold


def store(
    campaign: Campaign,
    pair: Pair,
    adjudicator: User,
    label: Any,
    *,
    comment: str = "",
    basis: str | None = None,
    request_id: uuid.UUID | None = None,
    created: datetime | None = None,
) -> Adjudication:
    """Add an adjudication on the pair's present labels. The campaign must be locked."""
    assignments = list(pair.assignments.order_by("pk"))
    current = gold.basis(campaign, assignments)
    if basis is not None and basis != current:
        raise Conflict(
            "A label on this pair changed after it was shown to you. Look again.", code="labels_changed"
        )
    pair.adjudication = Adjudication.objects.create(
        pair=pair,
        adjudicator=adjudicator,
        label=encoded(campaign, pair, label),
        comment=comment,
        basis=current,
        request_id=request_id or uuid.uuid4(),
        created=created or timezone.now(),
    )
    pair.save(update_fields=["adjudication"])
    campaign.version += 1
    gold.refresh(campaign, pair, assignments)
    return pair.adjudication


def encoded(campaign: Campaign, pair: Pair, label: Any) -> str:
    return "" if label is None else task_types.of(campaign).encode(pair, label)
