"""Two campaigns over one corpus: how far their gold agrees, and what each cost."""

from collections import Counter
from typing import Any

from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from annotation.models import Campaign, User
from annotation.services import task_types
from annotation.services.agreement import matrices
from annotation.services.campaigns import feeding, progress
from annotation.services.gold import blindness, reapply


def shared(first: Campaign, second: Campaign) -> QuerySet[Any]:
    """The first's pairs that are gold in both. `other` is the second's label."""
    feeding.check_comparable(first, second)
    for campaign in (first, second):
        if not _have_same_labels(first, second):
            task_types.of(campaign).require_alignment("comparison with a campaign of other labels")
        reapply.finish(campaign, bounded=True)
    twin = second.work_pairs.filter(segment_a=OuterRef("segment_a"), segment_b=OuterRef("segment_b"))
    if task_types.of(first).has_fixed_sides and task_types.of(second).has_fixed_sides:
        twin = twin.filter(is_flipped=OuterRef("is_flipped"))  # the other order is another question
    gold = first.gold_pairs
    return gold.annotate(other=Subquery(twin.values("label"))).filter(other__in=second.scheme.names)


def _have_same_labels(first: Campaign, second: Campaign) -> bool:
    return first.scale == second.scale and set(first.scheme.names) == set(second.scheme.names)


def differing(first: Campaign, second: Campaign, viewer: User | None) -> QuerySet[Any]:
    """On one scale, the pairs whose gold differs. On two scales, those that only one calls aligned."""
    both = shared(first, second).select_related("segment_a__document", "segment_b__document")
    blindness.record_gold_shown([first, second], viewer)
    if _have_same_labels(first, second):
        return both.exclude(label=F("other"))
    return both.filter(Q(label__in=first.aligned_labels) ^ Q(other__in=second.aligned_labels))


def compare(first: Campaign, second: Campaign) -> dict[str, Any]:
    cells = Counter(shared(first, second).values_list("label", "other").iterator(5000))
    costs = (
        "judgments",
        "gold",
        "aligned",
        "disputed",
        "seconds_per_judgment",
        "pace_is_measured",
        "hours_spent",
    )
    summaries = [(campaign, progress.summary(campaign)) for campaign in (first, second)]
    return {
        "campaigns": [{"name": c.name, **{key: summary[key] for key in costs}} for c, summary in summaries],
        "shared": cells.total(),
        "alignment": matrices.on_alignment(cells, first.aligned_labels, second.aligned_labels)
        if first.aligned_labels and second.aligned_labels
        else None,
        "labels": matrices.on_labels(cells, first.scheme) if _have_same_labels(first, second) else None,
        "matrix": matrices.matrix(cells, first.scheme.names, second.scheme.names),
    }
