"""Uploaded files on their way into a corpus."""

from django.db import models
from django.utils import timezone

from annotation.models.accounts import User
from annotation.models.corpora import Corpus, StagedImport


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


class WaitingLabels(models.Model):
    """Some of a large file's labels, on their way into a campaign that people may be working in."""

    staging = models.ForeignKey(StagedImport, models.CASCADE, related_name="waiting_labels")
    pairs = models.JSONField()
