"""Queue, run, cancel and retry jobs. Celery, the embedded poller and commands all call `execute`.

A job is a service function that is listed in `kinds`. It may be started again after a crash, so it makes its
result visible in one step, inside `work.finishing()`.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseFailure
from django.db import connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from alignment_engine.errors import InputError
from annotation.errors import Conflict, Refused
from annotation.models import Job, User
from annotation.services import actions
from annotation.services.jobs.kinds import function_of, kind_of

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3


class Stopped(Exception):
    """The job was cancelled, or has passed to another worker."""


class Work:
    """A running job's handle on its own row. Every write is fenced by the attempt number."""

    def __init__(self, row: Job) -> None:
        self.job = row
        self.is_finished = False
        self._share = row.progress
        self._stopped = threading.Event()

    def progress(self, share: float) -> None:
        """Report the share done. It is cheap, and raises `Stopped` when the job must end."""
        self._share = share
        if self._stopped.is_set():
            raise Stopped

    def save_checkpoint(self, **checkpoint: Any) -> None:
        """Save values for a later attempt, in `work.job.checkpoint`. Call it in the step's transaction."""
        self._update(checkpoint=checkpoint)
        self.job.checkpoint = checkpoint

    @contextmanager
    def finishing(self, result: Any = None) -> Iterator[None]:
        """A transaction that also marks the job done, so that its writes happen exactly once."""
        with transaction.atomic():
            self._update(state=Job.State.DONE, progress=1, result=result, error="", finished=timezone.now())
            yield
        self.is_finished = True

    def own_row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, attempt=self.job.attempt)

    def _update(self, **values: Any) -> None:
        if not self.own_row().update(**values):
            raise Stopped

    def keep_lease(self, over: threading.Event) -> None:
        while not over.wait(min(1.0, settings.JOB_LEASE_SECONDS / 4)):
            try:
                self._update(lease_ends=_lease_end(), progress=self._share)
            except Stopped:
                self._stopped.set()
            except DatabaseFailure:
                connection.close()  # the next beat connects afresh
        connection.close()


def enqueue(
    function: Callable[..., Any],
    *,
    corpus_id: int | None,
    title: str,
    subject: str = "",
    quick: bool = False,
    once: bool = False,
    **arguments: Any,
) -> Job:
    """Queue a job. With `once`, return instead one of this kind that still waits for the same subject."""
    if once and (waiting := of(function, subject).filter(state=Job.State.QUEUED).first()):
        return waiting
    row = Job.objects.create(
        corpus_id=corpus_id,
        kind=kind_of(function),
        title=title,
        subject=subject,
        arguments=arguments,
        is_quick=quick,
        last_attempt=MAX_ATTEMPTS,
    )
    transaction.on_commit(partial(announce, row.pk))
    return row


def of(function: Callable[..., Any], subject: str) -> QuerySet[Job]:
    """The jobs of one kind for one subject, oldest first."""
    return Job.objects.filter(kind=kind_of(function), subject=subject).order_by("pk")


def announce(job_id: int) -> None:
    if settings.REDIS_URL:
        from annotation import tasks  # Celery is slow to import, and the embedded set-up never needs it

        tasks.send(job_id)


def available() -> QuerySet[Job]:
    """Jobs that wait, and jobs whose worker has gone silent."""
    abandoned = Q(state=Job.State.RUNNING, lease_ends__lt=timezone.now())
    return Job.objects.filter(Q(state=Job.State.QUEUED) | abandoned).order_by("pk")


def await_abandoned(job_id: int) -> Job | None:
    """The job, as soon as no worker holds it. None as soon as one is seen to be alive, or has ended it."""
    held = Job.objects.filter(pk=job_id, state=Job.State.RUNNING)
    lease_ends = held.values_list("lease_ends", flat=True).first()
    while held.filter(lease_ends=lease_ends, lease_ends__gte=timezone.now()).exists():
        time.sleep(0.2)
    return available().filter(pk=job_id).first()


def execute(job_id: int) -> bool:
    """Run the job, unless it is over or another worker has it. Delivering it twice is harmless."""
    with transaction.atomic():
        taking = available().filter(pk=job_id)
        if not taking.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, lease_ends=_lease_end()):
            return False
        work = Work(Job.objects.get(pk=job_id))
    if work.job.attempt > work.job.last_attempt:
        _fail(
            work, f"Its worker died {MAX_ATTEMPTS} times, perhaps for lack of memory. See the worker's log."
        )
        return True
    over = threading.Event()
    # A caller's transaction holds the job by itself, and hides it from the thread's own connection.
    if not connection.in_atomic_block:
        threading.Thread(target=work.keep_lease, args=[over], daemon=True).start()
    try:
        _attempt(work)
    finally:
        over.set()
    return True


def _attempt(work: Work) -> None:
    try:
        result = function_of(work.job.kind)(work, **work.job.arguments)
        if not work.is_finished:
            with work.finishing(result):
                pass
    except Stopped:
        pass
    except (Refused, InputError) as error:
        _fail(work, str(error))
    except DatabaseFailure as error:
        logger.error("Job %s lost the database: %s", work.job.pk, error)
        if not connection.in_atomic_block:
            connection.close()
        if work.job.attempt < work.job.last_attempt:
            work.own_row().update(state=Job.State.QUEUED)
        else:
            _fail(work, f"The database failed: {error}")
    except Exception as error:
        logger.exception("Job %s failed", work.job.pk)
        _fail(work, f"{type(error).__name__}: {error}")


def _fail(work: Work, message: str) -> None:
    work.own_row().update(state=Job.State.FAILED, error=message, finished=timezone.now())


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


def siblings(row: Job) -> QuerySet[Job]:
    """The job and the other parts of the same work, which are cancelled and retried together."""
    if "part" not in row.arguments:
        return Job.objects.filter(pk=row.pk)
    return Job.objects.filter(kind=row.kind, subject=row.subject)


@transaction.atomic
def cancel(*, row: Job, actor: User | None) -> None:
    unfinished = siblings(row).filter(state__in=Job.UNFINISHED)
    if not unfinished.update(state=Job.State.CANCELLED, finished=timezone.now()):
        raise Conflict("This job is over already.")
    actions.record(actor, row.corpus_id, f"Cancelled: {row.title}")


@transaction.atomic
def retry(*, row: Job, actor: User | None) -> None:
    stopped = list(siblings(row).filter(state__in=[Job.State.FAILED, Job.State.CANCELLED]))
    if not stopped:
        raise Conflict("Only a failed or cancelled job can be tried again.")
    for part in stopped:
        Job.objects.filter(pk=part.pk, state=part.state).update(
            state=Job.State.QUEUED,
            last_attempt=F("attempt") + MAX_ATTEMPTS,
            error="",
            progress=0,
            finished=None,
        )
        transaction.on_commit(partial(announce, part.pk))
    actions.record(actor, row.corpus_id, f"Tried again: {row.title}")


def wait(rows: QuerySet[Job], report: Callable[[list[Job]], None] = lambda rows: None) -> None:
    """See these jobs through, with any that join them. Without Redis, this process runs them itself."""
    while True:
        current = list(rows.all().defer("result").order_by("pk"))
        for row in current:
            if row.state in (Job.State.FAILED, Job.State.CANCELLED):
                raise Refused(row.error or f"{row.title} was cancelled.")
        unfinished = [row for row in current if row.is_unfinished]
        if not unfinished:
            return
        if settings.REDIS_URL or not execute(unfinished[0].pk):
            report(current)
            time.sleep(0.1)
