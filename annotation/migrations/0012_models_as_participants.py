"""Models are run through endpoints, and take no seat except where they had one."""

from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def mark_campaigns_of_models(apps: Any, schema_editor: Any) -> None:
    """Their gold stays, and labels that wait in a browser still arrive. `server.repairs` tells the admins."""
    took_part = apps.get_model("annotation", "Participant").objects.filter(annotator__is_model=True)
    ruled = apps.get_model("annotation", "Adjudication").objects.filter(adjudicator__is_model=True)
    has_models = models.Q(pk__in=took_part.values("campaign")) | models.Q(
        pk__in=ruled.values("pair__campaign")
    )
    campaigns = apps.get_model("annotation", "Campaign")._base_manager
    campaigns.filter(has_models).update(seats_models=True, needs_repair=True)


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0011_crowds"),
    ]

    operations = [
        migrations.CreateModel(
            name="ChatEndpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("url", models.TextField()),
                ("key_variable", models.CharField(max_length=100)),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="suggested_by",
            field=models.CharField(blank=True, db_default="", default="", max_length=150),
        ),
        migrations.AddField(
            model_name="assignment",
            name="suggested_label",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="campaign",
            name="blind_share",
            field=models.FloatField(db_default=0.2, default=0.2),
        ),
        migrations.AddField(
            model_name="campaign",
            name="seats_models",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="campaign",
            name="suggesting_model",
            field=models.CharField(blank=True, db_default="", default="", max_length=150),
        ),
        migrations.AddField(
            model_name="prediction",
            name="confidence",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="prediction",
            name="problem",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="prediction",
            name="prompt",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="prediction",
            name="reply",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="prediction",
            name="served_by",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="prediction",
            name="tokens",
            field=models.IntegerField(null=True),
        ),
        migrations.CreateModel(
            name="ModelSetup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=150)),
                ("url", models.TextField()),
                ("model", models.TextField()),
                ("messages", models.JSONField()),
                ("reply_tokens", models.PositiveIntegerField()),
                ("is_trial", models.BooleanField(default=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="model_setups",
                        to="annotation.campaign",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "name"), name="one_setup_per_name")
                ],
            },
        ),
        migrations.RunPython(mark_campaigns_of_models, migrations.RunPython.noop),
    ]
