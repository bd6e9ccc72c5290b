"""Split, merge, exclude and cut again. A text never changes, so every label keeps the text it was given."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from django.db import transaction
from django.db.models import F

from alignment_engine.readers.options import ReadOptions
from alignment_engine.readers.table_segments import cut_rows
from alignment_engine.records import Place
from alignment_engine.records import Segment as Record
from alignment_engine.segmentation import cut
from alignment_engine.segmentation.blocks import Block, ParsedDocument, join, slice_of, stripped
from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Corpus, Document, Segment, SourceDocument, User
from annotation.services import actions
from annotation.services.blocks import stretches
from annotation.services.corpora import documents
from annotation.services.corpora.segment_ids import with_fresh_ids
from annotation.services.db.bulk import chunks
from annotation.services.gold import withdrawal
from annotation.services.gold.events import Cause, Change
from annotation.services.runs import rescoring

State = Segment.State
Piece = tuple[str, Place, dict[str, Any]]  # a text, its place and its metadata


def find(corpus: Corpus, segment_ids: Iterable[str]) -> list[Segment]:
    found = []
    for key in dict.fromkeys(segment_ids):
        if (segment := corpus.segments.filter(key=key).select_related("document").first()) is None:
            raise NotFound(f"The corpus {corpus.name} has no segment {key!r}.")
        found.append(segment)
    return found


def split(*, segment: Segment, offsets: Sequence[int], actor: User | None) -> list[Segment]:
    """Cut before each offset, counted in code points."""
    edges = [0, *sorted(set(offsets)), len(segment.text)]
    if len(edges) < 3 or not all(0 <= a < b and segment.text[a:b].strip() for a, b in pairwise(edges)):
        raise Refused(f"Choose a place inside the text of {segment.key}, with words on both sides of it.")
    whole = Block(segment.text, _located(segment.text, segment.place))
    parts = (stripped(slice_of(whole, start, end)) for start, end in pairwise(edges))
    with _editing(segment.document, [segment]):
        new = _replace(segment.document, [segment], [(p.text, p.place, segment.metadata) for p in parts])
        record_edit(actor, f"Split the segment {segment.key}", [segment, *new])
    return new


def offset_of(segment: Segment, words: str) -> int:
    """Where `words` start in the segment, for those who would rather quote than count."""
    if (times := segment.text.count(words)) != 1:
        raise Refused(f"{words!r} stands {times} times in {segment.key}. Quote words that stand there once.")
    return segment.text.index(words)


def merge(*, segments: Sequence[Segment], actor: User | None) -> list[Segment]:
    if len(segments) < 2 or len({segment.document_id for segment in segments}) > 1:
        raise Refused("Choose two or more segments of one document to merge.")
    document = segments[0].document
    with _editing(document, segments):
        ordered = sorted(segments, key=lambda segment: segment.position)
        span = document.segments.active().filter(position__range=(ordered[0].position, ordered[-1].position))
        if between := span.exclude(pk__in=[segment.pk for segment in ordered]).first():
            raise Refused(f"{between.key} stands between these segments. Merge it with them, or exclude it.")
        whole = join([Block(segment.text, segment.place) for segment in ordered])
        metadata = {key: value for segment in reversed(ordered) for key, value in segment.metadata.items()}
        new = _replace(document, ordered, [(whole.text, whole.place, metadata)])
        record_edit(actor, f"Merged the segments {ordered[0].key} to {ordered[-1].key}", [*ordered, *new])
    return new


@transaction.atomic
def set_excluded(*, segments: Sequence[Segment], excluded: bool, actor: User | None) -> list[Segment]:
    """Exclude or restore segments. An excluded one enters no run and no queue, and keeps its labels."""
    corpus = segments[0].corpus
    documents.lock(corpus)
    for segment in segments:
        _refresh(segment)
        segment.state = State.EXCLUDED if excluded else State.ACTIVE
        segment.save(update_fields=["state"])
        record_edit(actor, f"{'Excluded' if excluded else 'Restored'} the segment {segment.key}", [segment])
    return list(segments)


def cut_again(*, document: Document, how: str, actor: User | None) -> list[Segment]:
    """Cut the document as it was imported, which also undoes splits and merges."""
    options = ReadOptions(language=document.language or document.corpus.language, segment=how)
    with _editing(document, []):
        source = SourceDocument.objects.get(document=document)
        current = list(document.segments.exclude(state=State.REPLACED).in_reading_order())
        if not current:
            raise Refused(f"{document.name} has no segments to cut.")
        excluded = [segment for segment in current if segment.state == State.EXCLUDED]
        new = _replace(document, current, list(_pieces(document, source, options)), excluded)
        record_edit(actor, f"Cut the document {document.name} again, by {how}", [*current, *new])
    return new


def record_edit(actor: User | None, action: str, changed: Sequence[Segment]) -> None:
    """Log an edit, and withdraw or bring back the pairs of the segments whose state it may have changed."""
    if changed:
        corpus_id = changed[0].corpus_id
        actions.record(actor, corpus_id, action)
        change = Change.by(actor, Cause.SEGMENTS, action[0].lower() + action[1:])
        withdrawal.update(corpus_id, {segment.pk for segment in changed}, change)
        stretches.take_in_edits(changed)
        gained = {segment.document_id for segment in changed if segment.state == State.ACTIVE}
        groups = Document.objects.filter(pk__in=gained).values_list("group", flat=True)
        rescoring.mark_edited(corpus_id, groups)


def _pieces(document: Document, source: SourceDocument, options: ReadOptions) -> Iterator[Piece]:
    if source.kind == SourceDocument.ROWS:
        rows = [Record("", b["text"], "", place=b["place"], metadata=b["metadata"]) for b in source.blocks]
        for row in rows if options.segment == "auto" else cut_rows(rows, options):
            yield row.text, row.place, row.metadata
        return
    blocks = [Block(b["text"], b["place"], tuple(map(tuple, b.get("parts", ())))) for b in source.blocks]
    for block in cut(ParsedDocument(blocks, source.kind), options.segment, options.language):
        yield block.text, block.place, document.metadata


@contextmanager
def _editing(document: Document, segments: Sequence[Segment]) -> Iterator[None]:
    with transaction.atomic():
        documents.lock(document.corpus)
        for segment in segments:
            _refresh(segment)
            if segment.state == State.EXCLUDED:
                raise Conflict(f"{segment.key} is excluded. Restore it first.")
        if not SourceDocument.objects.filter(document=document).exists():
            rows = document.segments.exclude(state=State.REPLACED).in_reading_order()
            blocks = [documents.stored_block(row) for row in rows]
            SourceDocument.objects.create(document=document, kind=SourceDocument.ROWS, blocks=blocks)
        yield


def _refresh(segment: Segment) -> None:
    segment.refresh_from_db(fields=["state", "position"])
    if segment.state == State.REPLACED:
        raise Conflict(f"{segment.key} has been replaced by an edit. Look at its document again.")


def _replace(
    document: Document, old: Sequence[Segment], pieces: list[Piece], excluded: Sequence[Segment] = ()
) -> list[Segment]:
    """Put `pieces` where `old` stood. A text that the document has had in that place gets its id back."""
    first, last = old[0].position, old[-1].position
    for chunk in chunks(segment.pk for segment in old):
        Segment.objects.filter(pk__in=chunk).update(state=State.REPLACED)
    document.segments.filter(position__gt=last).update(position=F("position") + len(pieces))
    retired: dict[tuple[Any, ...], deque[Segment]] = defaultdict(deque)
    for segment in document.segments.filter(state=State.REPLACED).order_by("pk"):
        retired[_identity(segment.text, segment.place)].append(segment)
    document.segments.filter(position__range=(first, last), state=State.EXCLUDED).update(
        position=first + len(pieces)
    )
    result = []
    for position, (text, place, metadata) in enumerate(pieces, first):
        known = retired[_identity(text, place)]
        segment = known.popleft() if known else Segment(text=text, place=place, metadata=metadata)
        segment.corpus_id, segment.document, segment.position = document.corpus_id, document, position
        segment.state = State.EXCLUDED if _is_covered(segment, excluded) else State.ACTIVE
        result.append(segment)
    new = [segment for segment in result if segment.pk is None]
    Segment.objects.bulk_update([s for s in result if s.pk], ["position", "state"], batch_size=200)
    named = with_fresh_ids(document.corpus, [Record("", "", document.name) for _ in new], set())
    for segment, record in zip(new, named, strict=True):
        segment.key = record.segment_id
    Segment.objects.bulk_create(new, batch_size=500)
    return result


def _located(text: str, place: Place) -> Place:
    """The place with offsets. A row has none of its own, so its pieces count from the start of its cell."""
    return {"start": 0, "end": len(text), **place} if "line" in place else place


def _identity(text: str, place: Place) -> tuple[Any, ...]:
    # Spaces are left out, because a merge puts one where a split in a word or in Chinese found none.
    return "".join(text.split()), place.get("line"), place.get("slide"), place.get("start", 0)


def _is_covered(piece: Segment, excluded: Sequence[Segment]) -> bool:
    """Whether all of a new piece lies in text that someone excluded."""
    here = _located(piece.text, piece.place)
    touched = []
    for other in excluded:
        there = _located(other.text, other.place)
        same_unit = (here.get("line"), here.get("slide")) == (there.get("line"), there.get("slide"))
        overlaps = there.get("start", 0) < here.get("end", 1) and here.get("start", 0) < there.get("end", 1)
        if same_unit and overlaps:
            touched += other.text.split()
    return "".join(piece.text.split()) in "".join(touched)
