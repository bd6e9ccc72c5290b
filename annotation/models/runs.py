"""Runs and the candidates that they produce."""

from django.db import models
from django.utils import timezone

from alignment_engine.candidates.bands import band_name, band_of
from annotation.models.corpora import Corpus


class CandidateList(models.Model):
    """A write-once, ordered list of scored pairs. `services.runs.candidates` reads and writes it."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+")
    length = models.BigIntegerField(default=0)


class CandidatePage(models.Model):
    """Consecutive candidates, packed. Ten million then take 40,000 rows, and any one is a single look-up."""

    list = models.ForeignKey(CandidateList, models.CASCADE, related_name="pages", db_index=False)
    number = models.IntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["list", "number"], name="one_page_per_number")]


class Run(models.Model):
    """One scoring of a corpus. Any new segment would change the scores, so it records its inputs."""

    class State(models.TextChoices):
        COUNTING = "counting"
        COUNTED = "counted"  # the histogram is there, and no candidate is written yet
        SCORING = "scoring"
        READY = "ready"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="runs")
    state = models.CharField(max_length=10, choices=State.choices)
    method = models.CharField(max_length=30)
    weight = models.CharField(max_length=30)
    metric = models.CharField(max_length=30)
    model = models.TextField(blank=True)  # for the embeddings method
    scope = models.CharField(max_length=20)
    modalities = models.JSONField(default=list)  # empty means all
    min_words = models.PositiveIntegerField(default=0)
    threshold = models.FloatField()
    per_segment = models.PositiveIntegerField(null=True)
    seed = models.PositiveIntegerField(default=0)
    inputs = models.BinaryField()  # the segments' row ids in reading order, as little-endian int64
    segment_count = models.PositiveIntegerField()
    pair_count = models.BigIntegerField()  # in scope, whatever their score
    parts = models.PositiveIntegerField(default=1)
    score_histogram = models.JSONField(null=True, db_column="survey")
    candidates = models.OneToOneField(CandidateList, models.SET_NULL, null=True, related_name="run")
    band_counts = models.JSONField(default=list)  # ten numbers, lowest band first
    created = models.DateTimeField(default=timezone.now)

    @property
    def candidate_count(self) -> int:
        return sum(self.band_counts)

    @property
    def bands(self) -> dict[str, int]:
        """Candidates per band, from the top band down to the threshold's."""
        kept = list(enumerate(self.band_counts))[band_of(self.threshold) :]
        return {band_name(band): count for band, count in reversed(kept)}

    @property
    def subject(self) -> str:
        return f"run:{self.pk}"


class RunPart(models.Model):
    """A piece of one worker's result, kept until all parts are there. Workers share no disk."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    part = models.PositiveIntegerField()
    attempt = models.PositiveIntegerField()
    data = models.BinaryField()
