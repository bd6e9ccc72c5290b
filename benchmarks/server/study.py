"""Write a large campaign straight into the tables. Labelling it pair by pair would take an hour."""

from typing import Any

import numpy as np
from django.db import connection, transaction
from django.db.models import Count, F, Model
from django.db.models.functions import Least
from django.utils import timezone

from annotation.models import (
    Assignment,
    Campaign,
    Document,
    Judgment,
    Pair,
    Participant,
    Run,
    Segment,
    Tally,
    User,
)
from annotation.services.campaigns import campaigns
from annotation.services.corpora import corpora, segments
from annotation.services.db import raw_sql
from annotation.services.runs import candidates

SIDE = 3200  # segments in each of two documents, which makes over ten million pairs
STAGES = 5


def open_campaign(size: int) -> Campaign:
    """Candidate number i pairs segment i // SIDE of one document with segment i % SIDE of the other."""
    corpus = corpora.create(name="large", language="en")
    for name in "ab":
        document = Document.objects.create(corpus=corpus, name=name)
        text = "The storm flooded the harbour on Monday night, and crews pulled four sailors from the water."
        Segment.objects.bulk_create(
            Segment(corpus=corpus, document=document, key=f"{name}{i}", position=i, text=text)
            for i in range(SIDE)
        )
    row_ids = np.array(corpus.segments.order_by("pk").values_list("pk", flat=True))
    i = np.arange(size)
    scores = 0.95 - i * STAGES // size / 10
    records = candidates.pack(row_ids[i // SIDE], row_ids[SIDE + i % SIDE], scores)
    run = Run.objects.create(
        corpus=corpus,
        state=Run.State.READY,
        method="svsm",
        weight="tf",
        metric="cosine",
        scope="cross-document",
        threshold=0.5,
        inputs=segments.pack_ids(row_ids),
        segment_count=len(row_ids),
        pair_count=SIDE**2,
        candidates=candidates.write(corpus.pk, records),
        band_counts=np.bincount((scores * 10).astype(int), minlength=10).tolist(),
    )
    return campaigns.create(corpus=corpus, name="large", run=run)


@transaction.atomic
def label(campaign: Campaign, count: int, people: list[User]) -> None:
    """One or two people label the first `count` pairs. Two disagree on every fifth."""
    first, size = campaign.corpus.segments.order_by("pk")[0].pk, campaign.run.candidate_count
    stage = f"(i * {STAGES} / {size})"
    grade = "CASE WHEN i / 5 * 5 = i THEN '{}' WHEN i / 3 * 3 = i THEN '{}' ELSE '{}' END"
    outcome = {"vacancy": "i + 1"}
    if len(people) == 2:
        outcome = {
            "status": grade.format("disputed", "gold", "gold"),
            "label": grade.format("", "similar", "not_similar"),
            "decided_by": grade.format("", "agreement", "agreement"),
        }
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {count})"
    _copy(
        Pair(campaign=campaign, origin="band"),
        f"({numbers} SELECT i FROM n) numbers",
        segment_a=f"{first} + i / {SIDE}",
        segment_b=f"{first + SIDE} + i - i / {SIDE} * {SIDE}",
        batch=f"{campaign.batches.order_by('pk')[0].pk} + {stage}",
        position="i",
        band=f"9 - {stage}",
        score=f"0.95 - {stage} * 0.1",
        **outcome,
    )
    for seat, person in enumerate(people):
        given = grade.format(campaign.scale[seat], "similar", "not_similar")
        template = Assignment(campaign=campaign, annotator=person, seat=seat, state="labelled", revision=1)
        template.first_labelled = timezone.now()
        source = f"(SELECT id, position AS i FROM {raw_sql.table(Pair)}) pairs"
        _copy(template, source, pair="id", label=given, blind_label=given)
        cursor = count if len(people) == 1 else 0
        Participant.objects.create(campaign=campaign, annotator=person, labelled=count, cursor=cursor)
    _copy(
        Judgment(revision=1, guidelines_version=1, seconds=9),
        raw_sql.table(Assignment),
        assignment="id",
        label="label",
        request_id="lower(hex(randomblob(16)))" if connection.vendor == "sqlite" else "gen_random_uuid()",
    )
    outcomes = campaign.pairs.exclude(status="open").values("band", "status", "decided_by", "label")
    Tally.objects.bulk_create(Tally(campaign=campaign, **row) for row in outcomes.annotate(count=Count("pk")))
    campaign.batches.filter(start__lt=count).update(frontier=Least(F("end"), count))
    campaign.batches.filter(frontier=F("end")).update(is_live=False)
    campaign.pair_count, campaign.version = count, count * len(people)
    campaign.last_vacancy = count if len(people) == 1 else 0
    campaign.save()


def _copy(template: Model, source: str, **expressions: str) -> None:
    """Insert a row like `template` for each row of `source`, with these fields computed in SQL."""
    fields: list[Any] = [field for field in template._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    chosen = ", ".join(expressions.get(field.name, "%s") for field in fields)
    values = [
        field.get_db_prep_save(getattr(template, field.attname), connection)
        for field in fields
        if field.name not in expressions
    ]
    raw_sql.execute(
        f"INSERT INTO {raw_sql.table(type(template))} ({columns}) SELECT {chosen} FROM {source}", *values
    )
