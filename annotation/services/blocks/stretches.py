"""Cut left documents into stretches, and find which passages belong to which."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import ceil

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from annotation.errors import NotFound, Refused
from annotation.models import Campaign, Document, Origin, Pair, Segment, Stretch
from annotation.models.corpora import SegmentQuerySet
from annotation.services.db import bulk
from annotation.services.db.locks import locked
from annotation.services.gold import batches
from annotation.services.runs import candidates
from annotation.services.task_types import documents

DEFAULT_SIZE = 200  # passages
MAX_SIZE = 2000
MAX_RIGHT_SEGMENTS = 20_000  # that one document faces


def add_documents(campaign: Campaign) -> int:
    """Queue the left documents of a new, locked campaign, and count their passages."""
    task = documents.of(campaign)
    lay_out(campaign, task.wanted())
    queued = list(task.asked().in_reading_order().values_list("pk", flat=True))
    _queue(campaign, queued)
    return len(queued)


def lay_out(campaign: Campaign, wanted: Mapping[int, list[int]]) -> None:
    """Give the locked campaign these left documents, each facing those listed. It queues nothing."""
    faced = documents.of(campaign).faced()
    for chunk in bulk.chunks(faced.keys() - wanted.keys()):
        campaign.stretches.filter(document__in=chunk).delete()
    changed = {left: right for left, right in wanted.items() if sorted(faced.get(left, ())) != sorted(right)}
    row_ids = defaultdict(list)
    for chunk in bulk.chunks(set(changed).union(*changed.values())):
        active = Segment.objects.active().filter(document__in=chunk).in_reading_order()
        for document, row_id in active.values_list("document", "pk").iterator(5000):
            row_ids[document].append(row_id)
    new = []
    for left, right in changed.items():
        if (size := sum(len(row_ids[pk]) for pk in right)) > MAX_RIGHT_SEGMENTS:
            raise Refused(
                f"{Document.objects.get(pk=left).name} faces {size:,} segments, and the editor takes "
                f"{MAX_RIGHT_SEGMENTS:,}. Import the documents in smaller groups."
            )
        if left in faced:
            campaign.stretches.filter(document=left).update(right=right)
            continue
        passages = row_ids[left] or list(
            Segment.objects.filter(document=left).values_list("pk", flat=True)[:1]
        )
        parts = ceil(len(passages) / campaign.task_options["stretch_size"])
        firsts = (passages[len(passages) * part // parts] for part in range(parts))
        new += [Stretch(campaign=campaign, document_id=left, first_id=first, right=right) for first in firsts]
    Stretch.objects.bulk_create(new, batch_size=bulk.CHUNK_SIZE)


def take_in_edits(changed: Sequence[Segment]) -> None:
    """Queue the passages that an edit made or restored. Call it in the transaction that changed them."""
    edited = Stretch.objects.filter(document__in={segment.document_id for segment in changed})
    for campaign in Campaign.objects.filter(pk__in=edited.values("campaign")).order_by("pk"):
        with locked(campaign) as held:
            left = Segment.objects.active().filter(
                document__in=edited.filter(campaign=held).values("document")
            )
            unasked = left.exclude(
                Exists(held.work_pairs.filter(segment_a=OuterRef("pk")))
            ).in_reading_order()
            wanted = {segment.pk for segment in changed}
            _queue(held, [pk for pk in unasked.values_list("pk", flat=True) if pk in wanted])


def _queue(campaign: Campaign, row_ids: list[int]) -> None:
    if row_ids:
        batches.append(campaign, Origin.LIST, candidates.pack(row_ids, row_ids, np.nan))


def numbered(campaign: Campaign, stretch_id: int) -> Stretch:
    documents.of(campaign)
    if (found := campaign.stretches.filter(pk=stretch_id).select_related("document").first()) is None:
        raise NotFound(f"The campaign {campaign.name} has no document {stretch_id}.")
    return found


def of_document(campaign_id: int, document_id: int) -> list[Stretch]:
    """In reading order."""
    found = Stretch.objects.filter(campaign=campaign_id, document=document_id)
    return list(found.select_related("first", "document").order_by("first__position", "pk"))


def containing(campaign: Campaign, places: Iterable[tuple[int, int]]) -> list[Stretch]:
    """The stretch of each place, which is a document's row id and a segment's position in it."""
    known: dict[int, tuple[list[Stretch], list[int]]] = {}
    found = []
    for document, position in places:
        if document not in known:
            parts = of_document(campaign.pk, document)
            known[document] = parts, [part.first.position for part in parts[1:]]
        parts, edges = known[document]
        found.append(parts[bisect_right(edges, position)])
    return found


def of_pairs(campaign: Campaign, pairs: Sequence[Pair]) -> list[Stretch]:
    """The stretch of each question."""
    places: dict[int, tuple[int, int]] = {}
    for chunk in bulk.chunks({pair.segment_a_id for pair in pairs}):
        rows = Segment.objects.filter(pk__in=chunk).values_list("pk", "document", "position")
        places |= {pk: (document, position) for pk, document, position in rows}
    return containing(campaign, (places[pair.segment_a_id] for pair in pairs))


def segments(stretch: Stretch) -> SegmentQuerySet:
    """Its segments in reading order, with those that are out of use."""
    parts = of_document(stretch.campaign_id, stretch.document_id)
    index = parts.index(stretch)
    found = Segment.objects.filter(document=stretch.document_id).in_reading_order()
    if index > 0:
        found = found.filter(position__gte=parts[index].first.position)
    return found.filter(position__lt=parts[index + 1].first.position) if parts[index + 1 :] else found


def questions(stretch: Stretch) -> QuerySet[Pair]:
    """Its started passages in reading order, with training and check pairs."""
    asked = Pair.objects.filter(campaign=stretch.campaign_id, segment_b=None)
    return asked.filter(segment_a__in=segments(stretch).order_by().values("pk")).order_by(
        "segment_a__position", "pk"
    )


def questions_of_document(campaign: Campaign, document_id: int) -> QuerySet[Pair]:
    """Its started passages, without training and check pairs."""
    passages = Segment.objects.filter(document=document_id).values("pk")
    return campaign.work_pairs.filter(segment_a__in=passages, segment_b=None)


def right_segments(stretch: Stretch) -> QuerySet[Segment]:
    return Segment.objects.active().filter(document__in=stretch.right).in_reading_order()


def title(stretch: Stretch) -> str:
    parts = of_document(stretch.campaign_id, stretch.document_id)
    return stretch.document.name + (
        f", part {parts.index(stretch) + 1} of {len(parts)}" if len(parts) > 1 else ""
    )
