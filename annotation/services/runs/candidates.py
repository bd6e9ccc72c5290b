"""Read and write candidate lists, which are stored in packed pages."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, cast

import numpy as np
from django.db import Error as DatabaseFailure
from django.db import transaction
from numpy.typing import ArrayLike, NDArray

from annotation.models import CandidateList, CandidatePage, Job, Run
from annotation.services.db import bulk, raw_sql
from annotation.services.jobs import jobs

# These two are the stored format. A NaN score means that the pair has none.
RECORD = np.dtype([("left", "<i8"), ("right", "<i8"), ("score", "<f4")])
PAGE_SIZE = 256

_PAGES_PER_TRANSACTION = 200  # a transaction of 1 MB, which labelling does not notice
_RECORDS_PER_TRANSACTION = PAGE_SIZE * _PAGES_PER_TRANSACTION


class Candidate(NamedTuple):
    position: int
    left: int  # a segment's row id
    right: int
    score: float | None


def pack(left: ArrayLike, right: ArrayLike, score: ArrayLike) -> NDArray[np.void]:
    records = np.empty(np.shape(left)[0], dtype=RECORD)
    records["left"], records["right"], records["score"] = left, right, score
    return records


def write(
    corpus_id: int, records: NDArray[np.void], progress: Callable[[float], object] = lambda share: None
) -> CandidateList:
    """Store a new list. Nobody sees it until a run or a batch points at it."""
    stored = CandidateList.objects.create(corpus_id=corpus_id, length=len(records))
    fill(stored, [records], progress)
    return stored


@contextmanager
def new_list(work: jobs.Work, corpus_id: int, length: int) -> Iterator[CandidateList]:
    """An empty list, which is removed again if the job fails before a run or a batch points at it."""
    with transaction.atomic():
        stored = CandidateList.objects.create(corpus_id=corpus_id, length=length)
        work.save_checkpoint(list=stored.pk)
    try:
        remove_unused()  # such as the list of an attempt that was killed
        yield stored
    except BaseException:
        # A commit can succeed and still raise, so look before removing. Failing that, the next attempt does.
        with suppress(DatabaseFailure):
            if CandidateList.objects.filter(pk=stored.pk, run=None, batches=None).exists():
                remove(stored.pk)
        raise


def fill(
    stored: CandidateList, chunks: Iterable[NDArray[np.void]], progress: Callable[[float], object]
) -> None:
    """Write the list's pages from consecutive chunks of any sizes."""
    written, waiting = 0, np.empty(0, dtype=RECORD)
    for chunk in chunks:
        waiting = np.concatenate([waiting, chunk])
        while len(waiting) and len(waiting) >= min(_RECORDS_PER_TRANSACTION, stored.length - written):
            records, waiting = np.split(waiting, [_RECORDS_PER_TRANSACTION])
            pages = [
                (stored.pk, (written + start) // PAGE_SIZE, records[start : start + PAGE_SIZE].tobytes())
                for start in range(0, len(records), PAGE_SIZE)
            ]
            with transaction.atomic():
                bulk.insert(CandidatePage, ("list_id", "number", "data"), pages)
            progress(written / stored.length)
            written += len(records)


def read(list_id: int, start: int, end: int) -> list[Candidate]:
    """The candidates from position `start` up to `end`."""
    # Scores have five decimals. Rounding undoes what single precision added.
    return [
        Candidate(position, left, right, round(score, 5) if score == score else None)
        for position, (left, right, score) in enumerate(_records(list_id, start, end).tolist(), start)
    ]


def _records(list_id: int, start: int, end: int) -> NDArray[np.void]:
    pages = raw_sql.fetch(
        f"SELECT data FROM {raw_sql.table(CandidatePage)} "
        "WHERE list_id = %s AND number BETWEEN %s AND %s ORDER BY number",
        list_id,
        start // PAGE_SIZE,
        (end - 1) // PAGE_SIZE,
    )
    data = b"".join(page for (page,) in pages)
    whole = np.frombuffer(data, dtype=RECORD, count=len(data) // RECORD.itemsize)
    return whole[start % PAGE_SIZE :][: max(end - start, 0)]


def arrays(stored: CandidateList) -> Iterator[NDArray[np.void]]:
    """The whole list as it is stored, a megabyte at a time."""
    return between(stored.pk, 0, stored.length)


def between(list_id: int, start: int, end: int) -> Iterator[NDArray[np.void]]:
    for first in range(start, end, _RECORDS_PER_TRANSACTION):
        yield _records(list_id, first, min(first + _RECORDS_PER_TRANSACTION, end))


def in_band(run: Run, band: int) -> Iterator[NDArray[np.void]]:
    start = sum(run.band_counts[band + 1 :])
    return between(cast(int, run.candidates_id), start, start + run.band_counts[band])


def stream(stored: CandidateList, chunk: int = 8 * PAGE_SIZE) -> Iterator[list[Candidate]]:
    for start in range(0, stored.length, chunk):
        yield read(stored.pk, start, min(start + chunk, stored.length))


def remove(list_id: int) -> None:
    """Delete a list that nothing points at, in short transactions."""
    pages = CandidatePage.objects.filter(list_id=list_id)
    while chunk := list(pages.values_list("pk", flat=True)[:_PAGES_PER_TRANSACTION]):
        CandidatePage.objects.filter(pk__in=chunk).delete()
    CandidateList.objects.filter(pk=list_id).delete()


def remove_unused() -> None:
    """Delete the lists that removed campaigns and killed jobs have left behind."""
    unused = set(CandidateList.objects.filter(run=None, batches=None).values_list("pk", flat=True))
    # A job names the list that it is filling. This is read second, so a list that was begun or
    # finished between the two queries is safe too.
    filling = Job.objects.filter(checkpoint__has_key="list").exclude(
        state__in=[Job.State.FAILED, Job.State.CANCELLED]
    )
    for list_id in unused - {
        checkpoint["list"] for checkpoint in filling.values_list("checkpoint", flat=True)
    }:
        remove(list_id)
