"""Exact candidates and score histograms, in blocks, in independent parts.

    combine((chunk for part in range(parts) for chunk in score_part(segments, plan, part, parts)), plan)

is the same for any number of parts. Each pair belongs to one part, so parts never repeat a pair.
"""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from alignment_engine.candidates import tiles
from alignment_engine.candidates.bands import TICKS, Scored, join, lowest_tick, to_ticks
from alignment_engine.candidates.caps import BestPartners, least_cap
from alignment_engine.candidates.scope import count_pairs, group_members, sides
from alignment_engine.candidates.svsm import SvsmStrips
from alignment_engine.candidates.tiles import BINS
from alignment_engine.defaults import DEFAULT_LANGUAGE, DEFAULT_SCOPE, DEFAULT_THRESHOLD
from alignment_engine.errors import InputError
from alignment_engine.machine import in_threads, require_memory, thread_count
from alignment_engine.records import Segment
from alignment_engine.scoring.methods import Method, check_fits, fit
from alignment_engine.scoring.weights import count_terms, weigh
from alignment_engine.text import check_language

SURVEY_CAPS = (1, 3, 5, 10, 20, 50)

Progress = Callable[[float], object]
Histogram = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Plan:
    """What a run computes. `per_segment` keeps a pair when it is among the K best of either side."""

    method: Method = field(default_factory=Method)
    scope: str = DEFAULT_SCOPE
    threshold: float = DEFAULT_THRESHOLD
    per_segment: int | None = None
    language: str = DEFAULT_LANGUAGE
    seed: int = 0

    def __post_init__(self) -> None:
        sides([], self.scope)
        check_language(self.language)
        if not 0 <= self.threshold <= 1:
            raise InputError(f"The threshold is {self.threshold}. Choose a number from 0 to 1.")
        if self.per_segment is not None and self.per_segment < 1:
            raise InputError(f"The cap per segment is {self.per_segment}. Choose 1 or more, or no cap.")


class Survey(TypedDict):
    """Pairs in scope per 0.01 of score, whatever the threshold. The last bin holds 1.0."""

    histogram: list[int]
    capped: dict[str, list[int]]  # the same under each cap


def check_plan(segments: Sequence[Segment], plan: Plan) -> None:
    """Refuse a run that cannot fit in memory."""
    sizes = [len(members) for members in group_members(segments).values()]
    check_fits(plan.method, max(sizes, default=0))
    if plan.per_segment:
        kept = sum(size * min(plan.per_segment, size) for size in sizes)
        what = f"A cap of {plan.per_segment:,} on {len(segments):,} segments"
        require_memory(100 * kept, what, "Lower the cap, or use a threshold alone.")


def score_part(
    segments: Sequence[Segment],
    plan: Plan,
    part: int = 0,
    parts: int = 1,
    progress: Progress | None = None,
    *,
    histogram: Histogram | None = None,
    cache_dir: Path | None = None,
) -> Iterator[Scored]:
    """This part's pairs at or above the threshold, in chunks.

    Under a cap, it yields the best pairs that this part saw. With several parts, `combine` must then
    drop those that another part has beaten. `progress` gets the share done, and may raise to cancel.
    The part's pairs in scope are added to `histogram`, BINS counts that add up across parts.
    """
    if not 0 <= part < parts:
        raise InputError(f"There is no part {part} of {parts}. Parts count from 0.")
    check_plan(segments, plan)
    report = progress or (lambda share: None)
    shares = list(_share_of(segments, plan.scope, part, parts))
    total = sum(_cost(len(members), start) for members, _, starts in shares for start in starts)
    done, lowest, threads = 0, lowest_tick(plan.threshold), thread_count()
    report(0.0)
    for members, side_codes, starts in shares:
        texts = [segments[position].text for position in members]
        strips = _strips(texts, plan, cache_dir, threads, floor=lowest if histogram is None else 0)
        best = BestPartners(len(members), plan.per_segment, lowest) if plan.per_segment else None
        work = partial(_score_strip, strips, side_codes, lowest, best, histogram is not None)
        for start, found, counts in in_threads(work, starts, min(threads, len(starts))):
            if histogram is not None:
                histogram += counts
            if best and start == starts[-1]:
                found = best.pairs()
            if len(found.a):
                yield Scored(members[found.a], members[found.b], found.score)
            done += _cost(len(members), start)
            report(done / total)
    if not total:
        report(1.0)


def combine(chunks: Iterable[Scored], plan: Plan) -> Scored:
    """The run's candidates in (a, b) order, from the chunks of all its parts in any order."""
    pairs = join(chunks)
    if plan.per_segment:
        pairs = pairs.take(least_cap(pairs) <= plan.per_segment)
    return pairs.take(np.argsort(pairs.a.astype(np.int64) << 31 | pairs.b))


def survey(
    segments: Sequence[Segment],
    plan: Plan,
    progress: Progress | None = None,
    *,
    cache_dir: Path | None = None,
) -> Survey:
    """Count the candidates for every threshold and the usual caps, without keeping them."""
    return add_surveys([survey_part(segments, plan, 0, 1, progress, cache_dir=cache_dir)], plan)


def survey_part(
    segments: Sequence[Segment],
    plan: Plan,
    part: int = 0,
    parts: int = 1,
    progress: Progress | None = None,
    *,
    cache_dir: Path | None = None,
) -> bytes:
    """One part of a survey, for `add_surveys`.

    Whether a cap keeps a pair depends on the other parts, so this holds each segment's best partners.
    """
    histogram = np.zeros(BINS, dtype=np.int64)
    widest = replace(plan, threshold=0, per_segment=_caps(plan)[-1])
    best = join(score_part(segments, widest, part, parts, progress, histogram=histogram, cache_dir=cache_dir))
    packed = io.BytesIO()
    np.savez(packed, histogram=histogram, a=best.a, b=best.b, ticks=to_ticks(best.score))
    return packed.getvalue()


def add_surveys(parts: Iterable[bytes], plan: Plan) -> Survey:
    """The survey of a whole run, from each of its parts once."""
    caps = _caps(plan)
    histogram, best, least = np.zeros(BINS, dtype=np.int64), join([]), np.empty(0, dtype=np.int32)
    for packed in parts:
        with np.load(io.BytesIO(packed)) as part:
            histogram += part["histogram"]
            best = join([best, Scored(part["a"], part["b"], part["ticks"] / TICKS)])
        least = least_cap(best)
        best, least = best.take(least <= caps[-1]), least[least <= caps[-1]]
    bins = np.minimum(to_ticks(best.score) // (TICKS // BINS), BINS - 1)
    capped = {str(cap): np.bincount(bins[least <= cap], minlength=BINS).tolist() for cap in caps}
    return {"histogram": histogram.tolist(), "capped": capped}


def _caps(plan: Plan) -> list[int]:
    return sorted({*SURVEY_CAPS, plan.per_segment or 1})


def _cost(size: int, start: int) -> int:
    # A strip is first prepared against the whole group, and then scored against what follows it.
    return 2 * size - start


def _share_of(
    segments: Sequence[Segment], scope: str, part: int, parts: int
) -> Iterator[tuple[NDArray[np.int32], NDArray[np.int32], range]]:
    """Deal all groups' strips to the parts in turn: each group's members, sides and this part's strips."""
    dealt = 0
    for members in group_members(segments).values():
        side_codes = sides([segments[position] for position in members], scope)
        if count_pairs(side_codes):
            # Strips inside the last run of one side have only that side after them.
            starts = range(0, np.flatnonzero(side_codes != side_codes[-1])[-1] + 1, tiles.STRIP)
            if own := starts[(part - dealt) % parts :: parts]:
                yield np.array(members, dtype=np.int32), side_codes, own
            dealt += len(starts)


def _strips(texts: list[str], plan: Plan, cache_dir: Path | None, threads: int, floor: int) -> tiles.Strips:
    if (plan.method.name, plan.method.metric) == ("svsm", "cosine") and len(texts) > tiles.STRIP:
        return SvsmStrips(weigh(count_terms(texts, plan.language), plan.method.weight), threads, floor)
    return tiles.strips_of(fit(texts, plan.method, plan.language, plan.seed, cache_dir))


def _score_strip(
    strips: tiles.Strips,
    side_codes: NDArray[np.int32],
    lowest: int,
    best: BestPartners | None,
    count: bool,
    start: int,
) -> tuple[int, Scored, Histogram]:
    found, counts = [], np.zeros(BINS, dtype=np.int64)
    for first, tile in strips(start):
        tiles.hide_out_of_scope(tile, first, start, side_codes)
        if best:
            best.offer(tile, first, start)
        elif len(hits := np.flatnonzero(tile >= lowest)):
            row, column = np.divmod(hits.astype(np.int32), tile.shape[1])
            found.append(Scored(column + start, row + first, tile.ravel()[hits].astype(np.float64) / TICKS))
        if count:
            counts += tiles.count_bins(tile)
    return start, join(found), counts
