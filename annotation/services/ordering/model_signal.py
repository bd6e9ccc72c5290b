"""Models' predictions, as the chances that the ranker weighs against the people's labels."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Max, Q, Sum

from annotation.models import Campaign, Job

MAX_MODELS = 4
_UNSTATED_CONFIDENCE = 0.9


def summary(campaign: Campaign) -> list[tuple[Any, ...]]:
    """The models with the most labels, each with figures that change when its predictions do."""
    aligned = Sum("pk", filter=Q(label__in=campaign.aligned_labels))
    rows = campaign.predictions.exclude(label="").values_list("model")
    counted = rows.annotate(count=Count("pk"), last=Max("pk"), scores=Sum("score"), aligned=aligned)
    return [
        (model, count, last, round(scores or 0, 6), aligned)
        for model, count, last, scores, aligned in counted.order_by("-count", "model")[:MAX_MODELS]
    ]


def is_growing(campaign: Campaign) -> bool:
    subjects = [setup.subject for setup in campaign.model_setups.only("pk")]
    return Job.objects.filter(subject__in=subjects, state=Job.State.RUNNING).exists()


def chances(campaign: Campaign, model: str) -> Iterator[tuple[str, str, float]]:
    aligned = campaign.aligned_labels
    rows = campaign.predictions.filter(model=model).exclude(label="")
    for a, b, label, score, confidence in rows.values_list(
        "segment_a", "segment_b", "label", "score", "confidence"
    ).iterator(5000):
        if confidence is None or score is None:
            # A file's score may be the chance of "aligned", the chance of its label, or no chance at all.
            sure = max(score, 1 - score) if score is not None and 0 <= score <= 1 else _UNSTATED_CONFIDENCE
            score = sure if label in aligned else 1 - sure
        yield str(a), str(b), score
