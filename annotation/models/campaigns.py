"""A campaign, its guidelines, its queue of batches and the people in it."""

from django.db import models
from django.utils import timezone

from annotation.models.corpora import Corpus
from annotation.models.people import User
from annotation.models.runs import CandidateList, Run


class Origin(models.TextChoices):
    """How a pair was chosen."""

    BAND = "band"
    ADAPTIVE = "adaptive"
    AUDIT = "audit"
    PERSON = "person"
    LIST = "list"  # from a file, or from another campaign


class Campaign(models.Model):
    class Task(models.TextChoices):
        PAIRS = "pairs"
        SOURCES = "sources"  # for each slide region, choose its source regions
        TOPICS = "topics"  # for each segment, choose its sub-topics

    class Order(models.TextChoices):
        BANDS = "bands"
        ADAPTIVE = "adaptive"

    class Policy(models.TextChoices):
        UNANIMOUS = "unanimous"
        MAJORITY = "majority"
        ADJUDICATED = "adjudicated"

    corpus = models.ForeignKey(Corpus, models.PROTECT, related_name="campaigns")
    name = models.CharField(max_length=100, unique=True)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="campaigns")
    task = models.CharField(max_length=10, choices=Task.choices, default=Task.PAIRS)
    task_options = models.JSONField(default=dict)
    order = models.CharField(max_length=10, choices=Order.choices, default=Order.BANDS)
    embeddings = models.TextField(blank=True)  # a model for the adaptive order to use as well
    scale = models.JSONField()  # label names, lowest first
    aligned_from = models.PositiveSmallIntegerField(default=1)  # the lowest grade that counts as aligned
    overlap = models.PositiveSmallIntegerField(default=2)
    overlap_share = models.FloatField(default=1.0)  # the other pairs get one label
    policy = models.CharField(max_length=12, choices=Policy.choices, default=Policy.UNANIMOUS)
    lease_seconds = models.PositiveIntegerField(default=900)
    highlight = models.BooleanField(default=False)
    pass_mark = models.FloatField(null=True)  # the share of training pairs to get right; none: no training
    check_rate = models.FloatField(default=0)  # hidden check pairs per pair of work
    is_open = models.BooleanField(default=True)
    guidelines_version = models.PositiveIntegerField(default=1)
    created = models.DateTimeField(default=timezone.now)

    # Counters, written only under the campaign's lock. Row ids are not in commit order on PostgreSQL.
    pair_count = models.BigIntegerField(default=0)
    last_vacancy = models.BigIntegerField(default=0)
    version = models.BigIntegerField(default=0)  # rises with every judgment, adjudication and change of rule

    def __str__(self) -> str:
        return self.name

    @property
    def aligned_labels(self) -> list[str]:
        return self.scale[self.aligned_from :]

    @property
    def subject(self) -> str:
        return f"campaign:{self.pk}"


class Guidelines(models.Model):
    """One version. An edit adds the next."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="guidelines", db_index=False)
    version = models.PositiveIntegerField()
    text = models.TextField(blank=True)  # Markdown
    examples = models.JSONField(default=list)  # of {"left", "right", "label", "reason"}
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "version"], name="one_text_per_version")]


class Batch(models.Model):
    """A stretch of a candidate list, handed out from `frontier` on. A band is one, and so is an audit."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="batches")
    origin = models.CharField(max_length=10, choices=Origin.choices)
    candidates = models.ForeignKey(CandidateList, models.PROTECT, related_name="batches")
    start = models.BigIntegerField()
    end = models.BigIntegerField()
    frontier = models.BigIntegerField()
    stage = models.PositiveSmallIntegerField(null=True)  # all that an annotator learns of a band
    is_live = models.BooleanField(default=True)  # false once it is used up or retired
    created = models.DateTimeField(default=timezone.now)


class Participant(models.Model):
    """One annotator's place and running totals in one campaign."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="participants", db_index=False)
    annotator = models.ForeignKey(User, models.PROTECT, related_name="+")
    cursor = models.BigIntegerField(default=0)  # no vacancy up to this number is of use to them
    labelled = models.IntegerField(default=0)
    skipped = models.IntegerField(default=0)
    seconds = models.FloatField(default=0)
    timed = models.IntegerField(default=0)  # how many first labels came with a time
    is_set_aside = models.BooleanField(default=False)
    saw_labels = models.DateTimeField(null=True)  # when they last saw everyone's labels, in another role

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "annotator"], name="one_participant")]


class AgreementReport(models.Model):
    """The latest report, and the campaign's version that it describes."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    version = models.BigIntegerField()
    report = models.JSONField()
    created = models.DateTimeField(default=timezone.now)
