"""Models' predictions, kept apart from the people's labels and scored against their gold."""

from collections import Counter
from typing import Any

import numpy as np
from django.db.models import Count, OuterRef, Subquery

from annotation.errors import NotFound
from annotation.models import Campaign, Job, User
from annotation.services import actions
from annotation.services.agreement import matrices
from annotation.services.db.locks import locked
from annotation.services.ordering import adaptive


def remove(*, campaign: Campaign, model: str, actor: User | None) -> None:
    """A job of the model's stops. Labels that it assisted stay marked."""
    with locked(campaign) as campaign:
        setups = campaign.model_setups.filter(name=model)
        Job.objects.filter(subject__in=[setup.subject for setup in setups]).delete()
        if not campaign.predictions.filter(model=model).delete()[0] + setups.delete()[0]:
            raise NotFound(f"The campaign {campaign.name} has no predictions by {model!r}.")
        Campaign.objects.filter(pk=campaign.pk, suggesting_model=model).update(suggesting_model="")
        campaign.version += 1
        adaptive.labels_changed(campaign)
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
    scored_by_number = [(gold in aligned, score) for gold, _, score in scored if score is not None]
    return {
        "with_gold": len(scored),
        "labels": matrices.on_labels(cells, campaign.scheme),
        **_alignment_scores(cells, aligned),
        "auc": _auc(scored_by_number),
        "matrix": matrices.matrix(cells, campaign.scheme.names, campaign.scheme.names),
    }


def _alignment_scores(cells: Counter[tuple[str, str]], aligned: list[str]) -> dict[str, float | None]:
    """Precision, recall and F1 on aligned or not, from the count of each (gold, predicted) label."""
    from sklearn.metrics import precision_recall_fscore_support  # slow to import

    values = [np.nan] * 3
    if cells and aligned:
        truth, predicted = np.isin(list(cells), aligned).T
        *values, _ = precision_recall_fscore_support(
            truth, predicted, sample_weight=list(cells.values()), average="binary", zero_division=np.nan
        )
    named = zip(("precision", "recall", "f1"), values, strict=True)
    return {name: None if np.isnan(value) else float(value) for name, value in named}


def _auc(scored: list[tuple[bool, float]]) -> float | None:
    """The area under the ROC curve, from each pair's alignment and score. It needs pairs of both kinds."""
    from sklearn.metrics import roc_auc_score

    truth = [is_aligned for is_aligned, _ in scored]
    return float(roc_auc_score(truth, [score for _, score in scored])) if len(set(truth)) == 2 else None
