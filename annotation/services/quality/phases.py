"""Two campaigns over one corpus: the first feeds its yeses to the second, or the two are compared."""

from collections import Counter
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery

from annotation.errors import Refused
from annotation.models import Assignment, Campaign, Origin, Pair, User
from annotation.services import actions
from annotation.services.labelling import batches, campaigns, progress
from annotation.services.labelling.locks import locked
from annotation.services.quality import matrices
from annotation.services.ranking import verdicts
from annotation.services.scores import candidates

YESES = ("gold", "any")  # pairs whose gold is aligned, or also undecided ones that anyone called aligned


def feed(*, source: Campaign, target: str, yeses: str = "gold", actor: User | None) -> dict[str, Any]:
    """Queue the source's aligned pairs in the target, which is opened with the four grades if it is new.

    Run it again as more arrive: no pair is queued twice.
    """
    if source.task != Campaign.Task.PAIRS:
        raise Refused(f"Only a campaign of pairs can feed another, and {source.name} is not one.")
    found = list(
        _yeses(source, yeses).order_by("pk").values_list("segment_a", "segment_b", "is_flipped", "score")
    )
    existing = Campaign.objects.filter(name=target, corpus=source.corpus_id).first()
    campaign = existing or campaigns.create(
        corpus=source.corpus, name=target, run=None, overlap=source.overlap, actor=actor
    )
    _check_comparable(source, campaign)
    with locked(campaign) as campaign:
        present = _present(campaign)
        new = [
            (b, a, score) if flip else (a, b, score) for a, b, flip, score in found if (a, b) not in present
        ]
        if new:
            left, right, scores = zip(*new, strict=True)
            scored = [float("nan") if score is None else score for score in scores]
            batches.append(campaign, Origin.LIST, candidates.pack(left, right, scored))
            words = f"Fed {len(new):,} pairs from {source.name} to {campaign.name}"
            actions.record(actor, campaign.corpus_id, words)
    return {
        "target": campaign.name,
        "is_new": not existing,
        "added": len(new),
        "present": len(found) - len(new),
    }


def _yeses(source: Campaign, yeses: str) -> QuerySet[Pair]:
    if yeses not in YESES:
        raise Refused(f"Unknown choice {yeses!r}. Choose one of: {', '.join(YESES)}.")
    work = verdicts.work(source)
    gold = work.filter(status=Pair.Status.GOLD, label__in=source.aligned_labels)
    if yeses == "gold":
        return gold
    said_yes = Assignment.objects.counted().filter(pair=OuterRef("pk"), label__in=source.aligned_labels)
    return gold | work.exclude(status=Pair.Status.GOLD).filter(Exists(said_yes))


def _present(campaign: Campaign) -> set[tuple[int, int]]:
    present = set(campaign.pairs.values_list("segment_a", "segment_b"))
    for batch in campaign.batches.filter(origin=Origin.LIST, is_live=True):
        queued = candidates.read(batch.candidates_id, batch.frontier, batch.end)
        present.update((min(c.left, c.right), max(c.left, c.right)) for c in queued)
    return present


def _check_comparable(first: Campaign, second: Campaign) -> None:
    if first.pk == second.pk:
        raise Refused("Both campaigns are the same one. Choose another.")
    if first.corpus_id != second.corpus_id or {first.task, second.task} != {Campaign.Task.PAIRS}:
        raise Refused(
            f"{first.name} and {second.name} must both be campaigns of pairs, over the same corpus."
        )


def shared(first: Campaign, second: Campaign) -> QuerySet[Any]:
    """The first's pairs that are gold in both. `other` is the second's label."""
    _check_comparable(first, second)
    twin = verdicts.work(second).filter(segment_a=OuterRef("segment_a"), segment_b=OuterRef("segment_b"))
    gold = verdicts.work(first).filter(status=Pair.Status.GOLD)
    return gold.annotate(other=Subquery(twin.values("label"))).filter(other__in=second.scale)


def differing(first: Campaign, second: Campaign) -> QuerySet[Any]:
    """On one scale, the pairs whose gold differs. On two scales, those that only one calls aligned."""
    both = shared(first, second).select_related("segment_a", "segment_b")
    if first.scale == second.scale:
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
        "alignment": matrices.on_alignment(cells, first.aligned_labels, second.aligned_labels),
        "labels": matrices.agreement(cells, first.scale) if first.scale == second.scale else None,
        "matrix": matrices.matrix(cells, first.scale, second.scale),
    }
