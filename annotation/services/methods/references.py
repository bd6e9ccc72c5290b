"""A campaign's gold, in the form that the engine scores against."""

from alignment_engine.evaluation.reference import Reference
from annotation.errors import Refused
from annotation.models import Campaign, Origin, Pair
from annotation.services.labelling import labels


def of_campaign(campaign: Campaign, ids: set[str]) -> Reference:
    """`ids` are the segments in use. Gold about any other is left out, with a warning."""
    decided = campaign.pairs.filter(purpose=Pair.Purpose.WORK, status=Pair.Status.GOLD)
    gold, stale = Reference(judged_only=True), 0
    if campaign.task == Campaign.Task.PAIRS:
        gold.labels = ["not aligned", *campaign.aligned_labels]
        gold.origin = _origin(campaign)
    grades = {label: grade for grade, label in enumerate(campaign.aligned_labels, 1)}
    for a, b, stored in decided.values_list("segment_a__key", "segment_b__key", "label").iterator(5000):
        label = labels.decode(campaign, stored)
        if not ids.issuperset([a, b, *(label if campaign.task == Campaign.Task.SOURCES else ())]):
            stale += 1
        elif campaign.task == Campaign.Task.PAIRS:
            gold.pairs[a, b] = grades.get(label, 0)
        elif campaign.task == Campaign.Task.TOPICS:
            gold.topics[a] = label
        else:
            gold.settled.add(a)
            gold.pairs |= {(a, source): 1 for source in label}
    if not (gold.pairs or gold.settled or gold.topics):
        raise Refused(
            f"The campaign {campaign.name} has no gold yet. Finish or adjudicate some labels first."
        )
    if stale:
        gold.warnings.append(f"Gold labels left out, as a segment was excluded or replaced since: {stale:,}.")
    if campaign.participants.filter(annotator__is_model=True, labelled__gt=0).exists():
        gold.warnings.append(f"The gold of {campaign.name} is model-labelled, wholly or in part.")
    return gold


def _origin(campaign: Campaign) -> str:
    run = campaign.run
    if run is None:
        return ""
    method = f"{run.method} {run.model or run.weight} {run.metric}"
    if campaign.pairs.filter(origin=Origin.ADAPTIVE).exists():
        return f"the adaptive order, which starts from the scores of {method} and others"
    # A campaign that has judged every pair in scope owes nothing to the method that ordered them.
    decided = campaign.pairs.filter(purpose=Pair.Purpose.WORK, status=Pair.Status.GOLD)
    return "" if decided.count() >= run.pair_count else f"the highest-scoring candidates of {method}"
