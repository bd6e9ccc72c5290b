"""Pairs, who holds them, and every label. Judgments and adjudications are only ever added."""

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from annotation.models.accounts import User
from annotation.models.campaigns import Batch, Campaign, Origin
from annotation.models.corpora import Segment


class Pair(models.Model):
    """What annotators are asked about, created on first claim. A question on one segment has no side b."""

    class Purpose(models.TextChoices):
        WORK = "work"
        TRAINING = "training"
        CHECK = "check"

    class Review(models.TextChoices):
        """Why only a new ruling can make it gold."""

        MERGE = "merge", "The campaigns that were merged disagree on this."
        NEW_TEXT = "new_text", "Its group has gained text since it was answered. See whether that belongs."

    class Status(models.TextChoices):
        OPEN = "open"
        DISPUTED = "disputed"
        GOLD = "gold"

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="pairs", db_index=False)
    segment_a = models.ForeignKey(Segment, models.PROTECT, related_name="+")  # the lower row id
    segment_b = models.ForeignKey(Segment, models.PROTECT, null=True, related_name="+")
    is_flipped = models.BooleanField(default=False)  # side b is shown on the left
    purpose = models.CharField(max_length=10, choices=Purpose.choices, default=Purpose.WORK)
    origin = models.CharField(max_length=10, choices=Origin.choices)
    batch = models.ForeignKey(Batch, models.PROTECT, null=True, related_name="+", db_index=False)
    position = models.BigIntegerField(null=True)  # in the batch's candidate list
    score = models.FloatField(null=True)
    band = models.SmallIntegerField(null=True)
    lot = models.FloatField(default=0)  # below the campaign's `overlap_share`, the pair gets full overlap
    alias = models.BigIntegerField(null=True)  # a random id for annotators; see `gold.aliases`
    known_label = models.TextField(blank=True)  # from the training or check pair that repeats it
    is_withdrawn = models.BooleanField(default=False)  # one of its segments is excluded or replaced
    review = models.CharField(max_length=10, choices=Review.choices, blank=True, default="", db_default="")

    # The rest follows from the assignments and adjudications. Only `services.gold` writes it.
    vacancy = models.BigIntegerField(null=True)  # its place in line while it has a free seat
    status = models.CharField(max_length=10, choices=Status.choices, default=Status.OPEN)
    label = models.TextField(blank=True)
    decided_by = models.CharField(max_length=12, blank=True)
    first_gold = models.DateTimeField(null=True)
    adjudication = models.ForeignKey("Adjudication", models.PROTECT, null=True, related_name="+")  # latest

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "segment_a", "segment_b", "purpose"], name="one_pair"
            ),
            models.UniqueConstraint(
                fields=["campaign", "segment_a", "purpose"], condition=Q(segment_b=None), name="one_question"
            ),
            models.CheckConstraint(condition=Q(segment_a__lt=F("segment_b")), name="sides_in_order"),
            models.UniqueConstraint(fields=["alias"], condition=Q(alias__isnull=False), name="one_per_alias"),
        ]
        indexes = [
            models.Index(
                fields=["campaign", "vacancy"], condition=Q(vacancy__isnull=False), name="vacancies"
            ),
            models.Index(fields=["campaign", "status", "id"], name="pairs_by_status"),
            models.Index(fields=["campaign", "id"], name="pairs_in_order"),
            models.Index(
                fields=["campaign", "status", "id"], condition=Q(is_withdrawn=True), name="withdrawn"
            ),
            models.Index(
                fields=["campaign", "status", "id"],
                condition=Q(decided_by="adjudication"),
                name="adjudicated",
            ),
        ]

    @property
    def ruling(self) -> "Adjudication | None":
        """Its latest adjudication, unless that withdrew the one before."""
        return self.adjudication if self.adjudication and self.adjudication.label else None

    @property
    def sides(self) -> tuple[int, int]:
        """The row ids of the left and the right segment. The API gives a single segment as both."""
        a, b = self.segment_a_id, self.segment_b_id or self.segment_a_id
        return (b, a) if self.is_flipped else (a, b)


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def counted(self) -> "AssignmentQuerySet":
        """The labels that enter kappa and gold: no extra, check, training or set-aside label has a seat."""
        return self.filter(state=Assignment.State.LABELLED, seat__isnull=False)


class Assignment(models.Model):
    """One annotator's dealings with one pair, and a copy of their latest judgment on it."""

    class State(models.TextChoices):
        HELD = "held"
        LABELLED = "labelled"
        SKIPPED = "skipped"
        EXPIRED = "expired"

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="assignments", db_index=False)
    pair = models.ForeignKey(Pair, models.PROTECT, related_name="assignments", db_index=False)
    annotator = models.ForeignKey(User, models.PROTECT, related_name="assignments", db_index=False)
    seat = models.PositiveSmallIntegerField(null=True)
    state = models.CharField(max_length=10, choices=State.choices, default=State.HELD)
    lease_ends = models.DateTimeField(null=True)  # set while it is held, or its stretch is unfinished
    uses_alias = models.BooleanField(default=False)
    is_set_aside = models.BooleanField(default=False)
    revision = models.PositiveIntegerField(default=0)
    label = models.TextField(blank=True)
    comment = models.TextField(blank=True)
    blind_label = models.TextField(blank=True)  # the last one given before seeing anyone else's, for kappa
    marks = models.JSONField(null=True)  # the label's tags and spans; see `services.task_types.marks`
    blind_marks = models.JSONField(null=True)
    saw_others = models.BooleanField(default=False)
    first_labelled = models.DateTimeField(null=True)
    suggested_by = models.CharField(max_length=150, blank=True, default="", db_default="")  # a model
    suggested_label = models.TextField(blank=True, default="", db_default="")  # what it showed them

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["pair", "annotator"], name="one_assignment_per_annotator"),
            models.UniqueConstraint(fields=["pair", "seat"], name="one_annotator_per_seat"),
        ]
        indexes = [
            models.Index(
                fields=["campaign", "lease_ends"], condition=Q(lease_ends__isnull=False), name="leases"
            ),
            models.Index(fields=["campaign", "annotator", "id"], name="own_history"),
            models.Index(fields=["campaign", "id"], name="assignments_in_order"),
            models.Index(fields=["campaign", "annotator", "id"], condition=Q(state="skipped"), name="skips"),
        ]


class Judgment(models.Model):
    class Action(models.TextChoices):
        LABEL = "label"
        SKIP = "skip"
        UNDO = "undo"

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="judgments", db_index=False)
    revision = models.PositiveIntegerField()
    action = models.CharField(max_length=10, choices=Action.choices, default=Action.LABEL)
    label = models.TextField(blank=True)
    comment = models.TextField(blank=True)
    marks = models.JSONField(null=True)
    seconds = models.FloatField(null=True)
    view = models.CharField(max_length=20, default="pair")
    guidelines_version = models.PositiveIntegerField()
    request_id = models.UUIDField(unique=True)
    request_digest = models.CharField(max_length=32)  # tells a resend from a reuse of the id
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "revision"], name="one_per_revision")]


class Adjudication(models.Model):
    """A ruling. It stands until a new label disagrees with it. An empty label withdraws the one before."""

    pair = models.ForeignKey(Pair, models.PROTECT, related_name="adjudications")
    adjudicator = models.ForeignKey(User, models.PROTECT, related_name="+")
    label = models.TextField(blank=True)
    comment = models.TextField(blank=True)
    marks = models.JSONField(null=True)  # those that the adjudicator set, in place of the annotators'
    basis = models.CharField(max_length=32)  # `rulings.basis_of` of the labels that were shown
    seen = models.JSONField(default=dict)  # the labels that it overrules, by annotator's row id
    request_id = models.UUIDField(unique=True)
    created = models.DateTimeField(default=timezone.now)


class AnswerSegment(models.Model):
    """A segment that an answer names. Such an answer's label is a digest, and these rows are its content."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="answer_segments", db_index=False)
    label = models.CharField(max_length=32)
    segment = models.ForeignKey(Segment, models.PROTECT, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "label", "segment"], name="one_segment_per_answer")
        ]
