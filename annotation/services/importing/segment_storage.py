"""Write a plan's documents and segments. They stay out of sight until `staging` publishes them."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from django.db import connection
from django.db.models import Max
from django.utils import timezone

from alignment_engine.records import Segment as Record
from annotation.models import Corpus, Document, Segment, SourceDocument
from annotation.services.corpora.documents import stored_block
from annotation.services.db import bulk
from annotation.services.db.bulk import chunks
from annotation.services.db.turns import Steps
from annotation.services.importing.plans import Plan

DocumentKey = tuple[str, str, str]  # a document's name, group and modality

_DOCUMENT_COLUMNS = (
    *("name", "group", "modality", "language", "metadata"),
    *("corpus_id", "source", "created", "is_ordered"),
)
_SEGMENT_COLUMNS = ("corpus_id", "document_id", "key", "position", "text", "place", "metadata", "state")
_as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class SegmentWriter:
    """Whatever takes a pass over the whole plan is done on creation, when no transaction is open."""

    def __init__(self, corpus: Corpus, source: str, plan: Plan) -> None:
        self._corpus, self._source, self._plan = corpus, source, plan
        self._languages = {_key(segment): segment.language for segment in plan.new}
        keys = list(self._languages)
        self._row_ids = self._find(keys)
        self._new_keys = [key for key in keys if key not in self._row_ids]
        self._continued = list(self._row_ids.values())
        self._next_position: dict[int, int] = defaultdict(int)
        for chunk in chunks(self._row_ids.values()):
            ends = Segment.objects.filter(document__in=chunk).values_list("document")
            self._next_position |= {pk: last + 1 for pk, last in ends.annotate(Max("position"))}
        # Our own export has a state column when it holds segments that were excluded or replaced.
        states = {str(segment.metadata.get("state")) for segment in plan.new}
        self._has_states = states <= set(Segment.State.values) and states != {"active"}
        rows: dict[DocumentKey, list[Record]] = defaultdict(list)
        for row in plan.uncut_rows or (plan.new if self._row_ids else ()):
            rows[_key(row)].append(row)
        self._new_sources = dict(self._sources(rows))
        self._continued_sources = list(self._sources_with(rows))

    def steps(self, progress: Callable[[float], object]) -> Steps:
        total = len(self._new_keys) + len(self._plan.new)
        for done, keys in enumerate(chunks(self._new_keys)):
            self._add_documents(keys)
            progress(done * bulk.CHUNK_SIZE / total)
            yield
        for done, segments in enumerate(chunks(self._plan.new)):
            bulk.insert(Segment, _SEGMENT_COLUMNS, map(self._segment_row, segments))
            progress((len(self._new_keys) + done * bulk.CHUNK_SIZE) / total)
            yield

    def continue_sources(self) -> None:
        """Change the rows that were there before. Call it in the transaction that publishes."""
        for source in self._continued_sources:
            source.save(update_fields=["blocks"])
        order = {} if self._plan.is_ordered else {"is_ordered": False}
        for chunk in chunks(self._continued):
            Document.with_staged.filter(pk__in=chunk).update(changed=timezone.now(), **order)

    def _add_documents(self, keys: list[DocumentKey]) -> None:
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        metadata = {key: uncut.metadata for key in keys if (uncut := self._plan.uncut.get(key[0]))}
        common = (self._corpus.pk, self._source, now, self._plan.is_ordered)
        rows = ((*key, self._languages[key], _as_json(metadata.get(key, {})), *common) for key in keys)
        bulk.insert(Document, _DOCUMENT_COLUMNS, rows)
        self._row_ids |= self._find(keys)
        if sources := [(self._row_ids[k], *self._new_sources[k]) for k in keys if k in self._new_sources]:
            bulk.insert(SourceDocument, ("document_id", "kind", "blocks"), sources)

    def _segment_row(self, segment: Record) -> tuple[Any, ...]:
        document = self._row_ids[_key(segment)]
        position = self._next_position[document]
        self._next_position[document] += 1
        metadata = dict(segment.metadata)
        state = metadata.pop("state") if self._has_states else "active"
        own = (segment.segment_id, position, segment.text, _as_json(segment.place), _as_json(metadata))
        return self._corpus.pk, document, *own, state

    def _find(self, keys: list[DocumentKey]) -> dict[DocumentKey, int]:
        found: dict[DocumentKey, int] = {}
        for chunk in chunks(keys):
            named = Document.with_staged.filter(corpus=self._corpus, name__in={key[0] for key in chunk})
            stored = {row[1:]: row[0] for row in named.values_list("pk", "name", "group", "modality")}
            found |= {key: stored[key] for key in chunk if key in stored}
        return found

    def _sources(
        self, rows: dict[DocumentKey, list[Record]]
    ) -> Iterator[tuple[DocumentKey, tuple[str, str]]]:
        """The uncut texts, to cut them again later. Rows that were not cut are copied at their first edit."""
        for key in self._new_keys:
            if document := self._plan.uncut.get(key[0]):
                yield key, (document.kind, _as_json(list(map(stored_block, document.blocks))))
            elif self._plan.uncut_rows:
                yield key, (SourceDocument.ROWS, _as_json(list(map(stored_block, rows[key]))))

    def _sources_with(self, rows: dict[DocumentKey, list[Record]]) -> Iterator[SourceDocument]:
        """The uncut texts of the documents that the file continues, with its rows added but not saved."""
        key_of = {pk: key for key, pk in self._row_ids.items()}
        for chunk in chunks(key_of):
            for source in SourceDocument.objects.filter(document__in=chunk):
                source.blocks += map(stored_block, rows[key_of[source.pk]])
                yield source


def _key(segment: Record) -> DocumentKey:
    return segment.document, segment.group, segment.modality
