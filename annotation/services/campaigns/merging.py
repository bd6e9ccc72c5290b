"""Merge one campaign into another, so that the two give one gold.

The source is closed and keeps all that it has, its releases too. A job copies its work in steps that
can be repeated. Until the last, the target gives no exports or reports.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotation.errors import Conflict, Refused
from annotation.models import (
    Campaign,
    Job,
    Pair,
    StagedImport,
    User,
)
from annotation.services import actions, task_types
from annotation.services.blocks import stretches
from annotation.services.campaigns import extending, lacks, merged_pairs, requeueing, team
from annotation.services.db import bulk, turns
from annotation.services.db.locks import locked
from annotation.services.gold import batches, model_accounts, reapply, tallies
from annotation.services.gold.events import Cause, Change
from annotation.services.jobs import jobs
from annotation.services.labelling import queue
from annotation.services.task_types import documents

_PAIR_BATCH_SIZE = 100


def start(*, source: Campaign, target: Campaign, actor: User | None) -> Job:
    """Queue the merge. Repeat it to finish one that was stopped, or to take in labels that came late."""
    if source.pk == target.pk:
        raise Refused("Both campaigns are the same one. Choose another.")
    if (source.corpus_id, source.task) != (target.corpus_id, target.task):
        raise Refused(
            f"{source.name} is about another corpus or task than {target.name}, so they stay apart."
        )
    if source.merged_into_id != target.pk:
        reapply.finish(source, bounded=actor is not None)
    with _both_locked(source, target) as (source, target):
        if (
            running := jobs_of(target)
            .filter(state__in=Job.UNFINISHED, arguments__source_id=source.pk)
            .first()
        ):
            return running
        _check(source, target)
        _check_models(source, target)
        task_types.of(target).take_options(source)
        target.save(update_fields=["scheme_json", "task_options"])
        for holder in User.objects.filter(
            pk__in=source.assignments.exclude(lease_ends=None).values("annotator")
        ):
            queue.give_back_locked(source, holder)
        source.is_open, source.closed = False, source.closed or timezone.now()
        source.merged_into, source.merged_answers = target, None
        source.save(update_fields=["is_open", "closed", "merged_into", "merged_answers"])
        if task_types.of(target).has_blocks:
            _adopt_documents(source, target)
        actions.record(actor, target.corpus_id, f"Merged the campaign {source.name} into {target.name}")
        return jobs.enqueue(
            merge,
            corpus_id=target.corpus_id,
            title=f"Merging {source.name} into {target.name}",
            subject=target.subject,
            source_id=source.pk,
            actor_id=actor.pk if actor else None,
        )


@contextmanager
def _both_locked(source: Campaign, target: Campaign) -> Iterator[tuple[Campaign, Campaign]]:
    """In the order of row ids, in which edits lock campaigns too."""
    first, second = sorted((source, target), key=lambda campaign: campaign.pk)
    with locked(first) as first, locked(second) as second:
        yield (first, second) if first.pk == source.pk else (second, first)


def _check(source: Campaign, target: Campaign) -> None:
    if target.merged_into and source.merged_into != target:
        raise Conflict(f"{target.name} was merged into {target.merged_into.name}. Merge into that one.")
    if source.merged_into and source.merged_into != target:
        raise Conflict(f"{source.name} was merged into {source.merged_into.name}. Merge that one instead.")
    for campaign in (source, target):
        is_busy = (extending.jobs_of(campaign) | jobs_of(campaign)).filter(state__in=Job.UNFINISHED).exists()
        if is_busy or StagedImport.objects.filter(campaign=campaign).exists():
            raise Conflict(f"{campaign.name} is taking in other work. Try again after that.", code="busy")
    theirs = {person.annotator_id: person for person in source.participants.filter(labelled__gt=0)}
    for own in target.participants.select_related("annotator"):
        other = theirs.get(own.annotator_id)
        if other and other.is_set_aside != own.is_set_aside and (own.labelled or own.is_set_aside):
            where = target if own.is_set_aside else source
            raise Conflict(
                f"The labels of {own.annotator.username} are set aside in {where.name} only. Set them aside "
                "in both campaigns or in neither, and merge again."
            )


def _check_models(source: Campaign, target: Campaign) -> None:
    if not target.seats_models and model_accounts.seated(source).exists():
        raise Conflict(f"Models' labels count in {source.name}. Set them aside there, and merge again.")
    theirs, own = (
        {s.name: (s.model, s.messages) for s in one.model_setups.all()} for one in (source, target)
    )
    for name in sorted(theirs.keys() | own.keys()):
        is_in_both = all(one.predictions.filter(model=name).exists() for one in (source, target))
        if is_in_both and theirs.get(name) != own.get(name):
            raise Conflict(f"{name} is another model or prompt in each campaign. Remove it from one of them.")


def _adopt_documents(source: Campaign, target: Campaign) -> None:
    """A document that was started only in the source goes on facing what it faced there."""
    theirs, own = documents.of(source), documents.of(target)
    faced = theirs.faced()
    adopted = {left: faced[left] for left in (theirs.started() & faced.keys()) - own.started()}
    stretches.lay_out(target, own.faced() | adopted)


def jobs_of(target: Campaign) -> QuerySet[Job]:
    return jobs.of(merge, target.subject)


def merge(work: jobs.Work, source_id: int, actor_id: int | None) -> None:
    source, actor = Campaign.objects.get(pk=source_id), User.objects.filter(pk=actor_id or 0).first()
    if (target := source.merged_into) is None:
        raise Refused("The campaign to merge into has been removed.")
    answers = lacks.count_answers(source)
    for person in source.participants.filter(is_set_aside=True, labelled__gt=0).select_related("annotator"):
        if not target.participants.filter(annotator=person.annotator, is_set_aside=True).exists():
            team.set_aside(campaign=target, annotator=person.annotator, aside=True, actor=actor)
    change = Change.by(actor, Cause.MERGE, f"merged {source.name} into this campaign")
    turns.run(_copying(work, source, target, change), check=work.save_checkpoint)
    with locked(target) as held:
        if task_types.of(held).has_blocks:
            stretches.lay_out(held, documents.of(held).wanted())
        requeueing.on_lists(held, batches.waiting(source))
    # The later run is the one that knows the later documents.
    run = max(filter(None, (source.run, held.run)), key=lambda run: run.pk, default=None)
    with requeueing.on_run(work, held, run) if run else locked(held) as held:
        result: dict[str, Any] = {
            "pairs": held.pair_count,
            "gold": tallies.gold(held),
            "disputed": tallies.total(held, status=Pair.Status.DISPUTED),
            "run": held.run_id,
        }
        with work.finishing(result):
            Campaign.objects.filter(pk=source.pk).update(merged_answers=answers)


def _copying(work: jobs.Work, source: Campaign, target: Campaign, change: Change) -> turns.Steps:
    done = 0
    for chunk in bulk.row_chunks(source.work_pairs.only("pk")):
        for some in bulk.chunks((pair.pk for pair in chunk), _PAIR_BATCH_SIZE):
            with _both_locked(source, target) as held:
                merged_pairs.copy(*held, some, change)
            done += len(some)
            work.progress(0.9 * min(done / source.pair_count, 1))
            yield
    others: list[QuerySet[Any]] = [source.model_setups.all(), source.predictions.all(), source.hints.all()]
    for stored in others:
        for rows in bulk.chunks(stored.order_by("pk")):
            for row in rows:
                row.pk, row.campaign_id = None, target.pk
            stored.model.objects.bulk_create(rows, ignore_conflicts=True)
            yield
