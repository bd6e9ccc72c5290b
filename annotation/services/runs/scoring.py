"""A run's jobs. Each part scores its share of the pairs, and the last to finish has them gathered."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import numpy as np
from django.conf import settings
from django.db import transaction
from numpy.typing import NDArray

from alignment_engine.candidates import listed
from alignment_engine.candidates import search as engine
from alignment_engine.candidates.bands import BANDS, Scored, band_of
from alignment_engine.candidates.queue_order import queue_of
from alignment_engine.scoring.methods import Method
from annotation.errors import Refused
from annotation.models import Job, Run, RunPart
from annotation.services.corpora import segments
from annotation.services.jobs import jobs
from annotation.services.runs import candidates, listed_scores

MAX_CANDIDATES = 50_000_000
_PIECE_BYTES = 2**20
_LISTING_SHARE = 0.7  # of a job's time


def method_of(run: Run) -> Method:
    """The method that scores any pair. A listed run has none, and gets the default."""
    return Method() if run.is_listed else Method(run.method, run.weight, run.metric, run.model)


def plan_of(run: Run) -> engine.Plan:
    return engine.Plan(
        method_of(run), run.scope, run.threshold, run.per_segment, run.corpus.language, run.seed
    )


def check_count(count: int) -> None:
    if count > MAX_CANDIDATES:
        raise Refused(
            f"This run would keep more than {MAX_CANDIDATES:,} candidates, which nobody could label. "
            "Raise the threshold, or cap the pairs per segment."
        )


def count_bands(run: Run, file: IO[bytes] | None = None) -> list[int]:
    """The candidates per band of a run, saved or not, in this process and without keeping them."""
    if run.is_listed:
        chunks = _cut(run, listed_scores.scored(run, listed_scores.compute(run, file)))
    else:
        records = list(segments.inputs(run).values())
        chunks = engine.score_part(records, plan_of(run), cache_dir=settings.CACHE)
    counts = np.zeros(BANDS, dtype=np.int64)
    for chunk in chunks:
        counts += np.bincount(band_of(chunk.score), minlength=BANDS)
    return counts.tolist()


def _cut(run: Run, chunks: Iterable[Scored]) -> Iterator[Scored]:
    return listed.cut(chunks, run.segment_count, run.threshold, run.per_segment)


def _listed(work: jobs.Work, run: Run) -> Iterator[Scored]:
    """All the scores of a listed run, which its first job stores."""
    listed_scores.store(work, run, lambda share: work.progress(_LISTING_SHARE * share))
    return listed_scores.scored(run, listed_scores.stored(run))


def count_part(work: jobs.Work, run_id: int, part: int) -> None:
    run = Run.objects.get(pk=run_id)
    if run.is_listed:
        _save_histogram(work, run, [engine.survey_list(_listed(work, run), run.segment_count, plan_of(run))])
        return
    records, plan = list(segments.inputs(run).values()), plan_of(run)
    counts = engine.survey_part(records, plan, part, run.parts, work.progress, cache_dir=settings.CACHE)
    if run.parts == 1:
        _save_histogram(work, run, [counts])
    else:
        _store_part(work, run, part, [counts], gather_counts)


def gather_counts(work: jobs.Work, run_id: int) -> None:
    run = Run.objects.get(pk=run_id)
    _save_histogram(work, run, _stored_archives(run, count_part))


def _save_histogram(work: jobs.Work, run: Run, parts: Iterable[bytes]) -> None:
    histogram = engine.add_surveys(parts, plan_of(run))
    with _finishing(work, run):
        Run.objects.filter(pk=run.pk).update(score_histogram=histogram, state=Run.State.COUNTED)


def score_part(work: jobs.Work, run_id: int, part: int) -> None:
    run = Run.objects.get(pk=run_id)
    if run.is_listed:
        _save_candidates(work, run, _within_limit(_cut(run, _listed(work, run))), _LISTING_SHARE)
        return
    if run.base:
        _score_changed(work, run, run.base)
        return
    records, plan = list(segments.inputs(run).values()), plan_of(run)
    chunks = engine.score_part(
        records, plan, part, run.parts, lambda share: work.progress(0.9 * share), cache_dir=settings.CACHE
    )
    # Parts are about equally large, so one that has twice its share of the limit need not wait for the rest.
    chunks = _within_limit(chunks, 1 if run.per_segment else max(run.parts // 2, 1))
    if run.parts == 1:
        _save_candidates(work, run, chunks, 0.9)
    else:
        _store_part(work, run, part, map(_archive, chunks), gather_candidates)


def _score_changed(work: jobs.Work, run: Run, base: Run) -> None:
    """Score the groups that have changed. In each band, their candidates follow those of the others."""
    reused, row_ids = np.split(segments.input_ids(run), [run.reused_count])
    chunks = engine.score_part(
        segments.records_in_order(row_ids.tolist()),
        plan_of(run),
        progress=lambda share: work.progress(0.9 * share),
        cache_dir=settings.CACHE,
    )
    with queue_of(_within_limit(chunks), len(row_ids), settings.CACHE) as queue:
        new = (candidates.pack(row_ids[a], row_ids[b], score) for a, b, score in queue.in_order())
        counts = list(queue.band_counts)

        def kept(band: int) -> Iterator[NDArray[np.void]]:
            return (part[np.isin(part["left"], reused)] for part in candidates.in_band(base, band))

        is_whole = len(reused) == base.segment_count
        for band, count in enumerate(base.band_counts):
            counts[band] += count if is_whole else sum(map(len, kept(band)))
        check_count(sum(counts))
        with candidates.new_list(work, run.corpus_id, sum(counts)) as stored:
            records = _by_band(partial(candidates.in_band, base) if is_whole else kept, new)
            candidates.fill(stored, records, lambda share: work.progress(0.9 + 0.1 * share))
            with _finishing(work, run):
                Run.objects.filter(pk=run.pk).update(
                    candidates=stored, band_counts=counts, state=Run.State.READY
                )


def _by_band(
    old: Callable[[int], Iterable[NDArray[np.void]]], new: Iterable[NDArray[np.void]]
) -> Iterator[NDArray[np.void]]:
    """From the top, each band's `old` candidates and then its `new` ones, which come in band order."""
    waiting = list(range(BANDS))
    for records in new:
        bands = band_of(records["score"])
        for band in np.unique(bands)[::-1].tolist():
            while waiting and waiting[-1] >= band:
                yield from old(waiting.pop())
            yield records[bands == band]
    while waiting:
        yield from old(waiting.pop())


def _within_limit(chunks: Iterable[Scored], factor: int = 1) -> Iterator[Scored]:
    found = 0
    for chunk in chunks:
        found += len(chunk.a)
        check_count(found * factor)
        yield chunk


def _archive(scored: Scored) -> bytes:
    packed = io.BytesIO()
    np.savez(packed, a=scored.a, b=scored.b, score=scored.score)
    return packed.getvalue()


def gather_candidates(work: jobs.Work, run_id: int) -> None:
    run = Run.objects.get(pk=run_id)
    arrays = (np.load(io.BytesIO(packed)) for packed in _stored_archives(run, score_part))
    chunks: Iterable[Scored] = (Scored(part["a"], part["b"], part["score"]) for part in arrays)
    if run.per_segment:  # each part kept its own best, and another part may have beaten them
        chunks = [engine.combine(chunks, plan_of(run))]
    _save_candidates(work, run, _within_limit(chunks), 0)


def _save_candidates(work: jobs.Work, run: Run, chunks: Iterable[Scored], done: float) -> None:
    row_ids = segments.input_ids(run)
    # The system's temporary folder is often held in memory.
    with (
        queue_of(chunks, len(row_ids), settings.CACHE) as queue,
        candidates.new_list(work, run.corpus_id, queue.length) as stored,
    ):
        records = (candidates.pack(row_ids[a], row_ids[b], score) for a, b, score in queue.in_order())
        candidates.fill(stored, records, lambda share: work.progress(done + (1 - done) * share))
        with _finishing(work, run):
            Run.objects.filter(pk=run.pk).update(
                candidates=stored, band_counts=queue.band_counts, state=Run.State.READY
            )


@contextmanager
def _finishing(work: jobs.Work, run: Run) -> Iterator[None]:
    with work.finishing():
        RunPart.objects.filter(run=run).delete()
        yield


def _store_part(
    work: jobs.Work, run: Run, part: int, archives: Iterable[bytes], gather: Callable[..., Any]
) -> None:
    """Store a part's result, as any number of NumPy archives. The last part has them all gathered."""
    for archive in archives:
        for start in range(0, len(archive), _PIECE_BYTES):
            piece = archive[start : start + _PIECE_BYTES]
            with transaction.atomic():
                work.save_checkpoint()  # stops the job here if its run was removed
                RunPart.objects.create(run=run, part=part, attempt=work.job.attempt, data=piece)
    with work.finishing():
        # Under this lock, exactly one of two parts that finish together sees that it is the last.
        Run.objects.select_for_update(no_key=True).only("pk").get(pk=run.pk)
        if not jobs.siblings(work.job).exclude(state=Job.State.DONE).exists():
            title = f"Gathering the parts of run {run.pk}"
            jobs.enqueue(gather, corpus_id=run.corpus_id, title=title, subject=run.subject, run_id=run.pk)


def _stored_archives(run: Run, function: Callable[..., Any]) -> Iterator[bytes]:
    """Each part's archives, from the attempt that finished it. A killed attempt may have left pieces too."""
    for done in jobs.of(function, run.subject):
        pieces = RunPart.objects.filter(run=run, part=done.arguments["part"], attempt=done.attempt)
        archive = io.BytesIO()
        for pk in pieces.order_by("pk").values_list("pk", flat=True):
            archive.seek(0, io.SEEK_END)
            archive.write(RunPart.objects.get(pk=pk).data)
            if zipfile.is_zipfile(archive):  # it has its last piece
                yield archive.getvalue()
                archive = io.BytesIO()
