"""Celery's one task: look at a job's row. A lost or doubled message does no harm."""

import logging

from celery import Celery
from django.conf import settings
from django.db import connection
from kombu.exceptions import OperationalError
from redis import RedisError

from annotation.errors import Refused
from annotation.models import Job
from annotation.services.jobs import jobs

logger = logging.getLogger(__name__)

_WITHOUT_WAITING = {"max_retries": 0, "socket_timeout": 2}
_FIRST, _LATER = 0, 6  # on Redis, the lower priority goes first

app = Celery("goldalign", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    task_default_queue="goldalign",
    task_ignore_result=True,
    task_publish_retry=False,
    # A worker takes a message only when it is free, so a run's parts spread evenly.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 2},
)


@app.task(name="goldalign.execute")
def execute(job_id: int) -> None:
    try:
        jobs.execute(job_id)
    finally:
        connection.close()


def send(job_id: int) -> None:
    is_quick = Job.objects.filter(pk=job_id, is_quick=True).exists()
    try:
        with app.connection_for_write(transport_options=_WITHOUT_WAITING) as broker:
            execute.apply_async([job_id], connection=broker, priority=_FIRST if is_quick else _LATER)
    except (OperationalError, RedisError) as error:
        logger.warning("Redis did not take job %s (%s). A worker will pick it up later.", job_id, error)


def ping() -> None:
    """Raise unless Redis answers."""
    with app.connection_for_write(transport_options=_WITHOUT_WAITING) as broker:
        broker.default_channel.client.ping()


def check_certificate() -> None:
    """Refuse a Redis whose certificate is not trusted. Unlike an outage, that will not pass by waiting."""
    try:
        ping()
    except (OperationalError, RedisError) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise Refused(
                f"Redis's certificate is not trusted: {error} Use the host name that it was made for in "
                "REDIS_URL. If a private authority signed it, set GOLDALIGN_REDIS_CA to that one's PEM file."
            ) from error
