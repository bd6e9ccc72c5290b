"""Pairs get a history and rulings keep the labels that they overrule. Every campaign is marked for repair."""

from collections import Counter
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models
from django.db.models import Q


def convert(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("annotation", name).objects

    now = django.utils.timezone.now()
    rows("Campaign").update(needs_repair=True, reapply_after=0, pending_change=["upgrade", None, ""])
    rows("Campaign").filter(is_open=False).update(closed=now)
    rows("Pair").filter(status="gold").update(first_gold=now)
    unused = rows("Segment").exclude(state="active")
    rows("Pair").filter(Q(segment_a__in=unused) | Q(segment_b__in=unused)).update(is_withdrawn=True)
    answers = rows("Assignment").filter(pair__purpose="check", state="labelled")
    for (campaign, annotator), count in Counter(answers.values_list("campaign", "annotator")).items():
        rows("Participant").filter(campaign=campaign, annotator=annotator).update(check_answers=count)
    for pair in rows("Pair").exclude(adjudication=None).select_related("adjudication").iterator(500):
        given = rows("Judgment").filter(assignment__pair=pair).order_by("revision")
        if pair.decided_by != "adjudication":  # labels have changed since the ruling
            given = given.filter(created__lte=pair.adjudication.created)
        latest = dict(given.values_list("assignment__annotator", "label"))
        if seen := {str(annotator): label for annotator, label in latest.items() if label}:
            rows("Adjudication").filter(pk=pair.adjudication_id).update(seen=seen)
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # it builds no index while checks are pending


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0003_stored_pseudonyms"),
    ]

    operations = [
        migrations.CreateModel(
            name="PairEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("open", "Open"), ("disputed", "Disputed"), ("gold", "Gold")], max_length=10
                    ),
                ),
                ("label", models.TextField(blank=True)),
                ("decided_by", models.CharField(blank=True, max_length=12)),
                ("is_withdrawn", models.BooleanField(default=False)),
                ("previous_label", models.TextField(blank=True)),
                (
                    "cause",
                    models.CharField(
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
                        ],
                        max_length=12,
                    ),
                ),
                ("detail", models.TextField(blank=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="PairUnblinding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="adjudication",
            name="seen",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="assignment",
            name="uses_alias",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="campaign",
            name="closed",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="campaign",
            name="needs_repair",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="campaign",
            name="pending_change",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="campaign",
            name="reapply_after",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="pair",
            name="alias",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="pair",
            name="first_gold",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="pair",
            name="is_withdrawn",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="pair",
            name="known_label",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="participant",
            name="check_answers",
            field=models.IntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="batch",
            name="origin",
            field=models.CharField(
                choices=[
                    ("band", "Band"),
                    ("adaptive", "Adaptive"),
                    ("audit", "Audit"),
                    ("person", "Person"),
                    ("list", "List"),
                    ("known", "Known"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="pair",
            name="origin",
            field=models.CharField(
                choices=[
                    ("band", "Band"),
                    ("adaptive", "Adaptive"),
                    ("audit", "Audit"),
                    ("person", "Person"),
                    ("list", "List"),
                    ("known", "Known"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="unblinding",
            name="scope",
            field=models.CharField(
                choices=[("labels", "Labels"), ("gold", "Gold"), ("pairs", "Pairs")], max_length=10
            ),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                condition=models.Q(("is_withdrawn", True)),
                fields=["campaign", "status", "id"],
                name="withdrawn",
            ),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.UniqueConstraint(
                condition=models.Q(("alias__isnull", False)), fields=("alias",), name="one_per_alias"
            ),
        ),
        migrations.AddField(
            model_name="pairevent",
            name="actor",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="pairevent",
            name="campaign",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="events",
                to="annotation.campaign",
            ),
        ),
        migrations.AddField(
            model_name="pairevent",
            name="pair",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="events", to="annotation.pair"
            ),
        ),
        migrations.AddField(
            model_name="pairunblinding",
            name="pair",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotation.pair",
            ),
        ),
        migrations.AddField(
            model_name="pairunblinding",
            name="user",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddIndex(
            model_name="pairevent",
            index=models.Index(
                condition=models.Q(
                    models.Q(("previous_label", ""), _negated=True),
                    models.Q(("previous_label", models.F("label")), _negated=True),
                ),
                fields=["campaign", "id"],
                name="gold_changes",
            ),
        ),
        migrations.AddConstraint(
            model_name="pairunblinding",
            constraint=models.UniqueConstraint(fields=("pair", "user"), name="one_unblinding_per_pair"),
        ),
        migrations.RunPython(convert),
    ]
