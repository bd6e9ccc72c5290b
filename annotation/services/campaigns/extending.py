"""Take in what a campaign's corpus has gained, or move the campaign to another run, while people label.

A job prepares the new queue out of sight, and one short transaction puts it in place.
"""

import time
from typing import Any

import numpy as np
from django.db.models import QuerySet

from annotation.errors import Conflict, Refused
from annotation.models import Campaign, Job, Pair, Run, User
from annotation.services import actions, task_types
from annotation.services.blocks import stretches
from annotation.services.campaigns import lacks, requeueing
from annotation.services.corpora import segments
from annotation.services.db import bulk
from annotation.services.db.locks import locked
from annotation.services.gold import gold
from annotation.services.gold.events import Cause, Change
from annotation.services.jobs import jobs
from annotation.services.runs import rescoring, runs
from annotation.services.task_types import documents, fixed_sides

Result = dict[str, Any]

_POLL_SECONDS = 0.2


def start(*, campaign: Campaign, run: Run | None = None, review: bool = False, actor: User | None) -> Job:
    """Queue the extension. With `review`, answers that came before their group gained text get a ruling."""
    task = task_types.of(campaign)
    if campaign.merged_into:
        raise Conflict(f"{campaign.name} was merged into {campaign.merged_into.name}. Extend that one.")
    if run and fixed_sides.rule_of(campaign) == fixed_sides.Rule.LISTED:
        raise Refused(f"Only a list says which text is on the left in {campaign.name}. Import more pairs.")
    if run:
        task.require(task_types.Feature.ORDERING)
        if run.state != Run.State.READY:
            raise Conflict(f"Run {run.pk} has no candidates yet. Wait until it is ready.")
    elif campaign.run is None and task.asked() is None:
        raise Refused(
            f"{campaign.name} labels a given list of pairs. Import more pairs into it, or move it to a run.",
            option="run",
        )
    chosen = _next_run(Campaign.objects.get(pk=campaign.pk), run)
    with locked(campaign) as held:
        _check_idle(held)
        if chosen and not chosen.pk:
            rescoring.start(run=chosen, actor=actor)
        return jobs.enqueue(
            extend,
            corpus_id=held.corpus_id,
            title=f"Extending {held.name}",
            subject=held.subject,
            campaign_id=held.pk,
            to_run=chosen.pk if chosen else None,
            review=review,
            actor_id=actor.pk if actor else None,
        )


def _check_idle(campaign: Campaign) -> None:
    if source := campaign.merged.filter(merged_answers=None).first():
        raise Conflict(f"{source.name} is being merged into {campaign.name}. Finish that first.", code="busy")
    if jobs_of(campaign).filter(state__in=Job.UNFINISHED).exists():
        raise Conflict(f"{campaign.name} is being extended already. Wait for that.", code="busy")


def _next_run(campaign: Campaign, named: Run | None) -> Run | None:
    """The run to go on with, which is unsaved if it has yet to be scored."""
    base = named or campaign.run
    if base is None or not (groups := rescoring.changes(base).groups):
        return base
    if base.method == Run.IMPORTED and named and named != campaign.run:
        return base  # whoever chose it knows that it is the best there is
    if (latest := rescoring.latest_like(base)) != base:
        base, groups = latest, rescoring.changes(latest).groups
    if not groups:
        return base
    if base.method == Run.IMPORTED:
        raise Refused(
            f"The scores of {campaign.name} came from {base.scores_file}, and the corpus has changed since. "
            "Score it again with your model, import all the scores as a new run "
            "(`goldalign candidates CORPUS --scores FILE`), and then extend the campaign.",
            code="needs_scores",
        )
    return rescoring.prepare(base, groups)


def jobs_of(campaign: Campaign) -> QuerySet[Job]:
    return jobs.of(extend, campaign.subject)


def extend(
    work: jobs.Work,
    campaign_id: int,
    to_run: int | None,
    review: bool,
    actor_id: int | None,
) -> None:
    campaign, actor = Campaign.objects.get(pk=campaign_id), User.objects.filter(pk=actor_id or 0).first()
    result: Result = {"run": to_run, "segments": 0, "reviewed": 0}
    if to_run is None:
        result["segments"] = lacks.of(campaign).segments
        with locked(campaign) as held:
            result["reviewed"] = _ask(held, review, actor)
            _finish(work, held, result, actor)
        return
    run = _scored(work, to_run)
    before = segments.input_ids(campaign.run) if campaign.run else np.empty(0, np.int64)
    result["segments"] = int(np.isin(segments.input_ids(run), before, invert=True).sum())
    with requeueing.on_run(work, campaign, run) as held:
        if jobs_of(held).filter(pk__gt=work.job.pk).exists():  # this one was stopped, and tried again late
            raise Conflict(f"{held.name} has been extended since. Extend it again if it lacks anything.")
        _finish(work, held, result, actor)


def _scored(work: jobs.Work, run_id: int) -> Run:
    """See the run's jobs through. Those that wait are run here, so one worker is enough."""
    if (run := Run.objects.filter(pk=run_id).first()) is None:
        raise Refused(f"Run {run_id} has been removed. Extend the campaign again.")
    if run.state == Run.State.READY:
        return run
    own = runs.jobs_of(run).defer("result").order_by("pk")
    stopped = own.filter(state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if failed := stopped.first():  # trying the extension again tries its run again
        jobs.retry(row=failed, actor=None)
    while unfinished := list(own.filter(state__in=Job.UNFINISHED)):
        work.progress(0.9 * unfinished[0].progress)
        if not any(jobs.execute(row.pk) for row in unfinished):
            time.sleep(_POLL_SECONDS)
    if failed := stopped.first():
        raise Refused(failed.error or f"{failed.title} was cancelled.")
    return _scored(work, run_id)


def _ask(campaign: Campaign, review: bool, actor: User | None) -> int:
    """Queue the new questions of a locked campaign, and count those that are sent to review."""
    task = task_types.of(campaign)
    outdated = set(task.outdated()) if review else set()
    if task.has_blocks:
        blocks = documents.of(campaign)
        faced, wanted = blocks.faced(), blocks.wanted(review=review)
        # Also what is open: it was handed out with the right side as it was.
        for left in blocks.started() & faced.keys():
            if set(wanted[left]) - set(faced[left]):
                outdated.update(
                    campaign.work_pairs.filter(segment_a__document=left).values_list("pk", flat=True)
                )
        stretches.lay_out(campaign, wanted)
    requeueing.on_lists(campaign)
    change = Change.by(actor, Cause.SEGMENTS, "asked for a review, as its group has gained text")
    count = 0
    for chunk in bulk.chunks(sorted(outdated)):
        stale = list(Pair.objects.filter(pk__in=chunk, is_withdrawn=False).select_related("adjudication"))
        gold.send_to_review(campaign, stale, Pair.Review.NEW_TEXT, change)
        count += len(stale)
    return count


def _finish(work: jobs.Work, campaign: Campaign, result: Result, actor: User | None) -> None:
    live = campaign.batches.filter(is_live=True)
    result["pairs_queued"] = sum(batch.end - batch.frontier for batch in live)
    with work.finishing(result):
        to_run = f" to run {result['run']}" if result["run"] else ""
        actions.record(actor, campaign.corpus_id, f"Extended {campaign.name}{to_run}")
