"""Automatic methods tried on a corpus, the files that were uploaded for them, and models' predictions."""

from django.db import models
from django.utils import timezone

from annotation.models.accounts import User
from annotation.models.campaigns import Campaign
from annotation.models.corpora import Corpus, Segment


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


class Prediction(models.Model):
    """A model's label, asked for or imported. In a table of its own, it cannot reach agreement or gold."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="predictions", db_index=False)
    segment_a = models.ForeignKey(Segment, models.PROTECT, related_name="+")  # the lower row id
    segment_b = models.ForeignKey(Segment, models.PROTECT, related_name="+")
    model = models.CharField(max_length=150)
    label = models.TextField()  # empty if it gave none
    score = models.FloatField(null=True)  # from an endpoint, the probability of an aligned label

    # The rest is set if an endpoint was asked.
    confidence = models.FloatField(null=True)  # the probability of its label
    prompt = models.TextField(blank=True, default="", db_default="")  # follows `ModelSetup.messages`
    reply = models.TextField(blank=True, default="", db_default="")
    served_by = models.TextField(blank=True, default="", db_default="")  # the model that the reply names
    problem = models.TextField(blank=True, default="", db_default="")  # why there is no label
    tokens = models.IntegerField(null=True)  # of the whole prompt and the reply

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "segment_a", "segment_b", "model"], name="one_prediction"
            )
        ]
