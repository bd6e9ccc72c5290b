"""What an annotator may know of their progress. They see bands only as numbered stages."""

from typing import Any

from annotation.models import Assignment, Batch, Campaign, Origin, Participant
from annotation.services.db import raw_sql


@raw_sql.prepared()
def of(campaign: Campaign, annotator_id: int, held: list[Assignment]) -> dict[str, Any]:
    """Their totals, and how far into which numbered stage their next pair is."""
    pair = next(
        (a.pair for a in held if a.pair.origin in (Origin.BAND, Origin.LIST) and a.pair.batch_id), None
    )
    stages = raw_sql.fetch(
        f'SELECT p.labelled, p.skipped, b.id, b.start, b."end" FROM {raw_sql.table(Participant)} p '
        f"LEFT JOIN {raw_sql.table(Batch)} b ON b.campaign_id = p.campaign_id AND b.origin = %s "
        "WHERE p.campaign_id = %s AND p.annotator_id = %s ORDER BY b.id",
        str(pair.origin) if pair and campaign.order == Campaign.Order.BANDS else "",
        campaign.pk,
        annotator_id,
    )
    labelled, skipped = stages[0][:2] if stages else (0, 0)
    found: dict[str, Any] = {"labelled": labelled, "skipped": skipped, "stage": None}
    for number, (*_, batch_id, start, end) in enumerate(stages, 1):
        if pair and batch_id == pair.batch_id and pair.position is not None:
            found["stage"] = {
                "number": number,
                "of": len(stages),
                "done": pair.position - start,
                "size": end - start,
            }
    return found
