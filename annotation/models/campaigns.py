"""A campaign, its guidelines, its queue of batches and the people in it."""

from typing import TYPE_CHECKING

from django.db import models
from django.utils import timezone

from annotation.models.accounts import User
from annotation.models.corpora import Corpus, UnstagedManager
from annotation.models.runs import CandidateList, Run
from annotation.models.schemes import Scheme

if TYPE_CHECKING:
    from annotation.models.labelling import Pair

DEFAULT_OVERLAP = 2
DEFAULT_LEASE_SECONDS = 900


class Origin(models.TextChoices):
    """How a pair was chosen."""

    BAND = "band"
    ADAPTIVE = "adaptive"
    AUDIT = "audit"
    PERSON = "person"
    LIST = "list"  # from a file, or from another campaign
    KNOWN = "known"  # as a training or check pair


class Campaign(models.Model):
    class Order(models.TextChoices):
        BANDS = "bands"
        ADAPTIVE = "adaptive"

    class Policy(models.TextChoices):
        UNANIMOUS = "unanimous"
        MAJORITY = "majority"
        ADJUDICATED = "adjudicated"

    corpus = models.ForeignKey(Corpus, models.PROTECT, related_name="campaigns")
    name = models.CharField(max_length=100, unique=True)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="campaigns")  # its present one
    band_counts = models.JSONField(null=True)  # once its queue is no longer simply its run's candidates
    task = models.CharField(max_length=10, default="pairs")  # a key of `services.task_types.TASK_TYPES`
    task_options = models.JSONField(default=dict)
    order = models.CharField(max_length=10, choices=Order.choices, default=Order.BANDS)
    embeddings = models.TextField(blank=True)  # a model for the adaptive order to use as well
    scheme_json = models.JSONField(default=dict)
    overlap = models.PositiveSmallIntegerField(default=DEFAULT_OVERLAP)
    overlap_share = models.FloatField(default=1.0)  # the other pairs get one label
    policy = models.CharField(max_length=12, choices=Policy.choices, default=Policy.UNANIMOUS)
    lease_seconds = models.PositiveIntegerField(default=DEFAULT_LEASE_SECONDS)
    highlight = models.BooleanField(default=False)
    neighbours = models.BooleanField(default=True, db_default=True)  # shown, dimmed, around what is judged
    neighbours_changed = models.DateTimeField(null=True)  # when last, if there were labels by then
    pass_mark = models.FloatField(null=True)  # the share of training pairs to get right; none: no training
    check_rate = models.FloatField(default=0)  # hidden check pairs per pair of work
    # Only in the demo, and where models' accounts worked under version 0.1. Their gold is marked.
    seats_models = models.BooleanField(default=False, db_default=False)
    suggesting_model = models.CharField(max_length=150, blank=True, default="", db_default="")
    blind_share = models.FloatField(default=0.2, db_default=0.2)  # of pairs, on which it is not shown
    is_open = models.BooleanField(default=True)
    closed = models.DateTimeField(null=True)  # when, if it is not open
    is_staged = models.BooleanField(default=False)  # an import is still filling it
    guidelines_version = models.PositiveIntegerField(default=1)
    created = models.DateTimeField(default=timezone.now)

    # Counters, written only under the campaign's lock. Row ids are not in commit order on PostgreSQL.
    pair_count = models.BigIntegerField(default=0)
    last_vacancy = models.BigIntegerField(default=0)
    version = models.BigIntegerField(default=0)  # rises with every judgment, adjudication and change of rule

    # A change of rules or team reaches the pairs in steps. Those past this row id still follow the old ones.
    reapply_after = models.BigIntegerField(null=True)
    pending_change = models.JSONField(null=True)  # a `gold.events.Change`, for those pairs' histories
    needs_repair = models.BooleanField(default=False)  # set by a migration; see `server.repairs`

    # A merged campaign stays as a closed record, and the other one holds a copy of its work.
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, related_name="merged")
    merged_answers = models.BigIntegerField(null=True)  # its judgments and rulings; none until all are copied

    objects = UnstagedManager["Campaign"]()
    with_staged = models.Manager["Campaign"]()

    def __str__(self) -> str:
        return self.name

    @property
    def scheme(self) -> Scheme:
        return Scheme.from_json(self.scheme_json)

    @scheme.setter
    def scheme(self, scheme: Scheme) -> None:
        self.scheme_json = scheme.to_json()

    @property
    def scale(self) -> list[str]:
        return self.scheme.scale

    @property
    def aligned_labels(self) -> list[str]:
        return self.scheme.aligned_labels

    @property
    def candidates_per_band(self) -> list[int]:
        """Lowest band first. A started pair stays in the band that it came with."""
        return self.band_counts or (self.run.band_counts if self.run else [])

    @property
    def work_pairs(self) -> "models.QuerySet[Pair]":
        """Its pairs other than training and check pairs."""
        return self.pairs.filter(purpose="work")

    @property
    def gold_pairs(self) -> "models.QuerySet[Pair]":
        return self.work_pairs.filter(status="gold")

    @property
    def subject(self) -> str:
        return f"campaign:{self.pk}"


class Guidelines(models.Model):
    """One version. An edit adds the next."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="guidelines", db_index=False)
    version = models.PositiveIntegerField()
    text = models.TextField(blank=True)  # Markdown
    examples = models.JSONField(default=list)  # of {"left", "right", "label", "reason"}
    scheme_json = models.JSONField(null=True)  # as the campaign was worded then, if that has changed since
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "version"], name="one_text_per_version")]


class Batch(models.Model):
    """A stretch of a candidate list, handed out from `frontier` on. A band is one, and so is an audit."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="batches")
    origin = models.CharField(max_length=10, choices=Origin.choices)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="batches")  # the campaign's, then
    candidates = models.ForeignKey(CandidateList, models.PROTECT, related_name="batches")
    start = models.BigIntegerField()
    end = models.BigIntegerField()
    frontier = models.BigIntegerField()
    is_live = models.BooleanField(default=True)  # false once it is used up or retired
    created = models.DateTimeField(default=timezone.now)


class Participant(models.Model):
    """One annotator's place and running totals in one campaign."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="participants", db_index=False)
    annotator = models.ForeignKey(User, models.PROTECT, related_name="+")
    cursor = models.BigIntegerField(default=0)  # no vacancy up to this number is of use to them
    labelled = models.IntegerField(default=0)  # with checks, or the total would give those away
    check_answers = models.IntegerField(default=0)
    skipped = models.IntegerField(default=0)
    seconds = models.FloatField(default=0)
    timed = models.IntegerField(default=0)  # how many first labels came with a time
    is_set_aside = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "annotator"], name="one_participant")]

    @property
    def judgments(self) -> int:
        return self.labelled - self.check_answers
