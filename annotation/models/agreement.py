"""Stored agreement reports."""

from django.db import models
from django.utils import timezone

from annotation.models.campaigns import Campaign


class AgreementReport(models.Model):
    """The latest report, and the campaign's version that it describes."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    version = models.BigIntegerField()
    report = models.JSONField()
    created = models.DateTimeField(default=timezone.now)
