"""The scores of a run that has them as a list: an imported file's, or the chances of the method `best`.

All of them are kept, raw and whatever the threshold, since the adaptive order and audits go below it.
"""

from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
from django.conf import settings
from django.db import transaction
from numpy.typing import ArrayLike, NDArray

from alignment_engine.arrays import Floats, Integers
from alignment_engine.candidates import listed
from alignment_engine.candidates.bands import Scored
from alignment_engine.records import Progress
from annotation.models import Run, ScorePage, Segment
from annotation.services.corpora import segments
from annotation.services.db import bulk
from annotation.services.jobs import jobs
from annotation.services.runs import score_files

MIN_CHANCE = 0.001  # `best` lists no pair below this, and such a pair scores 0

_MAX_KEY = 2**63 - 1
_PAGE_SIZE = 256  # records
_PAGES_PER_TRANSACTION = 250  # 1 MB, which labelling does not notice


def compute(
    run: Run, file: IO[bytes] | None, progress: Progress = lambda share: None
) -> Iterator[NDArray[np.void]]:
    """The run's records in the order of keys. It sets `raw_range` and `notes`, and saves nothing."""
    records = list(segments.inputs(run).values())
    with listed.sorter_of(len(records), settings.CACHE) as sorter:
        if file is None:
            from alignment_engine.aligners.best import pair_chances  # it loads SciPy
            from alignment_engine.scoring.embeddings import embed

            vectors = embed([r.text for r in records], run.model, settings.CACHE) if run.model else None
            floor = min(run.threshold, MIN_CHANCE)
            for a, b, chances in pair_chances(records, run.scope, run.corpus.language, vectors, progress):
                kept = chances >= floor
                sorter.add(a[kept], b[kept], chances[kept])
            yield from sorter.in_order()
            return
        from alignment_engine.candidates.imported import ImportedScores
        from alignment_engine.readers.scores import open_scores

        known = Segment.objects.filter(corpus=run.corpus_id).values_list("key", flat=True)
        scores = ImportedScores(open_scores(file, run.scores_file), records, known, run.scope)
        for batch in scores.sorted_by(sorter):
            run.raw_range = sorter.raw_range
            yield batch
    run.notes = [*run.notes, *scores.notes, *_mapping_note(run)]


def _mapping_note(run: Run) -> Iterator[str]:
    if run.raw_range:
        low, high = run.raw_range
        rule = f"in a straight line: {low:.9g} became 0, and {high:.9g} became 1" if high > low else "to 1"
        yield f"Scores lay outside 0 to 1, so all were mapped {rule}. The candidates table keeps raw_score."


def store(work: jobs.Work, run: Run, progress: Progress) -> None:
    """Write the run's pages, unless an earlier job or attempt has."""
    if run.listed_count is not None:
        return
    _remove_pages(work, run)
    with score_files.opened(run, progress) as file:
        run.listed_count = sum(_write(work, run, batch) for batch in compute(run, file, progress))
    with transaction.atomic():
        work.save_checkpoint()
        run.save(update_fields=["listed_count", "raw_range", "notes"])
    score_files.remove(run)


def _write(work: jobs.Work, run: Run, records: NDArray[np.void]) -> int:
    pages = (records[start : start + _PAGE_SIZE] for start in range(0, len(records), _PAGE_SIZE))
    for some in bulk.chunks(pages, _PAGES_PER_TRANSACTION):
        with transaction.atomic():
            work.save_checkpoint()  # stops the job here if it was cancelled or has passed to another worker
            rows = ((run.pk, int(page["key"][0]), page.tobytes()) for page in some)
            bulk.insert(ScorePage, ("run_id", "first_key", "data"), rows)
    return len(records)


def _remove_pages(work: jobs.Work, run: Run) -> None:
    """Delete what an attempt that was killed has left."""
    pages = ScorePage.objects.filter(run=run)
    while chunk := list(pages.values_list("pk", flat=True)[:_PAGES_PER_TRANSACTION]):
        with transaction.atomic():
            work.save_checkpoint()
            ScorePage.objects.filter(pk__in=chunk).delete()


def stored(run: Run, start: int = 0, end: int = _MAX_KEY) -> Iterator[NDArray[np.void]]:
    """The run's records from the key `start` up to `end`, a megabyte at a time."""
    pages = ScorePage.objects.filter(run=run, first_key__lt=end).order_by("first_key")
    after = (pages.filter(first_key__lte=start).values_list("first_key", flat=True).last() or 0) - 1
    while data := list(pages.filter(first_key__gt=after).values_list("data")[:_PAGES_PER_TRANSACTION]):
        records = _unpack(page for (page,) in data)
        yield records[(records["key"] >= start) & (records["key"] < end)]
        after = int(records["key"][-1]) if len(records) else _MAX_KEY


def scored(run: Run, batches: Iterable[NDArray[np.void]]) -> Iterator[Scored]:
    """Records as pairs of positions in the run's inputs, with scores in 0..1."""
    return (listed.as_scored(records, run.segment_count, run.raw_range) for records in batches)


def best_pairs(run: Run, per_segment: int) -> Iterator[tuple[int, int, float]]:
    """Each segment's best partners: two segments' row ids and a score, each pair once."""
    return _best(run, scored(run, stored(run)), per_segment)


def best_between(
    run: Run, left: list[int], right: list[int], per_segment: int
) -> Iterator[tuple[int, int, float]]:
    """The same among the pairs of a `left` and a `right` row id. It reads only those segments' pages."""
    row_ids = segments.input_ids(run)
    side = np.isin(row_ids, left).astype(int) - np.isin(row_ids, right)
    stretches = np.flatnonzero(np.diff(np.r_[0, side != 0, 0])).reshape(-1, 2) * len(row_ids)
    batches = (records for start, end in stretches.tolist() for records in stored(run, start, end))
    return _best(
        run, (pairs.take(side[pairs.a] * side[pairs.b] < 0) for pairs in scored(run, batches)), per_segment
    )


def _best(run: Run, chunks: Iterable[Scored], per_segment: int) -> Iterator[tuple[int, int, float]]:
    row_ids = segments.input_ids(run)
    for a, b, score in listed.cut(chunks, run.segment_count, 0, per_segment):
        yield from zip(row_ids[a].tolist(), row_ids[b].tolist(), score.tolist(), strict=True)


def _unpack(pages: Iterable[bytes | memoryview]) -> NDArray[np.void]:
    data = b"".join(pages)
    return np.frombuffer(data, dtype=listed.RECORD, count=len(data) // listed.RECORD.itemsize)


class ScoreFinder:
    """Looks up the scores of pairs, which are given as their segments' row ids in either order."""

    def __init__(self, run: Run) -> None:
        self._run, self._pages = run, ScorePage.objects.filter(run=run).order_by("first_key")
        self._first_keys = np.fromiter(self._pages.values_list("first_key", flat=True), np.int64)
        row_ids = segments.input_ids(run)
        self._by_row_id = np.argsort(row_ids)
        self._row_ids = row_ids[self._by_row_id]

    def scores(self, left: ArrayLike, right: ArrayLike) -> Floats:
        """From 0 to 1, or NaN for a pair that the run has no score for."""
        keys = self._keys(left, right)
        found = listed.mapped(self._raw(keys), self._run.raw_range)
        return np.where(np.isnan(found) & (keys >= 0), 0, found) if self._run.method == Run.BEST else found

    def raw(self, left: ArrayLike, right: ArrayLike) -> Floats:
        return self._raw(self._keys(left, right))

    def _keys(self, left: ArrayLike, right: ArrayLike) -> Integers:
        """-1 where a segment is not one of the run's."""
        sides = np.array([left, right], dtype=np.int64)
        index = np.minimum(np.searchsorted(self._row_ids, sides), len(self._row_ids) - 1)
        a, b = np.sort(self._by_row_id[index], axis=0)
        return np.where((self._row_ids[index] == sides).all(axis=0), a * len(self._row_ids) + b, -1)

    def _raw(self, keys: Integers) -> Floats:
        found = np.full(len(keys), np.nan)
        numbers = np.unique(np.searchsorted(self._first_keys, keys, side="right")) - 1
        for chunk in bulk.chunks(self._first_keys[numbers[numbers >= 0]].tolist()):
            records = _unpack(self._pages.filter(first_key__in=chunk).values_list("data", flat=True))
            index = np.minimum(np.searchsorted(records["key"], keys), len(records) - 1)
            found = np.where(records["key"][index] == keys, records["raw"][index], found)
        return found
