"""Celery's one task: look at a job's row. A lost or doubled message does no harm."""

import logging

from celery import Celery
from django.conf import settings
from django.db import connection
from kombu.exceptions import OperationalError

from annotation.services import jobs

logger = logging.getLogger(__name__)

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
    try:
        with app.connection_for_write(transport_options={"max_retries": 0}) as broker:
            execute.apply_async([job_id], connection=broker)
    except OperationalError as error:
        logger.warning("Redis did not take job %s (%s). A worker will pick it up later.", job_id, error)
