"""What labelling costs: a team's seconds per judgment, and a campaign's judgments per pair."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Sum

from annotation.models import Campaign, Participant

DEFAULT_SECONDS = 21.0  # per pair, until a team has a pace of its own
LONG_HOURS = 8  # of labelling for one annotator; beyond it, the adaptive order is worth a mention
_MIN_TIMED_LABELS = 20


@dataclass(frozen=True)
class Pace:
    seconds: float  # per judgment
    is_measured: bool

    def hours(self, judgments: float) -> float:
        return judgments * self.seconds / 3600


def of(**where: Any) -> Pace:
    """The pace of the participants that `where` selects, such as `campaign=` or `campaign__corpus=`."""
    people = Participant.objects.filter(annotator__is_model=False, **where)
    totals = people.aggregate(seconds=Sum("seconds"), timed=Sum("timed"))
    if (totals["timed"] or 0) < _MIN_TIMED_LABELS:
        return Pace(DEFAULT_SECONDS, is_measured=False)
    return Pace(totals["seconds"] / totals["timed"], is_measured=True)


def labels_per_pair(campaign: Campaign) -> float:
    return 1 + (campaign.overlap - 1) * campaign.overlap_share
