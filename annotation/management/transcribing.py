"""Follow a transcription from a command, which may be running the job itself."""

import threading

from django.db import connection

from annotation.management import base
from annotation.models import Job

_PROGRESS_INTERVAL = 5  # seconds


def follow(command: base.Command, job: Job) -> None:
    rows, over = Job.objects.filter(pk=job.pk), threading.Event()

    def show_progress() -> None:
        while not over.wait(_PROGRESS_INTERVAL):
            for share in rows.filter(state=Job.State.RUNNING).values_list("progress", flat=True):
                command.say_progress(lambda: f"{job.title}: {share:.0%}")  # noqa: B023
        connection.close()

    threading.Thread(target=show_progress, daemon=True).start()
    try:
        command.follow(rows)
    finally:
        over.set()
