"""Running counts of a campaign's gold and disputes, so that no page counts a large table."""

from typing import Any, NamedTuple

from django.db.models import Sum

from annotation.models import Campaign, Pair, Tally
from annotation.services import task_types
from annotation.services.db import raw_sql


class Key(NamedTuple):
    band: int
    status: str
    decided_by: str
    label: str


def key_of(campaign: Campaign, pair: Pair) -> Key | None:
    """The tally that this pair is counted under. Open pairs are not counted."""
    if pair.status == Pair.Status.OPEN:
        return None
    label = pair.label and task_types.of(campaign).summary_label(pair.label)
    return Key(Tally.NO_BAND if pair.band is None else pair.band, str(pair.status), pair.decided_by, label)


def move(campaign: Campaign, old: Key | None, new: Key | None) -> None:
    """Count one pair under another tally. The campaign must be locked."""
    table = raw_sql.table(Tally)
    for key, change in ((old, -1), (new, 1)) if old != new else ():
        if key:
            raw_sql.write(
                Tally,
                f"INSERT INTO {table} (campaign_id, band, status, decided_by, label, count) "
                "VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT (campaign_id, band, status, decided_by, label) "
                f"DO UPDATE SET count = {table}.count + excluded.count",
                campaign.pk,
                *key,
                change,
            )


def total(campaign: Campaign, **where: Any) -> int:
    return campaign.tallies.filter(**where).aggregate(n=Sum("count"))["n"] or 0


def gold(campaign: Campaign) -> int:
    return total(campaign, status=Pair.Status.GOLD)


def aligned(campaign: Campaign) -> int:
    return total(campaign, label__in=task_types.of(campaign).summary_scheme.aligned_labels)
