"""The recordings and PDFs that documents came from. Their bytes are in Django's storage, by checksum."""

from django.db import models
from django.utils import timezone


class Original(models.Model):
    class Kind(models.TextChoices):
        AUDIO = "audio"
        VIDEO = "video"
        PDF = "pdf"

    corpus = models.ForeignKey("Corpus", models.CASCADE, related_name="originals")
    name = models.TextField()  # the imported file's
    group = models.TextField(blank=True)  # if its import named one, it joins only texts of that group
    kind = models.CharField(max_length=5, choices=Kind.choices)
    content_type = models.CharField(max_length=40)
    digest = models.CharField(max_length=64, db_index=True)
    size = models.BigIntegerField()
    seconds = models.FloatField(null=True)
    pages = models.PositiveIntegerField(null=True)
    options = models.JSONField(default=dict)  # of its import, for a transcript that is made from it
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def subject(self) -> str:
        return f"original:{self.pk}"
