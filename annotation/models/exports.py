"""Frozen, numbered copies of the gold, and the pseudonyms in them."""

from django.db import models
from django.utils import timezone

from annotation.models.accounts import User
from annotation.models.campaigns import Campaign
from annotation.models.corpora import Corpus


class Release(models.Model):
    """It gets its number once all of its files are stored. From then on, its content never changes."""

    FIRST_FORMAT = 1  # could lack segments that answers name, and has no figures where labels are lists

    corpus = models.ForeignKey(Corpus, models.PROTECT, related_name="releases")
    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="releases")
    number = models.PositiveIntegerField(null=True)
    notes = models.TextField(blank=True)
    licence = models.TextField(blank=True)
    citation = models.TextField(blank=True)
    has_names = models.BooleanField(default=False)  # user names and comments, in place of pseudonyms
    gold_count = models.BigIntegerField(default=0)
    aligned_count = models.BigIntegerField(default=0)
    checksums = models.JSONField(default=dict)  # SHA-256 by file name
    created = models.DateTimeField(default=timezone.now)
    format_version = models.PositiveSmallIntegerField(default=2)
    is_reported = models.BooleanField(default=True)  # false until the command that asked for it has shown it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "number"], name="one_release_per_number")]


class ReleaseChunk(models.Model):
    """A compressed piece of one of a release's files. It is in the database, as workers share no disk."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="chunks", db_index=False)
    file = models.CharField(max_length=40)
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "file", "number"], name="one_chunk")]


class Pseudonym(models.Model):
    """The number that stands for an annotator in all of a corpus's exports."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="pseudonyms", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    number = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["corpus", "user"], name="one_pseudonym_per_user"),
            models.UniqueConstraint(fields=["corpus", "number"], name="one_user_per_pseudonym"),
        ]
