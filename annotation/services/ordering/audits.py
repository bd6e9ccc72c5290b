"""Draw a random sample of the unjudged pairs into the queue. `estimates` reads its labels."""

import secrets

from django.db.models import QuerySet

from annotation.errors import Conflict, Refused
from annotation.models import Audit, AuditPair, Campaign, Job, Origin, User
from annotation.services import actions, task_types
from annotation.services.db.locks import locked
from annotation.services.gold import batches
from annotation.services.jobs import jobs

DEFAULT_SIZE = 600
MAX_SIZE = 20_000


def start(
    *, campaign: Campaign, size: int = DEFAULT_SIZE, seed: int | None = None, actor: User | None
) -> Job:
    if not 1 <= size <= MAX_SIZE:
        raise Refused(f"An audit takes 1 to {MAX_SIZE:,} pairs, not {size}. {DEFAULT_SIZE} is a usual size.")
    if seed is not None and not 0 <= seed < 2**31:
        raise Refused(f"The seed is {seed}. Give a whole number from 0 to {2**31 - 1}.")
    task_types.of(campaign).require(task_types.Feature.ORDERING)
    if campaign.run_id is None:
        raise Refused(
            f"An audit needs a campaign that was opened on a run. {campaign.name} was not. "
            "Your own file of scores can make a run."
        )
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
    run_id = campaign.run_id
    with rankers.fitted_ranker(campaign) as fitted:
        sample = fitted.prepared.ranker.draw_audit(size, seed, exclude=fitted.taken)
        if not sample.pairs:
            raise Refused("Every pair in scope has been handed out already, so there is nothing to audit.")
        records = fitted.prepared.scored(sample.pairs)
    sides = [sorted(map(int, pair)) for pair in sample.pairs]
    with locked(campaign) as campaign, work.finishing({"size": len(sides)}):
        _check_none_is_live(campaign)
        if campaign.run_id != run_id:
            raise Conflict(f"{campaign.name} was extended while the audit was being drawn. Try again.")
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
