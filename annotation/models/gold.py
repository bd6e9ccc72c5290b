"""Counts of a campaign's gold, how it came about, and who has seen its labels."""

from django.db import models
from django.db.models import F, Q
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


CHANGES_GOLD = ~Q(previous_label="") & ~Q(previous_label=F("label"))


class PairEvent(models.Model):
    """A pair's status, gold label or withdrawal changed. The fields give its state afterwards."""

    class Cause(models.TextChoices):
        JUDGMENT = "judgment"
        RULING = "ruling"
        IMPORT = "import"
        LEASE = "lease"  # its end let an extra label, or one in an unfinished stretch, count
        RULES = "rules"
        TEAM = "team"
        SEGMENTS = "segments"
        KNOWN_ANSWER = "known_answer"
        UPGRADE = "upgrade"
        MERGE = "merge"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="events", db_index=False)
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="events")
    status = models.CharField(max_length=10, choices=Pair.Status.choices)
    label = models.TextField(blank=True)
    decided_by = models.CharField(max_length=12, blank=True)
    is_withdrawn = models.BooleanField(default=False)
    previous_label = models.TextField(blank=True)  # the gold until then
    cause = models.CharField(max_length=12, choices=Cause.choices)
    detail = models.TextField(blank=True)
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["campaign", "id"], condition=CHANGES_GOLD, name="gold_changes")]


class Unblinding(models.Model):
    """When someone last saw a campaign's gold, or everyone's labels."""

    class Scope(models.TextChoices):
        LABELS = "labels"
        GOLD = "gold"
        PAIRS = "pairs"  # only those in `PairUnblinding`

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="unblindings", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    scope = models.CharField(max_length=10, choices=Scope.choices)
    seen = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "user", "scope"], name="one_unblinding")]


class PairUnblinding(models.Model):
    """Someone was shown one pair's labels or its right answer."""

    pair = models.ForeignKey(Pair, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pair", "user"], name="one_unblinding_per_pair")]
