"""Which workers are alive, and what a page should say about a job."""

import os
import socket
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from annotation.models import Job, Worker
from annotation.services.jobs import jobs

BEAT_SECONDS = 3
_MAX_SILENCE = timedelta(seconds=5 * BEAT_SECONDS)


def beat() -> None:
    now = timezone.now()
    name = f"{socket.gethostname()}:{os.getpid()}"
    if not Worker.objects.filter(name=name).update(seen=now):
        Worker.objects.filter(seen__lt=now - timedelta(days=1)).delete()
        Worker.objects.create(name=name, seen=now)


def alive() -> int:
    return Worker.objects.filter(seen__gte=timezone.now() - _MAX_SILENCE).count()


def is_alive_here() -> bool:
    here = Worker.objects.filter(name__startswith=f"{socket.gethostname()}:")
    return here.filter(seen__gte=timezone.now() - _MAX_SILENCE).exists()


def missing_message() -> str:
    advice = "`goldalign worker`, and check that Redis is up" if settings.REDIS_URL else "`goldalign serve`"
    return f"No worker is running. The job starts as soon as one does: run {advice}."


def announce_waiting() -> None:
    """Tell Celery again about jobs that nobody took: Redis may have lost them, or their worker died."""
    now = timezone.now()
    overdue = jobs.available().filter(announced__lt=now - timedelta(seconds=settings.JOB_LEASE_SECONDS / 3))
    for job_id in overdue.values_list("pk", flat=True):
        if overdue.filter(pk=job_id).update(announced=now):
            jobs.announce(job_id)


def status(row: Job) -> dict[str, Any]:
    """One state and one progress figure for a job together with its other parts."""
    # State and result come from one read, or a job that had just finished could show no result.
    parts = list(jobs.siblings(row)) or [row]
    order = [Job.State.FAILED, Job.State.CANCELLED, Job.State.RUNNING, Job.State.QUEUED, Job.State.DONE]
    decisive = min(parts, key=lambda part: order.index(Job.State(part.state)))
    stalled = decisive.is_unfinished and not alive()
    return {
        "id": row.pk,
        "title": row.title,
        "state": decisive.state,
        "progress": sum(part.progress for part in parts) / len(parts),
        "error": decisive.error,
        "warning": missing_message() if stalled else "",
        "result": decisive.result,
    }
