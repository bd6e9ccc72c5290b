"""Uploaded files on their way into a corpus, and what an import leaves beside the segments."""

from django.db import models
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.corpora import Corpus, Document, Segment
from annotation.models.people import User


class Import(models.Model):
    """Files that were brought together. With a `campaign` name they hold pairs, and otherwise texts."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="imports")
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # none: the command line
    campaign = models.CharField(max_length=100, blank=True)
    options = models.JSONField(default=dict)
    created = models.DateTimeField(default=timezone.now)

    @property
    def subject(self) -> str:
        return f"import:{self.pk}"


class ImportFile(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"  # not yet read with its present options
        READY = "ready"  # previewed, and nothing stored
        REFUSED = "refused"
        IMPORTED = "imported"
        DUPLICATE = "duplicate"
        SKIPPED = "skipped"

    PENDING = (State.WAITING, State.READY, State.REFUSED)

    batch = models.ForeignKey(Import, models.CASCADE, related_name="files")
    name = models.TextField()
    size = models.BigIntegerField(default=0)
    digest = models.CharField(max_length=64, blank=True, db_index=True)
    options = models.JSONField(default=dict)  # corrections to those of the import
    state = models.CharField(max_length=10, choices=State.choices, default=State.WAITING)
    report = models.JSONField(default=dict)


class UploadPiece(models.Model):
    """Part of a file, kept until it is imported. It is in the database because workers share no disk."""

    file = models.ForeignKey(ImportFile, models.CASCADE, related_name="pieces")
    data = models.BinaryField()


class UncutDocument(models.Model):
    """A document's paragraphs, turns, regions or rows as they were read, for cutting it again."""

    ROWS = "rows"

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="+")
    kind = models.CharField(max_length=10)  # "written", "speech", "slides" or ROWS
    blocks = models.JSONField()


class RetiredIds(models.Model):
    """How far the ids of a deleted document ran, so that a new one of that name does not use them again."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+", db_index=False)
    document = models.TextField()
    last = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "document"], name="one_count_per_name")]


class Prediction(models.Model):
    """A model's label from an imported file. In a table of its own, it cannot reach agreement or gold."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="predictions", db_index=False)
    segment_a = models.ForeignKey(Segment, models.PROTECT, related_name="+")  # the lower row id
    segment_b = models.ForeignKey(Segment, models.PROTECT, related_name="+")
    model = models.CharField(max_length=150)
    label = models.TextField()
    score = models.FloatField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "segment_a", "segment_b", "model"], name="one_prediction"
            )
        ]
