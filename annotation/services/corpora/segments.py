"""Stored segments as the engine's records, and as the API shows them."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from django.db.models import QuerySet

from alignment_engine.records import Segment as Record
from alignment_engine.text.languages import direction_of
from annotation.models import Document, Original, Run, Segment
from annotation.services.corpora import originals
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
    found: dict[int, dict[str, Any]] = {}
    endless: dict[int, list[dict[str, Any]]] = {}
    for chunk in bulk.chunks(set(row_ids)):
        for pk, document, place, language, *values in raw_sql.fetch(
            "SELECT s.id, d.id, s.place, d.language, s.key, s.text, d.name, d.modality, "
            f"o.id, o.kind, o.digest, o.seconds, o.pages FROM {raw_sql.table(Segment)} s "
            f"JOIN {raw_sql.table(Document)} d ON d.id = s.document_id "
            f"LEFT JOIN {raw_sql.table(Original)} o ON o.id = d.original_id "
            f"WHERE s.id IN ({raw_sql.placeholders(chunk)})",
            *chunk,
        ):
            own, stored, place = values[:4], values[4:], json.loads(place)
            found[pk] = dict(zip(_SHOWN_FIELDS, own, strict=True), place=place)
            if language:
                found[pk] |= {"language": language, "direction": direction_of(language)}
            if stored[0] and (original := originals.shown(place, *stored)):
                found[pk]["original"] = original
                if "end" in original and "start_time" in place and "end_time" not in place:
                    endless.setdefault(document, []).append(original)
    for document, parts in endless.items():
        _end_at_next_start(document, parts)
    return found


def _end_at_next_start(document: int, parts: list[dict[str, Any]]) -> None:
    """Some transcripts give only the time at which each turn starts."""
    timed = Segment.with_staged.filter(document=document, place__has_key="start_time")
    starts = sorted(timed.values_list("place__start_time", flat=True))
    for part in parts:
        if (later := bisect_right(starts, part["start"])) < len(starts):
            part["end"] = starts[later]


def sides_in_order(row_ids: Sequence[int]) -> list[dict[str, Any]]:
    found = sides(row_ids)
    return [found[pk] for pk in row_ids]
