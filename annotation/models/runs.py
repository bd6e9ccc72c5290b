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

    # These two methods give a list of scores, which is kept in `ScorePage`. The others can score any pair.
    IMPORTED, BEST = "imported", "best"

    class State(models.TextChoices):
        UPLOADING = "uploading"  # its file of scores is arriving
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
    inputs = (
        models.BinaryField()
    )  # the segments' row ids, each group's in reading order, as little-endian int64
    segment_count = models.PositiveIntegerField()
    pair_count = models.BigIntegerField()  # in scope, whatever their score
    group_pairs = models.JSONField(null=True)  # the same by group; version 0.1 did not keep it
    edited_groups = models.JSONField(default=list)  # those that an edit or a correction has changed since
    # Its first `reused_count` inputs are whole groups of the `base`, whose candidates it copies.
    base = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    reused_count = models.PositiveIntegerField(default=0)
    parts = models.PositiveIntegerField(default=1)
    score_histogram = models.JSONField(null=True, db_column="survey")
    candidates = models.OneToOneField(CandidateList, models.SET_NULL, null=True, related_name="run")
    band_counts = models.JSONField(default=list)  # ten numbers, lowest band first
    scores_file = models.TextField(blank=True, default="")  # the name of the imported one
    listed_count = models.BigIntegerField(null=True)  # of the pairs in its score pages, once all are there
    raw_range = models.JSONField(null=True)  # the raw scores that became 0 and 1, if they had to be mapped
    notes = models.JSONField(default=list)  # sentences about its input, for whoever reads the result
    created = models.DateTimeField(default=timezone.now)

    @property
    def is_listed(self) -> bool:
        return self.method in (self.IMPORTED, self.BEST)

    @property
    def method_name(self) -> str:
        """Such as "svsm tf cosine"."""
        if self.is_listed:
            return f"the model behind {self.scores_file}" if self.scores_file else self.method
        basis = self.model if self.method == "embeddings" else self.weight
        return " ".join(filter(None, (self.method, basis, self.metric)))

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


class ScorePage(models.Model):
    """Some of a run's listed scores, raw and whatever the threshold. See `services.runs.listed_scores`."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="score_pages", db_index=False)
    first_key = models.BigIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "first_key"], name="one_page_per_key")]


class RunPart(models.Model):
    """A piece of an uploaded file or of one worker's result, kept while needed. Workers share no disk."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    part = models.PositiveIntegerField()
    attempt = models.PositiveIntegerField()
    data = models.BinaryField()
