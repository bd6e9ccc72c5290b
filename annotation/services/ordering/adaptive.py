"""The adaptive order: a job ranks the remaining pairs as labels arrive, and replaces the last batch.

A batch is far longer than the labels between two re-ranks, and the bands stand behind it, so nobody waits.
"""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from alignment_engine.errors import InputError
from annotation.errors import Refused
from annotation.models import Campaign, CandidateList, CandidatePage, Job, Origin, Ranking, Run
from annotation.services import task_types
from annotation.services.db.locks import locked
from annotation.services.gold import batches
from annotation.services.jobs import jobs
from annotation.services.runs import candidates

logger = logging.getLogger(__name__)

_CHECK_INTERVAL = 5  # labels; the others cost no query at all
_FIRST_INTERVAL = 40
_RESERVE = 1000  # pairs, which is also the largest claim
_MAX_QUICK_SEGMENTS = 20_000  # reading more texts than this would hold up other quick jobs
_MAX_QUICK_SCORES = 1_000_000


def order_changed(campaign: Campaign) -> None:
    """Called under the lock, when a campaign opens as adaptive or changes its order."""
    if campaign.order != Campaign.Order.ADAPTIVE:
        _retire(campaign)
        Ranking.objects.filter(campaign=campaign).delete()
        return
    task_types.of(campaign).require(task_types.Feature.ORDERING)
    if campaign.embeddings:
        from alignment_engine.scoring.embeddings import check_installed

        check_installed()
    Ranking.objects.update_or_create(campaign=campaign, defaults={"due": campaign.version + _FIRST_INTERVAL})
    _enqueue(campaign, quick=not campaign.embeddings and _is_small(campaign))


def run_changed(campaign: Campaign) -> None:
    """Called under the lock. The new run's bands are served until its first ranking is there."""
    _retire(campaign)
    Ranking.objects.filter(campaign=campaign).update(exhausted="")
    order_changed(campaign)


def label_arrived(campaign: Campaign) -> None:
    """Called under the lock, after each judgment or adjudication of an adaptive campaign."""
    if campaign.version % _CHECK_INTERVAL:
        return
    if Ranking.objects.filter(campaign=campaign, due__gt=campaign.version).exists():
        return
    if not jobs_of(campaign).filter(state__in=Job.UNFINISHED).exists():
        # A finished job replaces this `due`. If the job fails, it stops a retry after every label.
        Ranking.objects.update_or_create(
            campaign=campaign, defaults={"due": campaign.version + _FIRST_INTERVAL}
        )
        _enqueue(campaign, quick=True)


def labels_changed(campaign: Campaign) -> None:
    """Call it under the lock when many labels came or went at once."""
    if campaign.order == Campaign.Order.ADAPTIVE:
        _enqueue(campaign, quick=True)


def rerank_now(*, campaign: Campaign) -> Job:
    with locked(campaign) as campaign:
        if campaign.order != Campaign.Order.ADAPTIVE:
            raise Refused(f"The campaign {campaign.name} is in band order. Switch it to adaptive first.")
        return _enqueue(campaign, quick=True)


def refill(campaign: Campaign) -> bool:
    """Rank in this process if every batch has run dry while pairs remain. Call it outside the lock.

    It is the last resort for when no worker keeps up. Returns whether there is anything new to claim.
    """
    if campaign.order != Campaign.Order.ADAPTIVE or not campaign.is_open:
        return False
    if campaign.batches.filter(is_live=True).exists():
        return True  # a ranking has arrived since the caller looked
    from annotation.services.ordering import rankers  # the ranker loads SciPy, which labelling does not need

    exhausted = Ranking.objects.filter(campaign=campaign).values_list("exhausted", flat=True).first()
    if exhausted and exhausted == rankers.digest(rankers.unused_segments(campaign)):
        return False
    try:
        return _rank(campaign.pk, nullcontext)
    except InputError as error:
        # A missing model is an admin's to mend. The annotator still gets the pairs that they hold.
        logger.error("The pairs of %s cannot be ranked: %s", campaign.name, error)
        return False


def interval(judged: int, segments: int) -> int:
    """Labels between re-ranks: max(40, a tenth of those judged) at most, and fewer while it is cheap."""
    latest = max(_FIRST_INTERVAL, judged // 10) - _CHECK_INTERVAL + 1
    return min(max(10, judged // 30, segments // 500), latest)


def jobs_of(campaign: Campaign) -> QuerySet[Job]:
    return jobs.of(rerank, campaign.subject)


def rerank(work: jobs.Work, campaign_id: int) -> None:
    _rank(campaign_id, work.finishing)
    old = Job.objects.filter(subject=work.job.subject, kind=work.job.kind)
    old.filter(finished__lt=timezone.now() - timedelta(minutes=10)).delete()


def _rank(campaign_id: int, finishing: Callable[[], AbstractContextManager[None]]) -> bool:
    from annotation.services.ordering import rankers

    read = Campaign.objects.filter(pk=campaign_id, order=Campaign.Order.ADAPTIVE).first()
    if read is None:
        return False
    with rankers.fitted_ranker(read) as fitted:
        step = interval(fitted.labels, len(fitted.prepared.inputs))
        wanted = _RESERVE + 4 * step
        proposed = fitted.prepared.ranker.propose(wanted, exclude=fitted.taken)
        records = fitted.prepared.scored(_by_anchor(proposed, step))
    with locked(read) as campaign, finishing():
        if (campaign.order, campaign.embeddings, campaign.run_id) != (
            read.order,
            read.embeddings,
            read.run_id,
        ):
            return False
        ranking = Ranking.objects.get_or_create(campaign=campaign)[0]
        if ranking.version > read.version:  # another process has ranked on newer labels
            return True
        _retire(campaign)
        if proposed:
            batches.append(campaign, Origin.ADAPTIVE, records)
        ranking.version, ranking.due = read.version, read.version + step
        ranking.labels, ranking.ranked = fitted.labels, timezone.now()
        ranking.exhausted = "" if proposed else rankers.digest(fitted.prepared.unused)
        ranking.save()
    return bool(proposed)


def _by_anchor(pairs: Sequence[tuple[str, str]], step: int) -> list[tuple[str, str]]:
    """Within each `step` pairs, those that share a segment come together, with it on the left."""
    ordered = []
    for start in range(0, len(pairs), step):
        block = pairs[start : start + step]
        uses = Counter(segment for pair in block for segment in pair)
        partners: dict[str, list[str]] = {}
        for a, b in block:
            anchor, partner = (b, a) if uses[b] > uses[a] else (a, b)
            partners.setdefault(anchor, []).append(partner)
        ordered += [(anchor, partner) for anchor, others in partners.items() for partner in others]
    return ordered


def _retire(campaign: Campaign) -> None:
    """Drop the pages that nobody reached too, or each re-rank would leave its whole reserve behind."""
    for batch in campaign.batches.filter(origin=Origin.ADAPTIVE, is_live=True):
        pages = -(-batch.frontier // candidates.PAGE_SIZE)
        batch.is_live, batch.end = False, min(batch.end, pages * candidates.PAGE_SIZE)
        batch.save(update_fields=["is_live", "end"])
        CandidatePage.objects.filter(list_id=batch.candidates_id, number__gte=pages).delete()
        CandidateList.objects.filter(pk=batch.candidates_id).update(length=batch.end)


def _is_small(campaign: Campaign) -> bool:
    is_large = Q(segment_count__gt=_MAX_QUICK_SEGMENTS) | Q(listed_count__gt=_MAX_QUICK_SCORES)
    return not Run.objects.filter(is_large, campaigns=campaign).exists()


def _enqueue(campaign: Campaign, *, quick: bool) -> Job:
    return jobs.enqueue(
        rerank,
        corpus_id=campaign.corpus_id,
        title=f"Ranking the pairs of {campaign.name}",
        subject=campaign.subject,
        quick=quick,
        once=True,
        campaign_id=campaign.pk,
    )
