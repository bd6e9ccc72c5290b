"""Apply a campaign's rules to all of its pairs again, after the rules or the team have changed."""

from annotation.models import Campaign
from annotation.services.db import bulk
from annotation.services.db.locks import locked
from annotation.services.gold import gold
from annotation.services.jobs import jobs

_CHUNKS_ON_REQUEST = 6


def start(campaign: Campaign) -> None:
    """Do the first thousands of pairs now, and any others in a job. The campaign must be locked."""
    after: int | None = 0
    for _ in range(_CHUNKS_ON_REQUEST):
        if (after := _refresh_chunk(campaign, after or 0)) is None:
            return
    jobs.enqueue(
        continue_reapplying,
        corpus_id=campaign.corpus_id,
        title=f"Applying the new rules to {campaign.name}",
        subject=campaign.subject,
        campaign_id=campaign.pk,
        after=after,
    )


def continue_reapplying(work: jobs.Work, campaign_id: int, after: int | None) -> None:
    campaign = Campaign.objects.get(pk=campaign_id)
    after, done = work.job.checkpoint.get("after", after), 0
    while after is not None:
        with locked(campaign) as campaign:
            after = _refresh_chunk(campaign, after)
            work.save_checkpoint(after=after)
        done += bulk.CHUNK_SIZE
        work.progress(min(done / campaign.pair_count, 1))


def _refresh_chunk(campaign: Campaign, after: int) -> int | None:
    """Refresh the pairs that follow the row id `after`. Returns where to go on, or None at the end."""
    chunk = next(bulk.row_chunks(campaign.pairs.select_related("adjudication"), after), [])
    gold.refresh_all(campaign, chunk)
    campaign.version += 1
    return chunk[-1].pk if len(chunk) == bulk.CHUNK_SIZE else None
