"""Campaigns that are extended and merged, and documents that are corrected."""

from typing import Any

import django.db.models.deletion
import numpy as np
from django.db import migrations, models


def convert(apps: Any, schema_editor: Any) -> None:
    """A campaign had one run, and one of topics did not store which segments it was about."""
    for campaign in apps.get_model("annotation", "Campaign")._base_manager.all():
        campaign.batches.update(run=campaign.run_id)
        if campaign.task == "topics":
            campaign.task_options |= choice_of_segments(apps, campaign)
            campaign.save(update_fields=["task_options"])


def choice_of_segments(apps: Any, campaign: Any) -> dict[str, Any]:
    pages = apps.get_model("annotation", "CandidatePage")._base_manager.filter(
        list__batches__campaign=campaign
    )
    record = np.dtype([("left", "<i8"), ("right", "<i8"), ("score", "<f4")])
    asked = {
        pk for (data,) in pages.values_list("data") for pk in np.frombuffer(data, record)["left"].tolist()
    }
    then = apps.get_model("annotation", "Segment")._base_manager.filter(
        corpus=campaign.corpus_id, document__created__lte=campaign.created
    )
    rows = list(then.values_list("pk", "state", "document__group", "document__modality"))
    taken = {(group, modality) for pk, _, group, modality in rows if pk in asked}
    others = {(group, modality) for _, state, group, modality in rows if state == "active"} - taken
    groups, modalities = {group for group, _ in taken}, {modality for _, modality in taken}
    choice: dict[str, Any] = {}
    if len(groups) == 1 and any(modality in modalities for _, modality in others):
        choice["group"] = min(groups)
    if any(group in groups or "group" not in choice for group, _ in others) and modalities:
        choice["modalities"] = sorted(modalities)
    return choice


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0008_blocks"),
    ]

    operations = [
        migrations.AddField(
            model_name="batch",
            name="run",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="batches",
                to="annotation.run",
            ),
        ),
        migrations.AddField(
            model_name="campaign",
            name="band_counts",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="campaign",
            name="merged_answers",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="campaign",
            name="merged_into",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="merged",
                to="annotation.campaign",
            ),
        ),
        migrations.AddField(
            model_name="document",
            name="changed",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="pair",
            name="review",
            field=models.CharField(
                blank=True,
                choices=[
                    ("merge", "The campaigns that were merged disagree on this."),
                    (
                        "new_text",
                        "Its group has gained text since it was answered. See whether that belongs.",
                    ),
                ],
                db_default="",
                default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="base",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.run"
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="edited_groups",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="run",
            name="group_pairs",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="reused_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="pairevent",
            name="cause",
            field=models.CharField(
                choices=[
                    ("judgment", "Judgment"),
                    ("ruling", "Ruling"),
                    ("import", "Import"),
                    ("lease", "Lease"),
                    ("rules", "Rules"),
                    ("team", "Team"),
                    ("segments", "Segments"),
                    ("known_answer", "Known Answer"),
                    ("upgrade", "Upgrade"),
                    ("merge", "Merge"),
                ],
                max_length=12,
            ),
        ),
        migrations.RunPython(convert, migrations.RunPython.noop),
    ]
