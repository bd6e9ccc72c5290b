"""Campaigns get a scheme, a question on one segment loses its second side, and sources become foreign keys."""

import hashlib
import json
from collections import Counter
from typing import Any

import django.utils.timezone
from django.db import migrations, models
from django.db.models import F, Q

# Each model that stores labels, the path to its campaign, and its fields that hold one.
LABEL_FIELDS = [
    ("Pair", "campaign", ["label"]),
    ("Assignment", "campaign", ["label", "blind_label"]),
    ("Judgment", "assignment__campaign", ["label"]),
    ("Adjudication", "pair__campaign", ["label"]),
    ("KnownAnswer", "campaign", ["label"]),
]


def convert(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("annotation", name).objects

    for campaign in rows("Campaign").all():
        if campaign.task == "pairs":
            labels = [(name, grade >= campaign.aligned_from) for grade, name in enumerate(campaign.scale)]
        else:
            labels = [(name, False) for name in campaign.task_options.pop("topics", [])]
            recount(rows, campaign)
        campaign.scheme_json = {
            "labels": [{"name": name, "is_aligned": is_aligned} for name, is_aligned in labels],
            "is_ordered": campaign.task == "pairs",
        }
        campaign.save()
        if campaign.task == "sources":
            point_at_sources(rows, campaign)
    rows("Pair").filter(segment_b=F("segment_a")).update(segment_b=None)
    for person in rows("Participant").exclude(saw_labels=None):
        rows("Unblinding").create(
            campaign_id=person.campaign_id,
            user_id=person.annotator_id,
            scope="labels",
            seen=person.saw_labels,
        )
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # it alters no table while checks are pending


def recount(rows: Any, campaign: Any) -> None:
    """A list of choices is now tallied as aligned unless it is empty."""
    decided = rows("Pair").filter(campaign=campaign).exclude(status="open")
    counts = Counter(
        (status, decided_by, label and ("not_aligned" if label == "[]" else "aligned"))
        for status, decided_by, label in decided.values_list("status", "decided_by", "label")
    )
    rows("Tally").filter(campaign=campaign).delete()
    for (status, decided_by, label), count in counts.items():
        rows("Tally").create(
            campaign=campaign, band=-1, status=status, decided_by=decided_by, label=label, count=count
        )


def point_at_sources(rows: Any, campaign: Any) -> None:
    """Replace each JSON list of segment ids by its digest, and store the segments as rows."""
    row_ids = dict(rows("Segment").filter(corpus=campaign.corpus_id).values_list("key", "pk"))
    digests = {"": "", "[]": "none"}

    def digest(label: str) -> str:
        if label not in digests:
            keys = json.loads(label)
            digests[label] = hashlib.sha256(json.dumps(keys).encode()).hexdigest()[:32]
            for key in keys:
                rows("AnswerSegment").create(campaign=campaign, label=digests[label], segment_id=row_ids[key])
        return digests[label]

    for name, path, fields in LABEL_FIELDS:
        stored = list(rows(name).filter(**{path: campaign}).only(*fields))
        for row in stored:
            for field in fields:
                setattr(row, field, digest(getattr(row, field)))
        rows(name).bulk_update(stored, fields, batch_size=200)


def row_id() -> tuple[str, models.BigAutoField]:
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial")]

    operations = [
        # Names in the code change; the tables and columns keep theirs.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("Standing", "annotation_standing"),
                migrations.RenameModel("Standing", "TrainingRecord"),
                migrations.AlterField(
                    "TrainingRecord",
                    "participant",
                    models.OneToOneField("annotation.participant", models.CASCADE, related_name="+"),
                ),
                migrations.AlterModelTable("UncutDocument", "annotation_uncutdocument"),
                migrations.RenameModel("UncutDocument", "SourceDocument"),
                migrations.RenameField("Run", "survey", "score_histogram"),
                migrations.AlterField(
                    "Run", "score_histogram", models.JSONField(db_column="survey", null=True)
                ),
                migrations.AlterField("Campaign", "task", models.CharField(default="pairs", max_length=10)),
            ]
        ),
        migrations.AddField("Campaign", "scheme_json", models.JSONField(default=dict)),
        migrations.RemoveConstraint("Pair", "sides_in_order"),
        migrations.AlterField(
            "Pair",
            "segment_b",
            models.ForeignKey("annotation.segment", models.PROTECT, null=True, related_name="+"),
        ),
        migrations.CreateModel(
            "AnswerSegment",
            [
                row_id(),
                (
                    "campaign",
                    models.ForeignKey(
                        "annotation.campaign", models.CASCADE, db_index=False, related_name="answer_segments"
                    ),
                ),
                ("label", models.CharField(max_length=32)),
                ("segment", models.ForeignKey("annotation.segment", models.PROTECT, related_name="+")),
            ],
            {
                "constraints": [
                    models.UniqueConstraint(
                        fields=("campaign", "label", "segment"), name="one_segment_per_answer"
                    )
                ]
            },
        ),
        migrations.CreateModel(
            "Unblinding",
            [
                row_id(),
                (
                    "campaign",
                    models.ForeignKey(
                        "annotation.campaign", models.CASCADE, db_index=False, related_name="unblindings"
                    ),
                ),
                ("user", models.ForeignKey("annotation.user", models.PROTECT, related_name="+")),
                ("scope", models.CharField(choices=[("labels", "Labels"), ("gold", "Gold")], max_length=10)),
                ("seen", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            {
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "user", "scope"), name="one_unblinding")
                ]
            },
        ),
        migrations.RunPython(convert),
        migrations.AddConstraint(
            "Pair", models.CheckConstraint(condition=Q(segment_a__lt=F("segment_b")), name="sides_in_order")
        ),
        migrations.AddConstraint(
            "Pair",
            models.UniqueConstraint(
                condition=Q(segment_b=None), fields=("campaign", "segment_a", "purpose"), name="one_question"
            ),
        ),
        migrations.RemoveField("Campaign", "scale"),
        migrations.RemoveField("Campaign", "aligned_from"),
        migrations.RemoveField("Participant", "saw_labels"),
        migrations.RemoveField("Batch", "stage"),
    ]
