"""How far a campaign has come, from its counters alone."""

from collections import Counter
from typing import Any

from django.db.models import Sum

from alignment_engine.candidates.bands import band_name
from annotation.models import Campaign, Origin, Pair, Tally
from annotation.services import task_types
from annotation.services.gold import pace


def summary(campaign: Campaign) -> dict[str, Any]:
    scheme = task_types.of(campaign).summary_scheme
    tallies = list(campaign.tallies.filter(count__gt=0))
    aligned = scheme.aligned_labels
    gold = [tally for tally in tallies if tally.status == Pair.Status.GOLD]
    judgments = campaign.participants.filter(is_set_aside=False).aggregate(n=Sum("labelled"))["n"] or 0
    batches = list(campaign.batches.exclude(origin=Origin.ADAPTIVE))
    queued = sum(batch.end - batch.frontier for batch in batches if batch.is_live)
    team_pace = pace.of(campaign=campaign)
    left = max((campaign.pair_count + queued) * pace.labels_per_pair(campaign) - judgments, 0)
    return {
        "judgments": judgments,
        "pairs_started": campaign.pair_count,
        "pairs_queued": queued,
        "gold": sum(tally.count for tally in gold),
        "aligned": sum(tally.count for tally in gold if tally.label in aligned),
        "disputed": sum(tally.count for tally in tallies if tally.status == Pair.Status.DISPUTED),
        "labels": {label: sum(t.count for t in gold if t.label == label) for label in scheme.scale},
        "decided_by": dict(sum((Counter({t.decided_by: t.count}) for t in gold), Counter())),
        "seconds_per_judgment": team_pace.seconds,
        "pace_is_measured": team_pace.is_measured,
        "hours_spent": team_pace.hours(judgments),
        "hours_left": team_pace.hours(left),
        "bands": _bands(campaign, tallies, aligned),
    }


def _bands(campaign: Campaign, tallies: list[Tally], aligned: list[str]) -> list[dict[str, Any]]:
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
                "aligned": sum(tally.count for tally in gold if tally.label in aligned),
                "disputed": sum(tally.count for tally in own if tally.status == Pair.Status.DISPUTED),
            }
        )
    return found
