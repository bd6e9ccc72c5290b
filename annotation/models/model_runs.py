"""Chat endpoints, and the models that a campaign asks through them. No key is ever stored."""

from django.db import models
from django.utils import timezone

from annotation.models.campaigns import Campaign


class ChatEndpoint(models.Model):
    """An address that a server admin lets every corpus's admins use."""

    name = models.CharField(max_length=100, unique=True)
    url = models.TextField()
    key_variable = models.CharField(max_length=100)


class ModelSetup(models.Model):
    """What one name among a campaign's predictions stands for: one model, with one prompt."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="model_setups", db_index=False)
    name = models.CharField(max_length=150)  # `Prediction.model`
    url = models.TextField()  # the last one used
    model = models.TextField()
    messages = models.JSONField()  # those that come before each pair's
    reply_tokens = models.PositiveIntegerField()
    is_trial = models.BooleanField(default=True)  # until a full run starts, another prompt may replace it
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "name"], name="one_setup_per_name")]

    @property
    def subject(self) -> str:
        return f"model:{self.pk}"
