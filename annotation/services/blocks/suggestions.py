"""Suggestions for one annotator, from the texts, any imported hints or scores, and their own answers alone.

The stored answers are the truth. A process only keeps recent aligners, so that a request costs one more
answer. It also carries what an annotator's last document taught into their next.
"""

import random
import threading
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from django.db.models import Count, Max

from annotation import threads
from annotation.errors import NotFound
from annotation.models import Assignment, Campaign, Pair, Segment, Stretch, User
from annotation.services.blocks import own_work, signals, stretches
from annotation.services.corpora import segments
from annotation.services.runs import runs
from annotation.services.task_types import documents

if TYPE_CHECKING:
    from alignment_engine import DocumentAligner

AHEAD = 200  # passages
_BEHIND = 5
_MAX_CACHED_SEGMENTS = 100_000  # over all the documents that a process keeps, beyond the one in use
_MAX_CACHED_DOCUMENTS = 32
_MAX_EXPERIENCES = 1000


@dataclass
class _Prepared:
    """One left document. `readers` has each annotator's aligner, with the answers that it has been given."""

    size: int
    lock: threading.Lock = field(default_factory=threading.Lock)
    aligner: "DocumentAligner | None" = None
    readers: dict[int, tuple["DocumentAligner", dict[str, list[str]], Any]] = field(default_factory=dict)


_documents: dict[tuple[Any, ...], _Prepared] = {}
_experiences: dict[
    tuple[Any, ...], tuple[int, Any]
] = {}  # by campaign and annotator: a document's, and what it taught
_cache_lock = threading.Lock()


def are_on(campaign: Campaign, stretch: Stretch) -> bool:
    """The draw is per stretch, so that all of its annotators work under the same condition."""
    return (
        random.Random(f"{campaign.created} {stretch.pk}").random() < campaign.task_options["suggestion_share"]
    )


def for_annotator(campaign: Campaign, stretch: Stretch, annotator: User, start: str = "") -> dict[str, Any]:
    """For the passages from just before `start`, or from the stretch's first."""
    if not own_work.assignments(stretch, annotator, with_lessons=True):
        raise NotFound(f"Document {stretch.pk} was not given to you in {campaign.name}. Claim it first.")
    if not are_on(campaign, stretch):
        return {"is_on": False, "results": []}
    used = (
        Segment.objects.active().filter(document__in=[stretch.document_id, *stretch.right]).in_reading_order()
    )
    ids = dict(used.values_list("key", "document"))
    wanted = [key for key in stretches.segments(stretch).active().values_list("key", flat=True) if key in ids]
    first = max(wanted.index(start) - _BEHIND, 0) if start in wanted else 0
    if not wanted or set(ids.values()) == {stretch.document_id}:
        return {"is_on": True, "results": []}
    hints = campaign.hints.filter(left__document=stretch.document_id)
    version = hash(tuple(ids)), *hints.aggregate(Count("pk"), Max("pk")).values()
    version += (runs.ready(campaign.corpus).values_list("pk", flat=True).last(),)
    prepared = _cached((campaign.pk, campaign.created, stretch.document_id, *version), len(ids))
    if prepared.aligner is None:
        threads.make_room()
    with prepared.lock:
        if prepared.aligner is None:
            prepared.aligner = _prepare(campaign, stretch, ids)
        aligner = _taught(prepared, campaign, stretch, annotator, ids)
        found = aligner.suggest_many(wanted[first : first + AHEAD])
    return {"is_on": True, "results": [vars(suggestion) for suggestion in found]}


def _cached(key: tuple[Any, ...], size: int) -> _Prepared:
    with _cache_lock:
        prepared = _documents.pop(key, None) or _Prepared(size)
        while (
            len(_documents) >= _MAX_CACHED_DOCUMENTS
            or sum(p.size for p in _documents.values()) > _MAX_CACHED_SEGMENTS
        ):
            del _documents[next(iter(_documents))]
        _documents[key] = prepared
    return prepared


def _prepare(campaign: Campaign, stretch: Stretch, ids: dict[str, int]) -> "DocumentAligner":
    from alignment_engine import DocumentAligner  # it loads SciPy, which pages do not need

    stored = Segment.objects.filter(document__in=set(ids.values())).in_reading_order()
    by_row_id = {pk: r for pk, r in segments.records(stored, places=True).items() if r.segment_id in ids}
    records = [
        replace(
            record, group="", modality="left" if ids[record.segment_id] == stretch.document_id else "right"
        )
        for record in by_row_id.values()
    ]
    links = campaign.hints.filter(left__document=stretch.document_id).values_list("left__key", "right__key")
    hints = {(a, b): 1.0 for a, b in links if a in ids and b in ids}
    if run := signals.imported_run(campaign):
        keys = {pk: record.segment_id for pk, record in by_row_id.items()}
        linked = {a for a, _ in hints}  # an imported link outranks scores
        left = {pk: key for pk, key in keys.items() if ids[key] == stretch.document_id and key not in linked}
        hints |= signals.hints(
            run, left, {pk: key for pk, key in keys.items() if ids[key] != stretch.document_id}
        )
    embeddings = signals.embeddings(campaign, records)
    return DocumentAligner(records, campaign.corpus.language, "left", hints=hints, embeddings=embeddings)


def _taught(
    prepared: _Prepared, campaign: Campaign, stretch: Stretch, annotator: User, ids: dict[str, int]
) -> "DocumentAligner":
    """The annotator's aligner, given their answers as they stand."""
    assert prepared.aligner is not None
    answers, person = (
        _answers(campaign, stretch, annotator, ids),
        (campaign.pk, campaign.created, annotator.pk),
    )
    if annotator.pk not in prepared.readers:
        document, learned = _experiences.get(person, (None, None))
        learned = None if document == stretch.document_id else learned  # or these answers would count twice
        prepared.readers[annotator.pk] = prepared.aligner.fresh(learned), {}, learned
    aligner, observed, learned = prepared.readers[annotator.pk]
    if observed.keys() - answers.keys():  # an undo
        aligner, observed = prepared.aligner.fresh(learned), {}
    if new := {key: right for key, right in answers.items() if observed.get(key) != right}:
        aligner.observe_many(new)
        experience = aligner.experience()
        with _cache_lock:
            if len(_experiences) >= _MAX_EXPERIENCES:
                del _experiences[next(iter(_experiences))]
            _experiences[person] = stretch.document_id, experience
    prepared.readers[annotator.pk] = aligner, answers, learned
    return aligner


def _answers(
    campaign: Campaign, stretch: Stretch, annotator: User, ids: dict[str, int]
) -> dict[str, list[str]]:
    """Theirs on the whole left document, oldest first, less any that name a segment which is out of use."""
    asked = campaign.pairs.filter(segment_a__document=stretch.document_id).exclude(
        purpose=Pair.Purpose.TRAINING
    )
    own = Assignment.objects.filter(
        pair__in=asked.values("pk"), annotator=annotator, state=Assignment.State.LABELLED
    )
    given = list(own.order_by("first_labelled", "pk").values_list("pair__segment_a__key", "label"))
    decoded = documents.of(campaign).decode_all({label for _, label in given})
    answers = {key: decoded[label]["right"] for key, label in given}
    return {key: right for key, right in answers.items() if all(one in ids for one in (key, *right))}
