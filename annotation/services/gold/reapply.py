"""Apply a campaign's rules to all of its pairs again, after the rules or the team have changed.

The campaign's own row says how far that has come. So the work survives a lost job, anyone can finish it,
and whatever reads the gold can tell that it is not yet true.
"""

from annotation.errors import Conflict
from annotation.models import Campaign, Job, StagedImport
from annotation.services.db import bulk, raw_sql
from annotation.services.db.locks import locked
from annotation.services.gold import gold
from annotation.services.gold.events import Change
from annotation.services.jobs import jobs

_CHUNKS_ON_REQUEST = 6


def start(campaign: Campaign, change: Change) -> None:
    """Do the first thousands of pairs now, and any others in a job. The campaign must be locked."""
    mark(campaign, change)
    for _ in range(_CHUNKS_ON_REQUEST):
        if _step(campaign):
            return
    resume(campaign)


def mark(campaign: Campaign, change: Change) -> None:
    """Record that every pair awaits this change. The campaign must be locked."""
    if campaign.pending_change and (earlier := Change(*campaign.pending_change).detail):
        change = change._replace(detail=f"{earlier}; {change.detail}")
    campaign.reapply_after, campaign.pending_change = 0, list(change)
    raw_sql.update(campaign, "reapply_after", "pending_change")


def resume(campaign: Campaign) -> Job | None:
    """See that a job is at work on the pending change, if there is one."""
    if campaign.reapply_after is None:
        return None
    return jobs.enqueue(
        continue_reapplying,
        corpus_id=campaign.corpus_id,
        title=f"Applying the new rules to {campaign.name}",
        subject=campaign.subject,
        once=True,
        campaign_id=campaign.pk,
    )


def continue_reapplying(work: jobs.Work, campaign_id: int, after: int | None = None) -> None:
    """`after` is unused. Jobs that version 0.1 stored have it."""
    campaign, done = Campaign.objects.get(pk=campaign_id), 0
    while not _locked_step(campaign):
        done += bulk.CHUNK_SIZE
        work.progress(min(done / campaign.pair_count, 1))


def finish(campaign: Campaign, *, bounded: bool = False) -> None:
    """Complete any pending change in this process, and bring `campaign` up to date. Call it unlocked.

    A web request is `bounded`: where much is left, it hands that to a job and refuses.
    """
    if not Campaign.objects.filter(pk=campaign.pk, reapply_after__isnull=False).exists():
        if campaign.reapply_after is not None:
            campaign.refresh_from_db()
        require_applied(campaign)
        return
    steps = 1
    while not _locked_step(campaign) and not (bounded and steps == _CHUNKS_ON_REQUEST):
        steps += 1
    campaign.refresh_from_db()
    resume(campaign)
    require_applied(campaign)


def require_applied(campaign: Campaign) -> None:
    """Refuse gold that is half changed, imported or merged. Read the campaign in the same snapshot."""
    if campaign.reapply_after is not None:
        raise Conflict(
            f"A change of rules or team is still being applied to the pairs of {campaign.name}. "
            "Try again in a minute. Its overview shows the progress.",
            code="rules_pending",
        )
    if StagedImport.objects.filter(campaign=campaign, is_published=True).exists():
        raise Conflict(
            f"The labels of a large file are still entering {campaign.name}. Try again in a minute.",
            code="import_pending",
        )
    if source := campaign.merged.filter(merged_answers=None).first():
        raise Conflict(
            f"{source.name} is still being merged into {campaign.name}. Try again in a minute. If the merge "
            "was stopped, start it again.",
            code="merge_pending",
        )


def _locked_step(campaign: Campaign) -> bool:
    with locked(campaign) as held:
        return _step(held)


def _step(campaign: Campaign) -> bool:
    """Refresh the next chunk of pairs, and say whether that was the last."""
    if campaign.reapply_after is None:
        return True
    chunk = next(bulk.row_chunks(campaign.pairs.select_related("adjudication"), campaign.reapply_after), [])
    gold.refresh_all(campaign, chunk)
    campaign.version += 1
    if len(chunk) == bulk.CHUNK_SIZE:
        campaign.reapply_after = chunk[-1].pk
    else:
        campaign.reapply_after = campaign.pending_change = None
    raw_sql.update(campaign, "reapply_after", "pending_change")
    return campaign.reapply_after is None
