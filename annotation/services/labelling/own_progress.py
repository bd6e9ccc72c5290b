"""What an annotator may know of their progress. They see bands only as numbered stages."""

from typing import Any

from annotation.models import Assignment, Batch, Campaign, Origin, Pair, Participant
from annotation.services.db import raw_sql

_STAGED = (Origin.BAND, Origin.LIST)
_STEP = 10  # pairs between two moves of the stage, while checks are on
_MAX_LOOK_BACK = 50


@raw_sql.prepared()
def of(campaign: Campaign, annotator_id: int, held: list[Assignment]) -> dict[str, Any]:
    """Their totals, and how far into which numbered stage they are."""
    where = "campaign_id = %s AND annotator_id = %s"
    totals = next(iter(raw_sql.select(Participant, where, campaign.pk, annotator_id)), Participant())
    pair = _marker(campaign, totals, held) if held and campaign.order == Campaign.Order.BANDS else None
    return {
        "labelled": totals.labelled,
        "skipped": totals.skipped,
        "is_set_aside": totals.is_set_aside,
        "stage": _stage(campaign, pair) if pair else None,
    }


def _marker(campaign: Campaign, totals: Participant, held: list[Assignment]) -> Pair | None:
    """The pair whose place in the queue is shown: their next one, unless that would tell what it is.

    A check or an audit's pair has no such place. With checks on, the place moves only every `_STEP` pairs.
    """
    if not campaign.check_rate and (pair := _first_staged([assignment.pair for assignment in held])):
        return pair
    judged = campaign.assignments.filter(annotator=totals.annotator_id, state__in=["labelled", "skipped"])
    recent = (totals.labelled + totals.skipped) % _STEP if campaign.check_rate else 0
    earlier = judged.select_related("pair").order_by("-pk")[recent : recent + _MAX_LOOK_BACK]
    return _first_staged([assignment.pair for assignment in earlier])


def _first_staged(pairs: list[Pair]) -> Pair | None:
    return next((pair for pair in pairs if pair.origin in _STAGED and pair.batch_id), None)


def _stage(campaign: Campaign, pair: Pair) -> dict[str, int]:
    stages = raw_sql.fetch(
        f'SELECT id, start, "end", is_live OR frontier = "end" FROM {raw_sql.table(Batch)} '
        "WHERE campaign_id = %s AND origin = %s ORDER BY id",
        campaign.pk,
        str(pair.origin),
    )
    # An extension lays the stages out anew, and those that it cut short are no longer part of the way.
    stages = [stage[:3] for stage in stages if stage[3] or stage[0] == pair.batch_id]
    index = [row_id for row_id, _, _ in stages].index(pair.batch_id)
    _, start, end = stages[index]
    return {"number": index + 1, "of": len(stages), "done": pair.position - start, "size": end - start}
