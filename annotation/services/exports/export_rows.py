"""The rows of the exported tables. Those of gold and judgments are in `label_rows`.

Each row comes with a cursor, from which a later call can go on. Rows are fetched by key and never by
offset, so the last page costs what the first does, and no row comes twice while labels arrive.
"""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from alignment_engine.candidates.bands import band_name, band_of
from annotation.models import (
    AnswerSegment,
    Corpus,
    Pair,
    Run,
    Scheme,
    Segment,
)
from annotation.services.runs import candidates, listed_scores

Cursor = tuple[int, ...]
Rows = Iterator[tuple[Cursor, dict[str, Any]]]

START: Cursor = (0, 0, 0)
FETCH_SIZE = 1000  # rows per query


def exported_segments(corpus: Corpus) -> QuerySet[Segment]:
    """The active segments, and those that were excluded or replaced but that a pair or an answer names."""
    as_a, as_b = (
        Exists(Pair.objects.filter(**{side: OuterRef("pk")})) for side in ("segment_a", "segment_b")
    )
    in_answer = Exists(AnswerSegment.objects.filter(segment=OuterRef("pk")))
    return corpus.segments.filter(Q(state=Segment.State.ACTIVE) | as_a | as_b | in_answer)


def segments(corpus: Corpus, after: Cursor = START, fetch: int = FETCH_SIZE) -> Rows:
    query = exported_segments(corpus).order_by("document_id", "position", "pk")
    names = {"group": F("document__group"), "modality": F("document__modality"), "name": F("document__name")}
    names["original_file"] = F("document__original__name")
    fields = (
        "pk",
        "document_id",
        "position",
        "key",
        "text",
        "state",
        "place",
        "metadata",
        "document__language",
    )
    while True:
        document, position, pk = after[:3]
        later = Q(document_id__gt=document) | Q(position__gt=position) | Q(position=position, pk__gt=pk)
        page = list(query.filter(later, document_id__gte=document).values(*fields, **names)[:fetch])
        for row in page:
            after = (row["document_id"], row["position"], row["pk"])
            own = {
                name: row[name]
                for name in ("group", "modality", "text", "state", "metadata", "original_file")
            }
            if row["document__language"]:
                own["language"] = row["document__language"]
            yield after, {**row["place"], "segment_id": row["key"], "document": row["name"], **own}
        if len(page) < fetch:
            return


def run_candidates(run: Run, after: Cursor = START, fetch: int = FETCH_SIZE) -> Rows:
    if run.candidates is None:
        return
    keys: dict[int, str] = {}
    imported = listed_scores.ScoreFinder(run) if run.scores_file else None
    for start in range(after[2], run.candidates.length, fetch):
        page = candidates.read(run.candidates.pk, start, min(start + fetch, run.candidates.length))
        if unknown := {pk for pair in page for pk in (pair.left, pair.right)} - keys.keys():
            keys.update(Segment.objects.filter(pk__in=unknown).values_list("pk", "key"))
        bands = band_of([pair.score or 0 for pair in page]).tolist()
        raw = imported.raw([p.left for p in page], [p.right for p in page]).tolist() if imported else []
        for pair, band, raw_score in zip_longest(page, bands, raw):
            a, b = sorted((pair.left, pair.right))  # as the sides of a labelled pair are
            row = {"segment_a": keys[a], "segment_b": keys[b], "score": pair.score, "band": band_name(band)}
            yield (0, 0, pair.position + 1), row | {"raw_score": raw_score} if imported else row


def label_columns(answer: Any, scheme: Scheme) -> dict[str, Any]:
    """Labels that have no order have no grade, but may be aligned or not."""
    if not scheme.is_ordered and (aligned := scheme.aligned_labels):
        return {"grade": None, "aligned": answer in aligned}
    return grade_columns(answer, scheme.scale, scheme.aligned_from)


def grade_columns(answer: Any, scale: Sequence[str], aligned_from: int) -> dict[str, Any]:
    """An answer's `grade` and `aligned`. Both are empty for one that is not on a scale."""
    if answer not in scale:
        return {"grade": None, "aligned": None}
    grade = scale.index(answer)
    return {"grade": grade, "aligned": grade >= aligned_from}
