"""The adaptive order's schedule, audits, and what they say about recall."""

from django.db import models
from django.utils import timezone

from annotation.models.campaigns import Batch, Campaign
from annotation.models.corpora import Corpus, Segment


class Ranking(models.Model):
    """When an adaptive campaign was last ranked, and when it is next. Versions are the campaign's."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    version = models.BigIntegerField(default=0)
    due = models.BigIntegerField(default=0)
    labels = models.BigIntegerField(default=0)  # the judged pairs that it learnt from
    # Set when no pair was left to rank: a digest of the segments that were in use.
    exhausted = models.CharField(max_length=32, blank=True)
    ranked = models.DateTimeField(null=True)


class Audit(models.Model):
    """A random sample of the pairs that the campaign did not have yet."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="audits")
    batch = models.OneToOneField(Batch, models.CASCADE, related_name="+")
    seed = models.PositiveIntegerField()
    stratum_sizes = models.JSONField()
    pairs_before = models.BigIntegerField()  # it was drawn after the campaign's first so many work pairs
    created = models.DateTimeField(default=timezone.now)


class AuditPair(models.Model):
    """Its label is that of the campaign's pair of these segments, whichever batch got there first."""

    audit = models.ForeignKey(Audit, models.CASCADE, related_name="pairs", db_index=False)
    position = models.PositiveIntegerField()
    segment_a = models.ForeignKey(Segment, models.PROTECT, related_name="+")  # the lower row id
    segment_b = models.ForeignKey(Segment, models.PROTECT, related_name="+")
    stratum = models.PositiveSmallIntegerField()
    probability = models.FloatField()  # of being drawn

    class Meta:
        constraints = [models.UniqueConstraint(fields=["audit", "position"], name="one_draw_per_position")]


class RecallReport(models.Model):
    """A large campaign's latest report, and the campaign's version that it describes."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    version = models.BigIntegerField()
    report = models.JSONField()
    created = models.DateTimeField(default=timezone.now)


class Replay(models.Model):
    """An uploaded replay. The files stay only until its job is done, as workers share no disk."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="replays")
    name = models.TextField()
    segments = models.BinaryField()
    gold = models.BinaryField()
    options = models.JSONField()
    result = models.JSONField(null=True)
    created = models.DateTimeField(default=timezone.now)

    @property
    def subject(self) -> str:
        return f"replay:{self.pk}"
