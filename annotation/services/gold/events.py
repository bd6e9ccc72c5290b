"""Record what changed a pair's status, so that the gold never changes without a cause that can be read."""

from typing import NamedTuple

from django.db.models import QuerySet

from annotation.models import Campaign, Pair, PairEvent, User
from annotation.models.gold import CHANGES_GOLD
from annotation.services.db import raw_sql

Cause = PairEvent.Cause


class Change(NamedTuple):
    cause: str
    actor_id: int | None = None
    detail: str = ""

    @classmethod
    def by(cls, actor: User | None, cause: str, detail: str = "") -> "Change":
        return cls(str(cause), actor.pk if actor else None, detail)


def record(campaign: Campaign, pair: Pair, previous_label: str, change: Change) -> None:
    raw_sql.append(
        PairEvent(
            campaign_id=campaign.pk,
            pair_id=pair.pk,
            status=pair.status,
            label=pair.label,
            decided_by=pair.decided_by,
            is_withdrawn=pair.is_withdrawn,
            previous_label=previous_label,
            **change._asdict(),
        )
    )


def gold_changes(campaign: Campaign) -> QuerySet[PairEvent]:
    """Each time that a gold label was lost or replaced."""
    return campaign.events.filter(CHANGES_GOLD)
