"""Corpus, document and segment."""

from typing import TypeVar

from django.db import models
from django.db.models import Exists, OuterRef
from django.utils import timezone

M = TypeVar("M", bound=models.Model)


class UnstagedManager(models.Manager[M]):
    """Leaves out a corpus or a campaign that an import is still building."""

    def get_queryset(self) -> models.QuerySet[M]:
        return super().get_queryset().filter(is_staged=False)


class Corpus(models.Model):
    name = models.CharField(max_length=100, unique=True)
    language = models.CharField(max_length=20, default="en")
    description = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
    is_staged = models.BooleanField(default=False)  # its first file is still being imported

    objects = UnstagedManager["Corpus"]()
    with_staged = models.Manager["Corpus"]()

    def __str__(self) -> str:
        return self.name


class StagedImport(models.Model):
    """A file that is being stored. Until it is published, the corpus's rows past these ids are out of sight.

    Nothing else adds documents or segments to the corpus meanwhile, so those rows are exactly the file's.
    """

    corpus = models.OneToOneField(Corpus, models.CASCADE, related_name="+")
    last_document = models.BigIntegerField()
    last_segment = models.BigIntegerField()
    campaign = models.ForeignKey("Campaign", models.SET_NULL, null=True, related_name="+")
    new_users = models.JSONField(default=list)  # row ids
    is_published = models.BooleanField(default=False)  # then it stays only while it has `waiting_labels`


def _is_staged(last: str) -> Exists:
    past = {f"{last}__lt": OuterRef("pk")}
    return Exists(StagedImport.objects.filter(corpus=OuterRef("corpus"), is_published=False, **past))


class DocumentManager(models.Manager["Document"]):
    def get_queryset(self) -> models.QuerySet["Document"]:
        return super().get_queryset().filter(~_is_staged("last_document"))


class Document(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="documents")
    name = models.TextField()
    group = models.TextField(blank=True)
    modality = models.TextField(blank=True)
    language = models.CharField(max_length=20, blank=True, default="", db_default="")  # empty: the corpus's
    source = models.TextField(blank=True)  # the imported file's name
    # False where its segments came from ready-made pairs: those lie in the order of a file's rows.
    is_ordered = models.BooleanField(default=True, db_default=True)
    original = models.ForeignKey("Original", models.SET_NULL, null=True, related_name="documents")
    metadata = models.JSONField(default=dict)
    created = models.DateTimeField(default=timezone.now)
    changed = models.DateTimeField(null=True)  # when an import last added to it, or it was moved

    objects = DocumentManager()
    with_staged = models.Manager["Document"]()

    class Meta:
        # An import looks up each file's earlier documents in both ways.
        indexes = [
            models.Index(fields=["corpus", "name"], name="documents_by_name"),
            models.Index(fields=["corpus", "source"], name="documents_by_source"),
        ]

    def __str__(self) -> str:
        return self.name


class SegmentQuerySet(models.QuerySet["Segment"]):
    def active(self) -> "SegmentQuerySet":
        return self.filter(state=Segment.State.ACTIVE)

    def in_reading_order(self) -> "SegmentQuerySet":
        return self.order_by("document_id", "position", "pk")


class SegmentManager(models.Manager["Segment"]):
    def get_queryset(self) -> models.QuerySet["Segment"]:
        return super().get_queryset().filter(~_is_staged("last_segment"))


class Segment(models.Model):
    """Its text never changes. An edit makes new segments, and old labels keep theirs."""

    class State(models.TextChoices):
        ACTIVE = "active"
        EXCLUDED = "excluded"
        REPLACED = "replaced"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="segments")
    document = models.ForeignKey(Document, models.CASCADE, related_name="segments", db_index=False)
    key = models.TextField()  # the user's `segment_id`; in Django that name would mean a foreign key
    position = models.IntegerField()
    text = models.TextField()
    place = models.JSONField(default=dict)
    metadata = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State.choices, default=State.ACTIVE)

    objects = SegmentManager.from_queryset(SegmentQuerySet)()
    with_staged = models.Manager["Segment"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "key"], name="one_segment_per_id")]
        indexes = [models.Index(fields=["document", "position"], name="segment_reading_order")]

    def __str__(self) -> str:
        return self.key


class SourceDocument(models.Model):
    """A document's paragraphs, turns, regions or rows as they were read, for cutting it again."""

    ROWS = "rows"

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="+")
    kind = models.CharField(max_length=10)  # "written", "speech", "slides" or ROWS
    blocks = models.JSONField()

    class Meta:
        db_table = "annotation_uncutdocument"


class RetiredIds(models.Model):
    """How far the ids of a deleted document ran, so that a new one of that name does not use them again."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+", db_index=False)
    document = models.TextField()
    last = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "document"], name="one_count_per_name")]
