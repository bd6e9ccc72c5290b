"""Counts of a campaign's gold, and who has seen its labels."""

from django.db import models
from django.utils import timezone

from annotation.models.accounts import User
from annotation.models.campaigns import Campaign
from annotation.models.labelling import Pair


class Tally(models.Model):
    """How many labelled pairs share an outcome, so that no page counts a large table."""

    NO_BAND = -1

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="tallies", db_index=False)
    band = models.SmallIntegerField()
    status = models.CharField(max_length=10, choices=Pair.Status.choices)
    decided_by = models.CharField(max_length=12, blank=True)
    label = models.CharField(max_length=100, blank=True)
    count = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "band", "status", "decided_by", "label"], name="one_tally"
            )
        ]


class Unblinding(models.Model):
    """When someone last saw a campaign's gold, or everyone's labels."""

    class Scope(models.TextChoices):
        LABELS = "labels"
        GOLD = "gold"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="unblindings", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    scope = models.CharField(max_length=10, choices=Scope.choices)
    seen = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "user", "scope"], name="one_unblinding")]
