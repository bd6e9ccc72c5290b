"""Add documents and segments to a corpus."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db import connection
from django.db.models import Max
from django.utils import timezone

from alignment_engine.records import Segment as Record
from alignment_engine.segmentation.blocks import Block, ParsedDocument
from annotation.models import Corpus, Document, Segment, SourceDocument
from annotation.services.db import bulk
from annotation.services.db.bulk import chunks

DocumentKey = tuple[str, str, str]  # a document's name, group and modality

_DOCUMENT_COLUMNS = ("corpus_id", "name", "group", "modality", "source", "metadata", "created")
_SEGMENT_COLUMNS = ("corpus_id", "document_id", "key", "position", "text", "place", "metadata", "state")
_as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(slots=True)
class Plan:
    """What one file adds to a corpus."""

    new: list[Record] = field(default_factory=list)  # with their final ids and document names
    present: int = 0  # segments of the file that the corpus has already
    uncut: dict[str, ParsedDocument] = field(default_factory=dict)  # by final name
    uncut_rows: list[Record] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def lock(corpus: Corpus) -> None:
    """Hold the corpus until the transaction ends, so that two imports or edits never hand out one id."""
    Corpus.objects.select_for_update(no_key=True).get(pk=corpus.pk)


def add(*, corpus: Corpus, source: str, plan: Plan) -> None:
    """Store the plan's segments. The corpus must be locked."""
    keys = list(dict.fromkeys(map(_key, plan.new)))
    existing = _find(corpus, keys)
    next_position: dict[int, int] = defaultdict(int)
    for chunk in chunks(existing.values()):
        ends = Segment.objects.filter(document__in=chunk).values_list("document").annotate(Max("position"))
        next_position |= {pk: last + 1 for pk, last in ends}
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    missing = [key for key in keys if key not in existing]
    metadata_of = {name: uncut.metadata for name, uncut in plan.uncut.items()}
    new_rows = ((corpus.pk, *key, source, _as_json(metadata_of.get(key[0], {})), now) for key in missing)
    bulk.insert(Document, _DOCUMENT_COLUMNS, new_rows)
    row_ids = existing | _find(corpus, missing)

    # Our own export has a state column when it holds segments that were excluded or replaced.
    states = {str(segment.metadata.get("state")) for segment in plan.new}
    has_states = states <= set(Segment.State.values) and states != {"active"}

    def rows() -> Iterator[tuple[Any, ...]]:
        for segment in plan.new:
            pk = row_ids[_key(segment)]
            position, next_position[pk] = next_position[pk], next_position[pk] + 1
            metadata = dict(segment.metadata)
            state = metadata.pop("state") if has_states else "active"
            own = (segment.segment_id, position, segment.text, _as_json(segment.place), _as_json(metadata))
            yield corpus.pk, pk, *own, state

    bulk.insert(Segment, _SEGMENT_COLUMNS, rows())
    _store_sources(plan, row_ids, existing)


def stored_block(block: Block | Record | Segment) -> dict[str, Any]:
    more = {"parts": block.parts} if isinstance(block, Block) else {"metadata": block.metadata}
    return {"text": block.text, "place": block.place, **more}


def _key(segment: Record) -> DocumentKey:
    return segment.document, segment.group, segment.modality


def _find(corpus: Corpus, keys: list[DocumentKey]) -> dict[DocumentKey, int]:
    found: dict[DocumentKey, int] = {}
    for chunk in chunks(keys):
        named = Document.objects.filter(corpus=corpus, name__in={key[0] for key in chunk})
        stored = {row[1:]: row[0] for row in named.values_list("pk", "name", "group", "modality")}
        found |= {key: stored[key] for key in chunk if key in stored}
    return found


def _store_sources(plan: Plan, row_ids: dict[DocumentKey, int], existing: dict[DocumentKey, int]) -> None:
    """Keep the uncut texts, to cut them again later. Uncut rows are copied only at their first edit."""
    rows: dict[int, list[Record]] = defaultdict(list)
    for row in plan.uncut_rows or (plan.new if existing else ()):
        rows[row_ids[_key(row)]].append(row)
    for chunk in chunks(existing.values()):
        for stored in SourceDocument.objects.filter(document__in=chunk):
            stored.blocks += map(stored_block, rows[stored.pk])
            stored.save(update_fields=["blocks"])

    def fresh() -> Iterator[tuple[int, str, str]]:
        for key, pk in row_ids.items():
            if key in existing:
                continue
            if document := plan.uncut.get(key[0]):
                yield pk, document.kind, _as_json(list(map(stored_block, document.blocks)))
            elif plan.uncut_rows:
                yield pk, SourceDocument.ROWS, _as_json(list(map(stored_block, rows[pk])))

    bulk.insert(SourceDocument, ("document_id", "kind", "blocks"), fresh())
