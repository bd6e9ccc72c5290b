"""Models' predictions, kept apart from the people's labels and scored against their gold."""

from collections import Counter
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, OuterRef, Subquery

from annotation.errors import NotFound
from annotation.models import Campaign, User
from annotation.services import actions
from annotation.services.agreement import matrices


@transaction.atomic
def remove(*, campaign: Campaign, model: str, actor: User | None) -> None:
    if not campaign.predictions.filter(model=model).delete()[0]:
        raise NotFound(f"The campaign {campaign.name} has no predictions by {model!r}.")
    actions.record(actor, campaign.corpus_id, f"In {campaign.name}, removed the predictions of {model}")


def scores(campaign: Campaign) -> list[dict[str, Any]]:
    """Each model against the gold. A pair that is not gold yet says nothing about a model."""
    totals = campaign.predictions.values_list("model").annotate(Count("pk")).order_by("model")
    return [{"model": model, "predictions": count, **_score(campaign, model)} for model, count in totals]


def _score(campaign: Campaign, model: str) -> dict[str, Any]:
    same = campaign.work_pairs.filter(segment_a=OuterRef("segment_a"), segment_b=OuterRef("segment_b"))
    rows = campaign.predictions.filter(model=model).annotate(gold=Subquery(same.values("label")))
    # Only a gold pair has a label.
    scored = [row for row in rows.values_list("gold", "label", "score").iterator(5000) if row[0]]
    cells = Counter((gold, label) for gold, label, _ in scored if label)
    aligned = campaign.aligned_labels
    binary = matrices.on_alignment(cells, aligned, aligned)
    hits, missed, wrong = binary["both"], binary["only_first"], binary["only_second"]
    return {
        "with_gold": len(scored),
        "labels": matrices.agreement(cells, campaign.scale),
        "precision": hits / (hits + wrong) if hits + wrong else None,
        "recall": hits / (hits + missed) if hits + missed else None,
        "f1": 2 * hits / (2 * hits + missed + wrong) if hits + missed + wrong else None,
        "auc": _auc([(score, gold in aligned) for gold, _, score in scored if score is not None]),
        "matrix": matrices.matrix(cells, campaign.scale, campaign.scale),
    }


def _auc(scored: list[tuple[float, bool]]) -> float | None:
    """The chance that an aligned pair outscores another pair. A tie counts half."""
    yes, no = (np.sort([score for score, aligned in scored if aligned == kind]) for kind in (True, False))
    if not len(yes) or not len(no):
        return None
    below = np.searchsorted(no, yes, side="left") + np.searchsorted(no, yes, side="right")
    return float(below.sum() / (2 * len(yes) * len(no)))
