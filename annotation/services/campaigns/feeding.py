"""A study in two phases: one campaign feeds its aligned pairs to another, which grades them."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotation.errors import Refused
from annotation.models import Assignment, Campaign, Pair, User
from annotation.services import actions, task_types
from annotation.services.campaigns import campaigns
from annotation.services.db.locks import locked
from annotation.services.gold import batches, reapply

YESES = ("gold", "any")  # pairs whose gold is aligned, or also undecided ones that anyone called aligned


def feed(*, source: Campaign, target: str, yeses: str = "gold", actor: User | None) -> dict[str, Any]:
    """Queue the source's aligned pairs in the target, which is opened with the four grades if it is new.

    Run it again as more arrive: no pair is queued twice.
    """
    task_types.of(source).require(task_types.Feature.COMPARISON)
    task_types.of(source).require_alignment("aligned pairs to feed")
    reapply.finish(source, bounded=actor is not None)
    found = [(*pair.sides, pair.score) for pair in _yeses(source, yeses).order_by("pk").iterator()]
    existing = Campaign.objects.filter(name=target, corpus=source.corpus_id).first()
    campaign = existing or campaigns.create(
        corpus=source.corpus,
        name=target,
        run=None,
        overlap=source.overlap,
        neighbours=source.neighbours,
        actor=actor,
    )
    check_comparable(source, campaign)
    with locked(campaign) as campaign:
        if added := batches.append_new(campaign, found):
            actions.record(actor, campaign.corpus_id, f"Fed {added:,} pairs from {source.name} to {target}")
    return {"target": campaign.name, "is_new": not existing, "added": added, "present": len(found) - added}


def check_comparable(first: Campaign, second: Campaign) -> None:
    if first.pk == second.pk:
        raise Refused("Both campaigns are the same one. Choose another.")
    if first.corpus_id != second.corpus_id:
        raise Refused(f"{first.name} and {second.name} are over different corpora. Choose another campaign.")
    for campaign in (first, second):
        task_types.of(campaign).require(task_types.Feature.COMPARISON)


def _yeses(source: Campaign, yeses: str) -> QuerySet[Pair]:
    if yeses not in YESES:
        raise Refused(f"Unknown choice {yeses!r}. Choose one of: {', '.join(YESES)}.")
    work = source.work_pairs
    gold = work.filter(status=Pair.Status.GOLD, label__in=source.aligned_labels)
    if yeses == "gold":
        return gold
    said_yes = Assignment.objects.counted().filter(pair=OuterRef("pk"), label__in=source.aligned_labels)
    return gold | work.exclude(status=Pair.Status.GOLD).filter(Exists(said_yes))
