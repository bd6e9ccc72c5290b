"""Store pseudonyms, which were counted afresh for each export, and mark the releases of the first format."""

import json
import zlib
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.models import Min

MAX_LOOKUPS = 100  # judgments tried for each pseudonym of a release


def convert(apps: Any, schema_editor: Any) -> None:
    apps.get_model("annotation", "Release").objects.update(format_version=1)
    for corpus in apps.get_model("annotation", "Corpus").objects.all():
        for user_id, number in numbers_of(apps, corpus).items():
            corpus.pseudonyms.create(user_id=user_id, number=number)
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # it alters no table while checks are pending


def numbers_of(apps: Any, corpus: Any) -> dict[int, int]:
    """By user: their number in the latest release that shows them, else their place in order of joining.

    Someone whose place is another person's number in a release gets a new one.
    """
    numbers: dict[int, int] = {}
    shown: dict[int, set[int]] = {}
    for release in corpus.releases.filter(has_names=False).exclude(number=None).order_by("-number"):
        for number, users in people_behind(apps, release).items():
            if number not in shown and len(users) == 1:
                numbers.setdefault(min(users), number)
            shown.setdefault(number, users)
    participants = apps.get_model("annotation", "Participant").objects.filter(campaign__corpus=corpus)
    joined = participants.values_list("annotator").annotate(first=Min("pk")).order_by("first")
    last = max([len(joined), *shown])
    for place, (user_id, _) in enumerate(joined, 1):
        if user_id in numbers:
            continue
        is_anothers = place in numbers.values() or (shown.get(place) and user_id not in shown[place])
        last += bool(is_anothers)
        numbers[user_id] = last if is_anothers else place
    return numbers


def people_behind(apps: Any, release: Any) -> dict[int, set[int]]:
    """For each number in a release, the users who gave those judgments at those moments. Mostly it is one."""
    found: dict[int, set[int]] = {}
    lookups: dict[int, int] = {}
    for row in frozen_judgments(release):
        number = int(row["annotator"].removeprefix("annotator-"))
        if (number in found and len(found[number]) <= 1) or lookups.get(number, 0) >= MAX_LOOKUPS:
            continue
        lookups[number] = lookups.get(number, 0) + 1
        authors = authors_of(apps, release, row)
        found[number] = found.get(number, authors) & authors
    return found


def frozen_judgments(release: Any) -> Iterator[dict[str, Any]]:
    chunks = release.chunks.filter(file="judgments.jsonl").order_by("number")
    for data in chunks.values_list("data", flat=True).iterator(chunk_size=1):
        try:
            lines = zlib.decompress(data).splitlines()
        except zlib.error:
            continue  # `verify` reports it
        yield from map(json.loads, lines)


def authors_of(apps: Any, release: Any, row: dict[str, Any]) -> set[int]:
    def rows(name: str) -> Any:
        return apps.get_model("annotation", name).objects

    segments = rows("Segment").filter(corpus=release.corpus_id, key__in=[row["segment_a"], row["segment_b"]])
    row_ids = dict(segments.values_list("key", "pk"))
    pairs = rows("Pair").filter(campaign=release.campaign_id, segment_a=row_ids[row["segment_a"]])
    judgments = rows("Judgment").filter(
        revision=row["revision"], created=datetime.fromisoformat(row["created"])
    )
    if row["segment_b"] != row["segment_a"]:
        pairs, judgments = (
            pairs.filter(segment_b=row_ids[row["segment_b"]]),
            judgments.filter(label=row["label"]),
        )
    judgments = judgments.filter(assignment__pair__in=list(pairs.values_list("pk", flat=True)))
    return set(judgments.values_list("assignment__annotator", flat=True))


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0002_schemes_and_answers"),
    ]

    operations = [
        migrations.AddField(
            model_name="release",
            name="format_version",
            field=models.PositiveSmallIntegerField(default=2),
        ),
        migrations.AddField(
            model_name="release",
            name="is_reported",
            field=models.BooleanField(default=True),
        ),
        migrations.CreateModel(
            name="Pseudonym",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pseudonyms",
                        to="annotation.corpus",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("corpus", "user"), name="one_pseudonym_per_user"),
                    models.UniqueConstraint(fields=("corpus", "number"), name="one_user_per_pseudonym"),
                ],
            },
        ),
        migrations.RunPython(convert),
    ]
