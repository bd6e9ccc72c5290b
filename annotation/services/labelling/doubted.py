"""Gold that a model confidently disagrees with. It stays gold; an adjudicator may take a second look."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models import Campaign, Pair, Prediction

MIN_CONFIDENCE = 0.8


def listed(campaign: Campaign) -> QuerySet[Pair]:
    """A ruling takes a pair off the list, whichever way it goes."""
    if not campaign.predictions.exists():
        return Pair.objects.none()
    aligned = Q(label__in=campaign.aligned_labels)
    same = _labelled(campaign).filter(segment_a=OuterRef("segment_a"), segment_b=OuterRef("segment_b"))
    other_label = same.filter(~Q(label=OuterRef("label")), confidence__gte=MIN_CONFIDENCE)
    # An imported score may be the chance of "aligned" or of the label. Either way, a sure one is extreme.
    sure = same.filter(Q(score=None) | Q(score__gte=MIN_CONFIDENCE) | Q(score__lte=1 - MIN_CONFIDENCE))
    other_side = Q(aligned, Exists(sure.exclude(aligned))) | Q(~aligned, Exists(sure.filter(aligned)))
    voted = campaign.gold_pairs.exclude(decided_by__in=["adjudication", "known"])
    return voted.filter(Q(Exists(other_label)) | other_side)


def opinions(campaign: Campaign, pairs: Sequence[Pair]) -> dict[int, list[dict[str, Any]]]:
    """The models' labels by the pair's row id, in the shape of people's that do not count."""
    row_ids = {(pair.segment_a_id, pair.segment_b_id): pair.pk for pair in pairs}
    rows = _labelled(campaign).filter(
        segment_a__in={a for a, _ in row_ids}, segment_b__in={b for _, b in row_ids}
    )
    found = defaultdict(list)
    for row in rows.defer("prompt", "reply").order_by("model"):
        if row_id := row_ids.get((row.segment_a_id, row.segment_b_id)):
            comment = "" if row.confidence is None else f"{row.confidence:.0%} sure"
            found[row_id].append(
                {
                    "annotator": f"{row.model} (model)",
                    "label": row.label,
                    "comment": comment,
                    "counted": False,
                }
            )
    return found


def _labelled(campaign: Campaign) -> QuerySet[Prediction]:
    return campaign.predictions.exclude(label="")
