import re
from collections import Counter
from typing import Any

from django.db import migrations, models

from annotation.models.accounts import folded


def fold_names(apps: Any, schema_editor: Any) -> None:
    """Accounts that differ only by letter case are numbered, so that each keeps working."""
    users, seen = apps.get_model("annotation", "User").objects, Counter[str]()
    for pk, username in list(users.order_by("pk").values_list("pk", "username")):
        name = folded(username)
        users.filter(pk=pk).update(folded_name=name, namesake_number=seen[name])
        seen[name] += 1


def bar_removed_people(apps: Any, schema_editor: Any) -> None:
    """The log says whose roles were changed after a link was made."""
    users = apps.get_model("annotation", "User").objects
    log = apps.get_model("annotation", "AdminAction").objects
    for link in apps.get_model("annotation", "Invitation").objects.filter(kind="join", uses_left__gt=0):
        later = log.filter(corpus=link.corpus_id, created__gt=link.created)
        for action in later.values_list("action", flat=True):
            change = re.fullmatch("Set the roles of (.+) to ([a-z, ]+)", action)
            if change and link.role not in change[2].split(", "):
                link.barred.add(*users.filter(username=change[1]))


class Migration(migrations.Migration):
    dependencies = [("annotation", "0004_gold_history")]

    operations = [
        migrations.AddField(
            model_name="user", name="folded_name", field=models.TextField(default=""), preserve_default=False
        ),
        migrations.AddField(
            model_name="user", name="namesake_number", field=models.PositiveIntegerField(default=0)
        ),
        migrations.RunPython(fold_names, migrations.RunPython.noop),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                fields=("folded_name", "namesake_number"), name="one_account_per_name"
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="barred",
            field=models.ManyToManyField(related_name="+", to="annotation.user"),
        ),
        migrations.RunPython(bar_removed_people, migrations.RunPython.noop),
    ]
