"""The ids that we make for segments. None is ever used twice, even after its document is deleted."""

from dataclasses import replace

from alignment_engine.readers.reading import IdMaker
from alignment_engine.records import Segment as Record
from annotation.models import Corpus, Document, RetiredIds, Segment
from annotation.services.db.bulk import chunks


def with_fresh_ids(corpus: Corpus, segments: list[Record], made: set[str]) -> list[Record]:
    """Number the segments whose id is in `made` or empty, past every id that the corpus has ever had."""
    ours = [n for n, s in enumerate(segments) if not s.segment_id or s.segment_id in made]
    taken = {segment.segment_id for segment in segments} - made
    last: dict[str, int] = {}
    for names in chunks({segments[n].document for n in ours}):
        last |= RetiredIds.objects.filter(corpus=corpus, document__in=names).values_list("document", "last")
        named = Document.objects.filter(corpus=corpus, name__in=names)
        if documents := list(named.values_list("pk", flat=True)):
            taken.update(Segment.objects.filter(document__in=documents).values_list("key", flat=True))
    while True:
        ids = IdMaker(taken, last)
        fresh = [ids.next(segments[n].document) for n in ours]
        # A user's own id in another document can look like one of ours.
        stored = Segment.objects.filter(corpus=corpus).values_list("key", flat=True)
        clashes = {key for keys in chunks(fresh) for key in stored.filter(key__in=keys)}
        if not clashes:
            break
        for name in {key.rpartition(":")[0] for key in clashes}:
            taken.update(stored.filter(key__startswith=f"{name}:"))
    numbered = list(segments)
    for n, segment_id in zip(ours, fresh, strict=True):
        if segment_id != segments[n].segment_id:
            numbered[n] = replace(segments[n], segment_id=segment_id)
    return numbered


def retire(document: Document) -> None:
    """Record how far the ids of a document ran, before it is deleted."""
    endings = (
        key.removeprefix(f"{document.name}:") for key in document.segments.values_list("key", flat=True)
    )
    if numbers := [int(ending) for ending in endings if ending.isdecimal() and len(ending) < 9]:
        retired, _ = RetiredIds.objects.get_or_create(
            corpus=document.corpus, document=document.name, defaults={"last": 0}
        )
        retired.last = max(retired.last, *numbers)
        retired.save(update_fields=["last"])
