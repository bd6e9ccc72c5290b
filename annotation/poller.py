"""The loops that keep jobs moving: the embedded worker, and the heartbeat of a Celery worker."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import django
from django.conf import settings
from django.db import connection

logger = logging.getLogger(__name__)


def repeat(step: Callable[[], object], seconds: float) -> None:
    """Call `step` for ever in a background thread, whatever happens to the database meanwhile."""

    def loop() -> None:
        while True:
            try:
                step()
            except Exception as error:
                logger.error("A background step failed, and will be tried again: %s", error)
                connection.close()
            time.sleep(seconds)

    threading.Thread(target=loop, daemon=True).start()


def keep_embedded_worker() -> None:
    """Run jobs in a child process, where they cannot slow requests. Start it again if it dies."""

    def run_child() -> None:
        command = [sys.executable, "-m", __name__]
        # The child starts in another folder, where a relative GOLDALIGN_HOME would mean another home.
        environment = os.environ | {"GOLDALIGN_HOME": str(settings.HOME)}
        root = Path(__file__).parent.parent
        with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=root, env=environment) as child:
            child.wait()

    repeat(run_child, 1)


def _embedded_worker() -> None:
    django.setup()
    from annotation.services.importing import staging
    from annotation.services.jobs import jobs, workers

    def drain(quick: bool) -> None:
        while job_id := jobs.available().filter(is_quick=quick).values_list("pk", flat=True).first():
            jobs.execute(job_id)

    repeat(workers.beat, workers.BEAT_SECONDS)
    repeat(staging.clear_abandoned, staging.CLEARING_SECONDS)
    repeat(partial(drain, True), 0.1)
    repeat(partial(drain, False), 0.2)
    try:
        sys.stdin.buffer.read()  # ends when the server does, even if it is killed
    finally:
        os._exit(0)


if __name__ == "__main__":
    _embedded_worker()
