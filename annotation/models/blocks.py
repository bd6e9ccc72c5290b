"""The documents task. Each passage is a question of its own, and these tables tie passages together."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models.accounts import User
from annotation.models.campaigns import Campaign
from annotation.models.corpora import Document, Segment
from annotation.models.labelling import Assignment, Pair


class Stretch(models.Model):
    """A left document, or a part of a long one: what is handed out. It runs up to the next one's `first`."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="stretches", db_index=False)
    document = models.ForeignKey(Document, models.PROTECT, related_name="+")
    first = models.ForeignKey(Segment, models.PROTECT, related_name="+")
    right = models.JSONField()  # the row ids of the documents that it faces, which "no counterpart" is about

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "document", "first"], name="one_stretch")]


class BlockPart(models.Model):
    """Which block a passage is in: for one annotator, or with no assignment for the adjudicators."""

    class Suggestion(models.TextChoices):
        NONE = "none"
        ACCEPTED = "accepted"
        CHANGED = "changed"

    pair = models.ForeignKey(Pair, models.CASCADE, related_name="block_parts")
    assignment = models.OneToOneField(Assignment, models.CASCADE, null=True, related_name="block_part")
    block = models.BigIntegerField()  # unique in the campaign
    suggestion = models.CharField(max_length=10, choices=Suggestion.choices, default=Suggestion.NONE)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["pair"], condition=Q(assignment=None), name="one_ruled_block")
        ]


class BlockPost(models.Model):
    """One request with an annotator's blocks, as it was sent. Posts are only ever added."""

    stretch = models.ForeignKey(Stretch, models.CASCADE, related_name="posts", db_index=False)
    annotator = models.ForeignKey(User, models.PROTECT, related_name="+")
    revision = models.PositiveIntegerField()
    body = models.JSONField()
    request_id = models.UUIDField(unique=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["stretch", "annotator", "revision"], name="one_post_per_revision")
        ]


class Hint(models.Model):
    """A link that another tool proposed. Suggestions start from it."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="hints", db_index=False)
    left = models.ForeignKey(Segment, models.PROTECT, related_name="+")
    right = models.ForeignKey(Segment, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "left", "right"], name="one_hint")]
