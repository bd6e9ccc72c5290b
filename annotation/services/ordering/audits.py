"""Draw a random sample of the unjudged pairs into the queue, and estimate recall from its labels."""

import secrets
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet

from annotation.errors import Conflict, Refused
from annotation.models import Audit, AuditPair, Campaign, Job, Origin, Pair, User
from annotation.services import actions, task_types
from annotation.services.db import bulk
from annotation.services.db.locks import locked
from annotation.services.gold import batches
from annotation.services.jobs import jobs
from annotation.services.ordering import provisional_labels

DEFAULT_SIZE = 600
MAX_SIZE = 20_000
MIN_JUDGED = 50  # with fewer, the estimate would be little but its assumptions
_LOOKUP_BATCH_SIZE = 100


def start(
    *, campaign: Campaign, size: int = DEFAULT_SIZE, seed: int | None = None, actor: User | None
) -> Job:
    if not 1 <= size <= MAX_SIZE:
        raise Refused(f"An audit takes 1 to {MAX_SIZE:,} pairs, not {size}. {DEFAULT_SIZE} is a usual size.")
    if seed is not None and not 0 <= seed < 2**31:
        raise Refused(f"The seed is {seed}. Give a whole number from 0 to {2**31 - 1}.")
    task_types.of(campaign).require(task_types.Feature.ORDERING)
    if campaign.run_id is None:
        raise Refused(f"An audit needs a campaign that was opened on a run. {campaign.name} was not.")
    with locked(campaign) as campaign:
        if jobs_of(campaign).filter(state__in=Job.UNFINISHED).exists():
            raise Conflict("An audit is being drawn already. Wait for it.")
        _check_none_is_live(campaign)
        actions.record(actor, campaign.corpus_id, f"In {campaign.name}, added an audit of {size:,} pairs")
        return jobs.enqueue(
            draw,
            corpus_id=campaign.corpus_id,
            title=f"Drawing an audit for {campaign.name}",
            subject=campaign.subject,
            campaign_id=campaign.pk,
            size=size,
            seed=secrets.randbelow(2**31) if seed is None else seed,
        )


def _check_none_is_live(campaign: Campaign) -> None:
    if campaign.batches.filter(origin=Origin.AUDIT, is_live=True).exists():
        raise Conflict("The last audit still has pairs in the queue. Let the team finish it, or stop it.")


def stop(*, campaign: Campaign, actor: User | None) -> None:
    """The sample is shuffled, so the part that was handed out is a random sample too, and still counts."""
    with locked(campaign) as campaign:
        if not campaign.batches.filter(origin=Origin.AUDIT, is_live=True).exists():
            raise Conflict("No audit has pairs left in the queue.")
        batches.retire(campaign, Origin.AUDIT)
        campaign.version += 1
        actions.record(actor, campaign.corpus_id, f"In {campaign.name}, stopped the audit")


def jobs_of(campaign: Campaign) -> QuerySet[Job]:
    return jobs.of(draw, campaign.subject)


def draw(work: jobs.Work, campaign_id: int, size: int, seed: int) -> None:
    from annotation.services.ordering import rankers  # the ranker loads SciPy, which pages do not need

    campaign = Campaign.objects.get(pk=campaign_id)
    with rankers.fitted_ranker(campaign) as fitted:
        sample = fitted.prepared.ranker.draw_audit(size, seed, exclude=fitted.taken)
        if not sample.pairs:
            raise Refused("Every pair in scope has been handed out already, so there is nothing to audit.")
        records = fitted.prepared.scored(sample.pairs)
    sides = [sorted(map(int, pair)) for pair in sample.pairs]
    with locked(campaign) as campaign, work.finishing({"size": len(sides)}):
        _check_none_is_live(campaign)
        audit = Audit.objects.create(
            campaign=campaign,
            batch=batches.append(campaign, Origin.AUDIT, records),
            seed=seed,
            stratum_sizes=sample.stratum_sizes,
            pairs_before=fitted.work_pairs,
        )
        drawn = zip(sides, sample.strata, sample.probabilities, strict=True)
        AuditPair.objects.bulk_create(
            AuditPair(
                audit=audit, position=i, segment_a_id=a, segment_b_id=b, stratum=stratum, probability=chance
            )
            for i, ((a, b), stratum, chance) in enumerate(drawn)
        )
        campaign.version += 1


def latest_estimate(campaign: Campaign) -> dict[str, Any] | None:
    """From the newest audit that has enough labels. It follows the labels as they stand now."""
    for audit in campaign.audits.select_related("batch").order_by("-pk"):
        if found := estimate(campaign, audit):
            return found
    return None


def outcomes(campaign: Campaign, audit: Audit) -> dict[tuple[int, int], bool | None]:
    """Whether each sampled pair whose turn has come is aligned. None where it has no label yet.

    The ordinary queue may reach a later one sooner, but it favours likely pairs, so those wait their turn.
    """
    reached = list(
        audit.pairs.filter(position__lt=audit.batch.frontier).values_list("segment_a", "segment_b")
    )
    row_ids = []
    for some in map(set, bulk.chunks(reached, _LOOKUP_BATCH_SIZE)):
        near = campaign.work_pairs.filter(
            segment_a__in={a for a, _ in some}, segment_b__in={b for _, b in some}
        )
        row_ids += [pk for pk, a, b in near.values_list("pk", "segment_a", "segment_b") if (a, b) in some]
    return {v.sides: v.aligned for v in provisional_labels.of(campaign, Pair.objects.filter(pk__in=row_ids))}


def status(campaign: Campaign, audit: Audit) -> dict[str, Any]:
    return _status(audit, outcomes(campaign, audit))


def _status(audit: Audit, known: dict[tuple[int, int], bool | None]) -> dict[str, Any]:
    return {
        "audit": audit.pk,
        "drawn": audit.created.isoformat(),
        "seed": audit.seed,
        "size": audit.batch.end,
        "population": sum(audit.stratum_sizes),
        "queued": audit.batch.end - audit.batch.frontier if audit.batch.is_live else 0,
        "judged": sum(label is not None for label in known.values()),
        "aligned": sum(bool(label) for label in known.values()),
        "is_complete": not audit.batch.is_live and None not in known.values(),
    }


def estimate(campaign: Campaign, audit: Audit) -> dict[str, Any] | None:
    from alignment_engine.ranking.audit import Audit as Sample

    known = outcomes(campaign, audit)
    progress = _status(audit, known)
    is_whole = progress["is_complete"] and audit.batch.frontier == audit.batch.end
    if progress["judged"] < (1 if is_whole else MIN_JUDGED):
        return None
    work = campaign.work_pairs
    first_later = work.order_by("pk").values_list("pk", flat=True)[
        audit.pairs_before : audit.pairs_before + 1
    ]
    edge = next(iter(first_later), 2**63 - 1)
    found = provisional_labels.count_aligned(campaign, work.filter(pk__lt=edge))
    drawn = list(audit.pairs.order_by("position").values_list("segment_a", "segment_b", "stratum"))
    sample = Sample(
        [(str(a), str(b)) for a, b, _ in drawn],
        [stratum for *_, stratum in drawn],
        audit.stratum_sizes,
        found,
    )
    result = sample.estimate(
        [(str(a), str(b)) for (a, b), label in known.items() if label],
        judged=[(str(a), str(b)) for (a, b), label in known.items() if label is not None],
    )
    since = provisional_labels.count_aligned(campaign, work.filter(pk__gte=edge))
    left = {f"left{end}": max(getattr(result, f"missed{end}") - since, 0) for end in ("", "_low", "_high")}
    return {**asdict(result), **progress, "found_since": since, **left}
