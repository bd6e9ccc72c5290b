"""The known answers of training and check pairs, and each annotator's training record."""

from django.db import models
from django.utils import timezone

from annotation.models.campaigns import Campaign, Participant
from annotation.models.labelling import Pair


class KnownAnswer(models.Model):
    """The right label of a training or check pair."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="known_answers")
    pair = models.OneToOneField(Pair, models.CASCADE, related_name="known_answer")
    label = models.TextField()
    explanation = models.TextField(blank=True)
    is_active = models.BooleanField(default=True)  # a withdrawn pair is neither served nor scored


class TrainingRecord(models.Model):
    """Where one annotator is in training, and when their next check pair is due."""

    class Outcome(models.TextChoices):
        PASSED = "passed"
        WAIVED = "waived"

    participant = models.OneToOneField(Participant, models.CASCADE, related_name="+")
    round = models.PositiveIntegerField(default=1)
    round_started = models.DateTimeField(default=timezone.now)  # earlier answers were to earlier rounds
    outcome = models.CharField(max_length=10, choices=Outcome.choices, blank=True)
    next_check = models.FloatField(null=True)  # in pairs given to them

    class Meta:
        db_table = "annotation_standing"
