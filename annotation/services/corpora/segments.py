"""Stored segments as the engine's records."""

from collections.abc import Iterable

import numpy as np
from django.db.models import QuerySet

from alignment_engine.records import Segment as Record
from annotation.models import Run, Segment

_FIELDS = ("pk", "key", "text", "document__name", "document__group", "document__modality")


def records(segments: QuerySet[Segment], *, places: bool = False) -> dict[int, Record]:
    """By row id, in the query's order. Places and metadata cost time, so they come only when asked for."""
    rows = segments.values_list(*_FIELDS, *(("place", "metadata") if places else ()))
    return {pk: Record(*fields) for pk, *fields in rows.iterator(chunk_size=5000)}


def pack_ids(row_ids: Iterable[int]) -> bytes:
    return np.fromiter(row_ids, dtype="<i8").tobytes()


def input_ids(run: Run) -> np.ndarray:
    return np.frombuffer(run.inputs, dtype="<i8")


def inputs(run: Run, *, places: bool = False) -> dict[int, Record]:
    """The segments that the run scored, in its order, even where some were excluded or replaced since."""
    stored = records(Segment.objects.filter(corpus_id=run.corpus_id), places=places)
    return {pk: stored[pk] for pk in input_ids(run).tolist()}
