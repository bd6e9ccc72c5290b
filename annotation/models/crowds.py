"""A campaign's link for a crowd, and the people who came through it."""

from django.db import models
from django.utils import timezone

from annotation.models.accounts import User
from annotation.models.campaigns import Campaign

DEFAULT_CAP = 1000
PROLIFIC_PID = "PROLIFIC_PID"


class Crowd(models.Model):
    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="crowd")
    secret = models.CharField(max_length=32, unique=True)  # no digest: admins must see the link again
    quota = models.PositiveIntegerField()  # labels per person, checks included
    cap = models.PositiveIntegerField(default=DEFAULT_CAP)  # how many people may consent
    is_open = models.BooleanField(default=True)
    consent = models.TextField(blank=True)  # Markdown
    code = models.CharField(max_length=64)
    no_consent_code = models.CharField(max_length=64)
    failed_training_code = models.CharField(max_length=64)
    no_work_code = models.CharField(max_length=64)
    id_parameter = models.CharField(max_length=64, default=PROLIFIC_PID)
    signed_study = models.CharField(max_length=100, blank=True)  # if set, Prolific must sign each arrival
    created = models.DateTimeField(default=timezone.now)


class CrowdMember(models.Model):
    """One person's one try. No other table holds a platform's ids, so no export can give them away."""

    class Outcome(models.TextChoices):
        COMPLETED = "completed"
        NO_CONSENT = "no_consent"
        FAILED_TRAINING = "failed_training"
        NO_WORK = "no_work"

    crowd = models.ForeignKey(Crowd, models.CASCADE, related_name="members", db_index=False)
    user = models.OneToOneField(User, models.PROTECT, null=True, related_name="+")  # none without consent
    platform_id = models.CharField(max_length=100)
    folded_id = models.CharField(max_length=100)  # in lower case
    study_id = models.CharField(max_length=100, blank=True)
    session_id = models.CharField(max_length=100, blank=True)
    is_prolific = models.BooleanField(default=False)
    is_signed = models.BooleanField(default=False)
    # What they agreed to. A later change to the link does not alter it.
    consent = models.TextField(blank=True)
    quota = models.PositiveIntegerField()
    arrived = models.DateTimeField(default=timezone.now)
    started = models.DateTimeField(null=True)  # after the guidelines
    finished = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=20, choices=Outcome.choices, blank=True)
    code = models.CharField(max_length=64, blank=True)  # the one that they were shown

    class Meta:
        constraints = [models.UniqueConstraint(fields=["crowd", "folded_id"], name="one_try_per_id")]
