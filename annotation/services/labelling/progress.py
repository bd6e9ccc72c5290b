"""How far a campaign has come, from its counters alone."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Sum

from alignment_engine.candidates.bands import band_name
from annotation.models import Assignment, Batch, Campaign, Origin, Pair, Participant, Tally
from annotation.services import rows

USUAL_SECONDS = 21.0  # per pair, until a team has a pace of its own
_ENOUGH_TIMED = 20


@dataclass(frozen=True)
class Pace:
    seconds: float  # per judgment
    is_measured: bool

    def hours(self, judgments: float) -> float:
        return judgments * self.seconds / 3600


def pace(**where: Any) -> Pace:
    """The pace of the participants that `where` selects, such as `campaign=` or `campaign__corpus=`."""
    people = Participant.objects.filter(annotator__is_model=False, **where)
    totals = people.aggregate(seconds=Sum("seconds"), timed=Sum("timed"))
    if (totals["timed"] or 0) < _ENOUGH_TIMED:
        return Pace(USUAL_SECONDS, is_measured=False)
    return Pace(totals["seconds"] / totals["timed"], is_measured=True)


def labels_per_pair(campaign: Campaign) -> float:
    return 1 + (campaign.overlap - 1) * campaign.overlap_share


def summary(campaign: Campaign) -> dict[str, Any]:
    tallies = list(campaign.tallies.filter(count__gt=0))
    gold = [tally for tally in tallies if tally.status == Pair.Status.GOLD]
    judgments = campaign.participants.filter(is_set_aside=False).aggregate(n=Sum("labelled"))["n"] or 0
    batches = list(campaign.batches.exclude(origin=Origin.ADAPTIVE))
    queued = sum(batch.end - batch.frontier for batch in batches if batch.is_live)
    team_pace = pace(campaign=campaign)
    left = max((campaign.pair_count + queued) * labels_per_pair(campaign) - judgments, 0)
    return {
        "judgments": judgments,
        "pairs_started": campaign.pair_count,
        "pairs_queued": queued,
        "gold": sum(tally.count for tally in gold),
        "aligned": sum(tally.count for tally in gold if tally.label in campaign.aligned_labels),
        "disputed": sum(tally.count for tally in tallies if tally.status == Pair.Status.DISPUTED),
        "labels": {label: sum(t.count for t in gold if t.label == label) for label in campaign.scale},
        "decided_by": dict(sum((Counter({t.decided_by: t.count}) for t in gold), Counter())),
        "seconds_per_judgment": team_pace.seconds,
        "pace_is_measured": team_pace.is_measured,
        "hours_spent": team_pace.hours(judgments),
        "hours_left": team_pace.hours(left),
        "bands": _bands(campaign, tallies),
    }


def _bands(campaign: Campaign, tallies: list[Tally]) -> list[dict[str, Any]]:
    counts = dict(enumerate(campaign.run.band_counts if campaign.run else []))
    found = []
    for band in sorted(
        {band for band, count in counts.items() if count} | {t.band for t in tallies}, reverse=True
    ):
        own = [tally for tally in tallies if tally.band == band]
        gold = [tally for tally in own if tally.status == Pair.Status.GOLD]
        found.append(
            {
                "band": None if band == Tally.NO_BAND else band_name(band),
                "candidates": counts.get(band, 0),
                "judged": sum(tally.count for tally in own),
                "gold": sum(tally.count for tally in gold),
                "aligned": sum(tally.count for tally in gold if tally.label in campaign.aligned_labels),
                "disputed": sum(tally.count for tally in own if tally.status == Pair.Status.DISPUTED),
            }
        )
    return found


@rows.prepared()
def own(campaign: Campaign, annotator_id: int, held: list[Assignment]) -> dict[str, Any]:
    """What an annotator may know: their totals, and how far into which numbered stage their next pair is."""
    pair = next(
        (a.pair for a in held if a.pair.origin in (Origin.BAND, Origin.LIST) and a.pair.batch_id), None
    )
    stages = rows.run(
        f'SELECT p.labelled, p.skipped, b.id, b.start, b."end" FROM {rows.table(Participant)} p '
        f"LEFT JOIN {rows.table(Batch)} b ON b.campaign_id = p.campaign_id AND b.origin = %s "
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
