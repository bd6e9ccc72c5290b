"""How far a campaign has come. Finished pairs are many, so their counts come from the tallies."""

from collections import Counter
from typing import Any

from alignment_engine.candidates.bands import band_name
from annotation.models import Campaign, Origin, Pair, Tally
from annotation.services import task_types
from annotation.services.gold import events, pace
from annotation.services.labelling import unfinished


def summary(campaign: Campaign) -> dict[str, Any]:
    scheme = task_types.of(campaign).summary_scheme
    tallies = list(campaign.tallies.filter(count__gt=0))
    aligned = scheme.aligned_labels
    gold = [tally for tally in tallies if tally.status == Pair.Status.GOLD]
    people = list(campaign.participants.all())
    judgments = sum(person.judgments for person in people if not person.is_set_aside)
    check_answers = sum(person.check_answers for person in people if not person.is_set_aside)
    batches = list(campaign.batches.exclude(origin=Origin.ADAPTIVE))
    queued = sum(batch.end - batch.frontier for batch in batches if batch.is_live)
    team_pace = pace.of(campaign=campaign)
    left = queued * pace.labels_per_pair(campaign) + unfinished.labels_missing(campaign)
    return {
        "judgments": judgments,
        "check_answers": check_answers,
        "judgments_set_aside": sum(person.judgments for person in people if person.is_set_aside),
        "pairs_started": campaign.pair_count,
        "pairs_queued": queued,
        "gold": sum(tally.count for tally in gold),
        "aligned": sum(tally.count for tally in gold if tally.label in aligned),
        "disputed": sum(tally.count for tally in tallies if tally.status == Pair.Status.DISPUTED),
        "skipped": unfinished.skipped(campaign).count(),
        "stuck": unfinished.stuck(campaign).count(),
        "withdrawn": unfinished.withdrawn(campaign).count(),
        "gold_changes": events.gold_changes(campaign).count(),
        "rules_pending": campaign.reapply_after is not None,
        "labels": {label: sum(t.count for t in gold if t.label == label) for label in scheme.names},
        "decided_by": dict(sum((Counter({t.decided_by: t.count}) for t in gold), Counter())),
        "seconds_per_judgment": team_pace.seconds,
        "pace_is_measured": team_pace.is_measured,
        "hours_spent": team_pace.hours(judgments + check_answers),
        "hours_left": team_pace.hours(left),
        "bands": _bands(campaign, tallies, aligned),
    }


def _bands(campaign: Campaign, tallies: list[Tally], aligned: list[str]) -> list[dict[str, Any]]:
    counts = dict(enumerate(campaign.candidates_per_band))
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
