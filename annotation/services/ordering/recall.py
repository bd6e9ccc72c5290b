"""What a campaign has found for the judgments spent, and what its audit says is still missing."""

from datetime import timedelta
from typing import Any

import numpy as np
from django.utils import timezone

from annotation.models import Campaign, Origin, RecallReport
from annotation.services.gold import pace, reapply
from annotation.services.jobs import jobs
from annotation.services.ordering import estimates, provisional_labels

RECENT_PAIRS = 200  # pairs
_MAX_PAIRS_ON_REQUEST = 10_000  # pairs; a larger campaign's report comes from a job
_MIN_REPORT_INTERVAL = timedelta(minutes=1)
_POINTS, _STRETCHES = 120, 20


def report(campaign: Campaign) -> dict[str, Any]:
    """Quick at any size. A large campaign gets its last report, with `is_current` false while one is due."""
    reapply.finish(campaign, bounded=True)
    if campaign.pair_count <= _MAX_PAIRS_ON_REQUEST:
        return {**_compute(campaign), "is_current": True}
    stored = RecallReport.objects.filter(campaign=campaign).first()
    # Version 0.1 stored reports with no list of audits.
    is_current = stored is not None and stored.version == campaign.version and "audits" in stored.report
    if not is_current and (stored is None or stored.created < timezone.now() - _MIN_REPORT_INTERVAL):
        jobs.enqueue(
            refresh,
            corpus_id=campaign.corpus_id,
            title=f"Counting what {campaign.name} has found",
            subject=f"recall:{campaign.pk}",
            once=True,
            campaign_id=campaign.pk,
        )
    last = stored.report if stored else {**_yields(campaign, []), "estimate": None, "as_of": None}
    return {"audits": [], **last, "is_current": is_current}


def refresh(work: jobs.Work, campaign_id: int) -> None:
    campaign = Campaign.objects.get(pk=campaign_id)
    reapply.finish(campaign)
    values = {"version": campaign.version, "report": _compute(campaign), "created": timezone.now()}
    with work.finishing():
        RecallReport.objects.update_or_create(campaign=campaign, defaults=values)


def _compute(campaign: Campaign) -> dict[str, Any]:
    judged = [
        (label.judgments, label.aligned, label.origin == Origin.AUDIT)
        for label in provisional_labels.of(campaign, campaign.work_pairs)
        if label.aligned is not None
    ]
    audits = estimates.of_all(campaign)
    return {
        **_yields(campaign, judged),
        "estimate": estimates.quoted(audits),
        "audits": audits,
        "as_of": timezone.now().isoformat(),
    }


def _yields(campaign: Campaign, judged: list[tuple[int, bool, bool]]) -> dict[str, Any]:
    """`judged` has each pair's judgments, whether it is aligned, and whether an audit chose it."""
    votes, aligned, audited = np.array(judged, dtype=np.int64).reshape(-1, 3).T
    spent, found = np.r_[0, votes.cumsum()], np.r_[0, aligned.cumsum()]
    marks = np.unique(np.linspace(0, len(judged), _POINTS).round().astype(int))
    # An audit's pairs are random, and would make the order look worse than it is.
    ordered = np.flatnonzero(audited == 0)
    recent = aligned[ordered[-RECENT_PAIRS:]]
    stretches = np.array_split(ordered, min(max(len(ordered) // 25, 1), _STRETCHES)) if len(ordered) else []
    team_pace = pace.of(campaign=campaign)
    hours_per_pair = team_pace.hours(pace.labels_per_pair(campaign))
    return {
        "pairs": len(judged),
        "judgments": int(spent[-1]),
        "found": int(found[-1]),
        "curve": np.c_[spent[marks], found[marks]].tolist(),
        "yields": [[int(spent[part[-1] + 1]), float(aligned[part].mean())] for part in stretches],
        "recent_pairs": len(recent),
        "recent_found": int(recent.sum()),
        "recent_yield": float(recent.mean()) if len(recent) else None,
        "seconds_per_judgment": team_pace.seconds,
        "pace_is_measured": team_pace.is_measured,
        "hours_spent": team_pace.hours(int(spent[-1])),
        "hours_per_find": hours_per_pair / float(recent.mean()) if recent.any() else None,
    }
