"""Lay a campaign's queue out anew, without the pairs that it has. Started pairs are never touched."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from django.db.models import Count
from numpy.typing import NDArray

from alignment_engine.candidates.bands import BANDS
from annotation.models import Campaign, Origin, Run, Segment
from annotation.services import task_types
from annotation.services.corpora import segments
from annotation.services.db.locks import locked
from annotation.services.gold import batches, link_scores
from annotation.services.jobs import jobs
from annotation.services.ordering import adaptive
from annotation.services.runs import candidates

Records = NDArray[np.void]


@contextmanager
def on_run(work: jobs.Work, campaign: Campaign, run: Run) -> Iterator[Campaign]:
    """Replace the campaign's bands with this run's. It yields under the lock, in the step that does so.

    The long part needs no lock. A pair that is started meanwhile stays listed, and the queue passes over it.
    """
    new = _NewPairs(campaign, run)

    def waiting(band: int) -> Iterator[Records]:
        return map(new, candidates.in_band(run, band))

    counts = [sum(map(len, waiting(band))) for band in range(BANDS)]
    copied = [band for band in range(BANDS) if counts[band] < run.band_counts[band]]
    edges = np.cumsum([0, *(counts[band] for band in copied)]).tolist()
    with candidates.new_list(work, campaign.corpus_id, edges[-1]) as stored:
        candidates.fill(stored, (part for band in copied for part in waiting(band)), work.progress)
        with locked(campaign) as held:
            batches.retire(held, Origin.BAND)
            replaced = {band: (stored.pk, edges[n], edges[n + 1]) for n, band in enumerate(copied)}
            made = batches.append_bands(held, run, replaced)
            for band, batch in zip(np.flatnonzero(counts)[::-1], made, strict=True):
                if held.pair_count != new.pair_count:
                    batches.pass_over_started(held, batch)
                counts[band] = batch.end - batch.frontier
            for band, count in held.work_pairs.exclude(band=None).values_list("band").annotate(Count("pk")):
                counts[band] += count
            held.run, held.band_counts = run, counts
            held.save(update_fields=["run", "band_counts"])
            held.version += 1
            adaptive.run_changed(held)
            if link_scores.unscored(held).exists():
                link_scores.enqueue(held)
            yield held
            if not edges[-1]:
                candidates.remove(stored.pk)


class _NewPairs:
    """Keeps the candidates that the campaign has not met or listed, and could hand out."""

    def __init__(self, campaign: Campaign, run: Run) -> None:
        self.pair_count = Campaign.objects.values_list("pair_count", flat=True).get(pk=campaign.pk)
        listed = batches.waiting(campaign)
        keys = np.r_[_keys(listed["left"], listed["right"]), _started_keys(campaign)]
        self._known = np.r_[np.sort(keys), 2**63 - 1]  # the last ends every search
        inputs = segments.input_ids(run)
        self._first = int(inputs.min(initial=2**62))
        row_ids = np.arange(self._first, inputs.max(initial=0) + 1)
        unused = Segment.with_staged.filter(corpus=campaign.corpus_id).exclude(state=Segment.State.ACTIVE)
        is_unused = np.isin(row_ids, list(unused.values_list("pk", flat=True)))
        # A look at its two segments clears most candidates: 1 is in a known pair, and 3 is out of use.
        self._marks = (np.isin(row_ids, np.r_[keys >> 32, keys & 2**32 - 1]) | 3 * is_unused).astype(np.int8)

    def __call__(self, records: Records) -> Records:
        marks = self._marks[records["left"] - self._first] + self._marks[records["right"] - self._first]
        doubtful = np.flatnonzero(marks == 2)
        keys = _keys(records["left"][doubtful], records["right"][doubtful])
        is_dropped = marks > 2
        is_dropped[doubtful] = self._known[np.searchsorted(self._known, keys)] == keys
        return records[~is_dropped] if is_dropped.any() else records


def _keys(left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.minimum(left, right) << 32 | np.maximum(left, right)


def on_lists(campaign: Campaign, more: Records | None = None) -> None:
    """Queue each question that the task asks, or else the listed pairs with `more`. It must be locked."""
    before = batches.waiting(campaign)
    if (asked := task_types.of(campaign).asked()) is None:
        records = before if more is None else np.concatenate([before, more])
        keys = _keys(records["left"], records["right"])
        firsts = np.sort(np.unique(keys, return_index=True)[1])
        records = records[firsts[~np.isin(keys[firsts], _started_keys(campaign))]]
    else:
        unstarted = asked.exclude(pk__in=campaign.pairs.values("segment_a"))
        row_ids = list(unstarted.in_reading_order().values_list("pk", flat=True))
        records = candidates.pack(row_ids, row_ids, np.nan)
    if records.tobytes() != before.tobytes():
        batches.retire(campaign, Origin.LIST)
        batches.append(campaign, Origin.LIST, records)
    campaign.version += 1


def _started_keys(campaign: Campaign) -> NDArray[np.int64]:
    started = list(campaign.pairs.values_list("segment_a", "segment_b"))
    return _keys(*np.array(started, dtype=np.int64).reshape(-1, 2).T)
