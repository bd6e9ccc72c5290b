"""Automatic methods tried on a corpus, and the files that were uploaded for them."""

from django.db import models
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.corpora import Corpus
from annotation.models.people import User


class Evaluation(models.Model):
    class Kind(models.TextChoices):
        ALIGNMENT = "alignment"
        SWEEP = "sweep"
        SLIDES = "slides"
        CLUSTERING = "clustering"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="evaluations")
    kind = models.CharField(max_length=12, choices=Kind.choices)
    title = models.TextField()
    options = models.JSONField(default=dict)  # the fields of its class in the engine's `evaluation.kinds`
    campaign = models.ForeignKey(Campaign, models.SET_NULL, null=True, related_name="+")
    gold_name = models.TextField(blank=True)  # the campaign's or the file's
    judged_only = models.BooleanField(default=False)
    scale = models.JSONField(default=list)  # of the gold file, if it has one of its own
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    summary = models.TextField(blank=True)  # set with the result, which a list need not load
    result = models.JSONField(null=True)
    created = models.DateTimeField(default=timezone.now)

    @property
    def subject(self) -> str:
        return f"evaluation:{self.pk}"


class EvaluationFile(models.Model):
    """Kept until the job is done. Workers share no disk."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="files")
    is_gold = models.BooleanField()  # or else a system's scores
    name = models.TextField()
    data = models.BinaryField()
