"""Stored segments as the engine's records, and as the API shows them."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from django.db.models import QuerySet

from alignment_engine.records import Segment as Record
from alignment_engine.text.languages import direction_of
from annotation.models import Document, Run, Segment
from annotation.services.db import bulk, raw_sql

_FIELDS = ("pk", "key", "text", "document__name", "document__group", "document__modality")
_SHOWN_FIELDS = ("segment_id", "text", "document", "modality")


def records(segments: QuerySet[Segment], *, places: bool = False) -> dict[int, Record]:
    """By row id, in the query's order. Places and metadata cost time, so they come only when asked for."""
    rows = segments.values_list(*_FIELDS, *(("place", "metadata") if places else ()), "document__language")
    found = rows.iterator(chunk_size=5000)
    return {pk: Record(*fields, language=own) for pk, *fields, own in found}  # type: ignore[misc]


def records_in_order(row_ids: Sequence[int]) -> list[Record]:
    found: dict[int, Record] = {}
    for chunk in bulk.chunks(row_ids):
        found |= records(Segment.objects.filter(pk__in=chunk))
    return [found[pk] for pk in row_ids]


def pack_ids(row_ids: Iterable[int]) -> bytes:
    return np.fromiter(row_ids, dtype="<i8").tobytes()


def input_ids(run: Run) -> np.ndarray:
    return np.frombuffer(run.inputs, dtype="<i8")


def inputs(run: Run, *, places: bool = False) -> dict[int, Record]:
    """The segments that the run scored, in its order, even where some were excluded or replaced since."""
    stored = records(Segment.objects.filter(corpus_id=run.corpus_id), places=places)
    return {pk: stored[pk] for pk in input_ids(run).tolist()}


def sides(row_ids: Iterable[int]) -> dict[int, dict[str, Any]]:
    """Segments by row id, as annotators see them: without their metadata, which may hold labels.

    It is in SQL because the ORM took a tenth of a claim's time to build this query.
    """
    found = {}
    for chunk in bulk.chunks(set(row_ids)):
        for pk, place, language, *values in raw_sql.fetch(
            "SELECT s.id, s.place, d.language, s.key, s.text, d.name, d.modality "
            f"FROM {raw_sql.table(Segment)} s "
            f"JOIN {raw_sql.table(Document)} d ON d.id = s.document_id "
            f"WHERE s.id IN ({raw_sql.placeholders(chunk)})",
            *chunk,
        ):
            found[pk] = dict(zip(_SHOWN_FIELDS, values, strict=True), place=json.loads(place))
            if language:
                found[pk] |= {"language": language, "direction": direction_of(language)}
    return found


def sides_in_order(row_ids: Sequence[int]) -> list[dict[str, Any]]:
    found = sides(row_ids)
    return [found[pk] for pk in row_ids]
