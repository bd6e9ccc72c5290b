import os
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection

from annotation import poller
from annotation.errors import Refused
from annotation.management import base
from annotation.services.importing import staging
from annotation.services.jobs import workers


class Command(base.Command):
    help = "Run jobs as a Celery worker. Needs REDIS_URL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--concurrency", type=int, default=2, help="jobs at once (default 2)")
        parser.add_argument(
            "--check",
            action="store_true",
            help="start nothing, and fail unless a worker on this host is alive",
        )

    def handle(self, *, concurrency: int, check: bool, **options: Any) -> None:
        if check:
            if not workers.is_alive_here():
                raise Refused("No worker on this host is running, or none can reach Redis.")
            self.stdout.write("A worker on this host is running.")
            return
        if not settings.REDIS_URL:
            raise Refused("REDIS_URL is not set. Without it, `goldalign serve` runs the jobs itself.")
        if concurrency < 1:
            raise Refused(f"The concurrency is {concurrency}. Choose 1 or more.")
        from celery.signals import worker_ready

        from annotation.tasks import app, check_certificate, ping

        check_certificate()

        def beat() -> None:
            ping()  # a worker that Redis cannot reach gets no jobs, so it does not count as alive
            workers.beat()

        @worker_ready.connect(weak=False)
        def start_background_loops(**signal: Any) -> None:
            poller.repeat(beat, workers.BEAT_SECONDS)
            poller.repeat(workers.announce_waiting, 1)
            poller.repeat(staging.clear_abandoned, staging.CLEARING_SECONDS)
            self.say("The goldalign worker is ready.")

        connection.close()  # or the forked children would share its socket
        pool = "prefork" if os.name == "posix" else "solo"
        app.Worker(concurrency=concurrency, pool=pool, quiet=True, redirect_stdouts=False).start()
