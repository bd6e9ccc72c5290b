"""Each model against each person, on all the pairs that both labelled, whatever became of those pairs."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import Count, F, Q, QuerySet

from alignment_engine.agreement.models import Item, against_each, alternative_annotator_test
from alignment_engine.agreement.wording import in_words
from annotation.models import Assignment, Campaign, Pair
from annotation.services import task_types
from annotation.services.labelling import model_suggestions

Key = tuple[int, int]  # segments' row ids


def report(campaign: Campaign) -> dict[str, list[dict[str, Any]]]:
    """Only labels that people gave blind are used: one that followed a suggestion would flatter the model."""
    found: dict[str, list[dict[str, Any]]] = {"models": [], "model_tests": [], "assisted": []}
    if campaign.task not in task_types.having(task_types.Feature.COMPARISON):
        return found
    index = {name: number for number, name in enumerate(campaign.scheme.names)}
    is_aligned = [label.is_aligned for label in campaign.scheme.labels]
    models = _model_labels(campaign)
    people = _blind_labels(campaign, index) if models else {}
    for model, labels in sorted(models.items()):
        items = Counter(Item(index[labels[key]], given) for key, given in people.items() if key in labels)
        found["models"] += ({"model": model, **row} for row in against_each(items, is_aligned))
        found["model_tests"].append({"model": model, **alternative_annotator_test(items, is_aligned)})
    assisted = _given(campaign).exclude(suggested_by="").filter(is_set_aside=False)
    counts = {"labels": Count("pk"), "followed": Count("pk", filter=Q(label=F("suggested_label")))}
    for row in assisted.values(model=F("suggested_by")).annotate(**counts).order_by("model"):
        labels = models.get(row["model"], {})
        blind = [
            label == index[labels[key]]
            for key, given in people.items()
            if key in labels and model_suggestions.stays_blind(campaign, key)
            for _, label in given
        ]
        found["assisted"].append({**row, "blind_labels": len(blind), "blind_same": sum(blind)})
    return found


def as_text(report: dict[str, Any]) -> str:
    lines = []
    for test in report["model_tests"]:
        lines += ["", f"The model {test['model']}, by Cohen's kappa"]
        for row in (row for row in report["models"] if row["model"] == test["model"]):
            lines.append(f"  With {row['annotator']}  {in_words('kappa', row['kappa'])}")
            lines.append(
                f"    {row['annotator']} with other people  {in_words('kappa', row['people_kappa'])}"
            )
        verdict = {True: "Passed.", False: "Failed.", None: "Undefined."}[test["passed"]]
        lines.append(f"  Alternative annotator test  {verdict} {test['reason'] or ''}".rstrip())
    template = (
        "Assisted by {model}, and in no figure above: {labels:,} labels, of which {followed:,} follow it. "
        "On the blind share, {blind_same:,} of {blind_labels:,} match it."
    )
    for row in report["assisted"]:
        lines += ["", template.format(**row)]
    return "".join(f"\n{line}" for line in lines)


def _given(campaign: Campaign) -> QuerySet[Assignment]:
    return campaign.assignments.filter(state=Assignment.State.LABELLED, pair__purpose=Pair.Purpose.WORK)


def _model_labels(campaign: Campaign) -> dict[str, dict[Key, str]]:
    """Predictions, and the labels that models' accounts gave as annotators."""
    by_accounts = _given(campaign).filter(annotator__is_model=True)
    found: dict[str, dict[Key, str]] = defaultdict(dict)
    for rows in (
        by_accounts.values_list("annotator__username", "pair__segment_a", "pair__segment_b", "label"),
        campaign.predictions.exclude(label="").values_list("model", "segment_a", "segment_b", "label"),
    ):
        for model, a, b, label in rows.iterator(5000):
            found[model][a, b] = label
    return found


def _blind_labels(campaign: Campaign, index: dict[str, int]) -> dict[Key, tuple[tuple[str, int], ...]]:
    given = _given(campaign).filter(annotator__is_model=False, is_set_aside=False).exclude(blind_label="")
    rows = given.values_list("annotator__username", "pair__segment_a", "pair__segment_b", "blind_label")
    found = defaultdict(list)
    for name, a, b, label in rows.iterator(5000):
        found[a, b].append((name, index[label]))
    return {key: tuple(sorted(labels)) for key, labels in found.items()}
