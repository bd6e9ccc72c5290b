from typing import Any

from django.db import migrations, models
from django.db.models import Exists, OuterRef


def keep_what_annotators_see(apps: Any, schema_editor: Any) -> None:
    """Pairs were shown alone, and a study must not change under way. Sources and topics had neighbours."""
    apps.get_model("annotation", "Campaign").objects.filter(task="pairs").update(neighbours=False)


def mark_documents_of_pair_files(apps: Any, schema_editor: Any) -> None:
    # With whole documents, a file of blocks brings its texts in their order.
    of_pairs = apps.get_model("annotation", "Campaign").objects.filter(task="pairs").values("name")
    files = apps.get_model("annotation", "ImportFile").objects.filter(
        batch__corpus=OuterRef("corpus"),
        batch__campaign__in=of_pairs,
        name=OuterRef("source"),
        state="imported",
    )
    apps.get_model("annotation", "Document").objects.filter(Exists(files)).update(is_ordered=False)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0014_identities")]

    operations = [
        migrations.AddField("Campaign", "neighbours", models.BooleanField(default=True, db_default=True)),
        migrations.AddField("Campaign", "neighbours_changed", models.DateTimeField(null=True)),
        migrations.AddField("Document", "is_ordered", models.BooleanField(default=True, db_default=True)),
        migrations.RunPython(keep_what_annotators_see, migrations.RunPython.noop),
        migrations.RunPython(mark_documents_of_pair_files, migrations.RunPython.noop),
    ]
