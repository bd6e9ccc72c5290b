"""Background work. The table is the truth; Celery only says which row to look at."""

from django.db import models
from django.utils import timezone


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (State.QUEUED, State.RUNNING)

    corpus = models.ForeignKey("Corpus", models.CASCADE, null=True, related_name="jobs")
    kind = models.CharField(max_length=100)  # a key of `services.jobs.kinds.KINDS`
    title = models.TextField()
    subject = models.CharField(max_length=100, blank=True, db_index=True)  # such as "run:7"
    arguments = models.JSONField(default=dict)
    is_quick = models.BooleanField(default=False)  # does not wait behind long jobs
    state = models.CharField(max_length=10, choices=State.choices, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    attempt = models.PositiveIntegerField(default=0)
    last_attempt = models.PositiveIntegerField(default=3)
    lease_ends = models.DateTimeField(null=True)
    announced = models.DateTimeField(default=timezone.now)  # when its id last went to Celery
    checkpoint = models.JSONField(default=dict)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)

    @property
    def is_unfinished(self) -> bool:
        return self.state in self.UNFINISHED


class Worker(models.Model):
    """A process that runs jobs, and when it last said so."""

    name = models.CharField(max_length=300, unique=True)
    seen = models.DateTimeField()
