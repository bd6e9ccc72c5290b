"""Open campaigns and change their rules."""

from collections.abc import Sequence
from typing import Any

from django.db import IntegrityError, transaction

from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Batch, Campaign, Corpus, Guidelines, Job, Role, Run, User
from annotation.services import actions
from annotation.services.labelling import batches, gold, labels
from annotation.services.labelling.locks import locked
from annotation.services.names import checked_name
from annotation.services.operation import jobs
from annotation.services.ranking import adaptive

MOST_OVERLAP = 100
_DECIDING_RULES = {"overlap", "overlap_share", "policy"}
_SETTLED_AT_ONCE = 500


def create(
    *,
    corpus: Corpus,
    name: str,
    run: Run | None,
    scale: Sequence[str] = tuple(labels.SCHEMES["graded"]),
    guidelines: str = "",
    actor: User | None = None,
    **rules: Any,
) -> Campaign:
    """`rules` are fields of `Campaign`. With no run, the queue is empty until a batch is appended."""
    campaign = Campaign(corpus=corpus, name=checked_name(name, "campaign"), run=run, **rules)
    campaign.scale = labels.checked_scale(scale, campaign.aligned_from)
    _check_rules(campaign)
    if run and run.state != Run.State.READY:
        raise Conflict(f"Run {run.pk} has no candidates yet. Wait until it is ready.")
    if run and not run.candidate_count and campaign.order == Campaign.Order.BANDS:
        raise Refused(f"Run {run.pk} kept no candidates. Lower its threshold, or choose the adaptive order.")
    with transaction.atomic():
        try:
            with transaction.atomic():
                campaign.save()
        except IntegrityError:
            raise Conflict(
                f"A campaign named {campaign.name!r} exists already. Choose another name."
            ) from None
        Guidelines.objects.create(campaign=campaign, version=1, text=guidelines)
        if run:
            batches.append_bands(campaign, run)
        if campaign.order == Campaign.Order.ADAPTIVE:
            adaptive.order_changed(campaign)
        actions.record(actor, corpus.pk, f"Opened the campaign {campaign.name}")
    return campaign


def _check_rules(campaign: Campaign) -> None:
    if not 1 <= campaign.overlap <= MOST_OVERLAP:
        raise Refused(f"The overlap is {campaign.overlap}. Choose 1 to {MOST_OVERLAP} annotators per pair.")
    if not 0 <= campaign.overlap_share <= 1:
        raise Refused(f"The overlap share is {campaign.overlap_share}. Choose a number from 0 to 1.")
    if not 1 <= campaign.lease_seconds <= 30 * 86400:
        raise Refused(f"The lease is {campaign.lease_seconds} seconds. Choose from 1 second to 30 days.")
    if campaign.order == Campaign.Order.ADAPTIVE and campaign.run_id is None:
        raise Refused("The adaptive order needs a campaign that was opened on a run.")


def named(name: str) -> Campaign:
    """For commands, which need no authorisation."""
    campaign = Campaign.objects.filter(name=checked_name(name, "campaign")).first()
    if campaign is None:
        known = ", ".join(Campaign.objects.order_by("name").values_list("name", flat=True)[:20])
        hint = f"The campaigns are: {known}." if known else "Open one with `goldalign campaign`."
        raise NotFound(f"There is no campaign named {name!r}. {hint}")
    return campaign


def change(*, campaign: Campaign, actor: User | None, **rules: Any) -> Campaign:
    with locked(campaign) as campaign:
        changed = {name: value for name, value in rules.items() if getattr(campaign, name) != value}
        if not changed:
            return campaign
        for name, value in changed.items():
            setattr(campaign, name, value)
        _check_rules(campaign)
        campaign.save(update_fields=list(changed))
        if not _DECIDING_RULES.isdisjoint(changed):
            resettle(campaign)
        if "order" in changed or "embeddings" in changed:
            adaptive.order_changed(campaign)
        described = ", ".join(f"{name.replace('_', ' ')} to {value}" for name, value in changed.items())
        actions.record(actor, campaign.corpus_id, f"In {campaign.name}, set {described}")
    return campaign


def resettle(campaign: Campaign) -> None:
    """Apply the locked campaign's rules to every pair: the first thousands now, and any others in a job."""
    after: int | None = 0
    for _ in range(6):
        if (after := _settle_next(campaign, after or 0)) is None:
            return
    title = f"Applying the new rules to {campaign.name}"
    jobs.enqueue(
        settle_rest,
        corpus_id=campaign.corpus_id,
        title=title,
        subject=campaign.subject,
        campaign_id=campaign.pk,
        after=after,
    )


@jobs.job
def settle_rest(work: jobs.Work, campaign_id: int, after: int | None) -> None:
    campaign = Campaign.objects.get(pk=campaign_id)
    after, done = work.job.checkpoint.get("after", after), 0
    while after is not None:
        with locked(campaign) as campaign:
            after = _settle_next(campaign, after)
            work.save_checkpoint(after=after)
        done += _SETTLED_AT_ONCE
        work.progress(min(done / campaign.pair_count, 1))


def _settle_next(campaign: Campaign, after: int) -> int | None:
    chunk = list(
        campaign.pairs.filter(pk__gt=after).select_related("adjudication").order_by("pk")[:_SETTLED_AT_ONCE]
    )
    gold.settle_all(campaign, chunk)
    campaign.version += 1
    return chunk[-1].pk if len(chunk) == _SETTLED_AT_ONCE else None


def remove(*, campaign: Campaign, actor: User | None) -> None:
    """Only a campaign that nobody has worked in can go."""
    with locked(campaign) as held:
        if held.assignments.filter(revision__gt=0).exists() or held.pairs.exclude(adjudication=None).exists():
            raise Conflict(f"The campaign {held.name} holds labels, so it stays. You can close it instead.")
        held.assignments.all().delete()
        held.pairs.all().delete()
        Batch.objects.filter(campaign=held).delete()
        Job.objects.filter(subject=held.subject).delete()
        actions.record(actor, held.corpus_id, f"Removed the campaign {held.name}")
        held.delete()


def team_warning(campaign: Campaign) -> str:
    team = User.objects.filter(
        is_active=True, memberships__corpus=campaign.corpus_id, memberships__role=Role.ANNOTATOR
    ).values_list("pk", flat=True)
    taking_part = dict(
        campaign.participants.filter(annotator__is_active=True).values_list("annotator", "is_set_aside")
    )
    size = sum(not taking_part.get(pk, False) for pk in {*team, *taking_part})
    if size >= campaign.overlap or not campaign.overlap_share:
        return ""
    return (
        f"The overlap is {campaign.overlap}, but the team has {size} annotator{'' if size == 1 else 's'}. "
        "Pairs stay unfinished until more people join, or the overlap is lowered."
    )
