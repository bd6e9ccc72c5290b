"""Tags and spans beside a label, and the wording that each version of the guidelines went with."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0012_models_as_participants"),
    ]

    operations = [
        migrations.AddField(
            model_name="adjudication",
            name="marks",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="blind_marks",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="marks",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="guidelines",
            name="scheme_json",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="judgment",
            name="marks",
            field=models.JSONField(null=True),
        ),
    ]
