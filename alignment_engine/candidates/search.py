"""Exact candidates and score histograms, in blocks, in independent parts.

    combine((chunk for part in range(parts) for chunk in score_part(segments, plan, part, parts)), plan)

is the same for any number of parts. Each pair belongs to one part, so parts never repeat a pair.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from alignment_engine.arrays import Integers, slices
from alignment_engine.candidates import listed, tiles
from alignment_engine.candidates.bands import BINS, TICKS, Scored, bin_of, join, lowest_tick, to_ticks
from alignment_engine.candidates.caps import BestPartners, smallest_cap
from alignment_engine.candidates.scope import SCOPES, count_pairs, group_members, sides
from alignment_engine.candidates.screening import Screen, screen_of
from alignment_engine.candidates.svsm import SvsmStrips
from alignment_engine.defaults import DEFAULT_LANGUAGE, DEFAULT_SCOPE, DEFAULT_THRESHOLD
from alignment_engine.errors import InputError, check_choice
from alignment_engine.machine import map_in_threads, require_memory, thread_count
from alignment_engine.records import Progress, Segment, languages_of
from alignment_engine.scoring.methods import Method, check_fits, fit_group
from alignment_engine.scoring.weights import count_terms, weigh
from alignment_engine.text import check_language

_COMMON_CAPS = (1, 3, 5, 10, 20, 50)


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
        check_choice("scope", self.scope, SCOPES)
        check_language(self.language)
        if not 0 <= self.threshold <= 1:
            raise InputError(f"The threshold is {self.threshold}. Choose a number from 0 to 1.")
        if self.per_segment is not None and self.per_segment < 1:
            raise InputError(f"The cap per segment is {self.per_segment}. Choose 1 or more, or no cap.")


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
    progress: Progress = lambda share: None,
    *,
    histogram: Integers | None = None,
    cache_dir: Path | None = None,
) -> Iterator[Scored]:
    """This part's pairs at or above the threshold, in chunks.

    Under a cap, it yields the best pairs that this part saw. With several parts, `combine` must then
    drop those that another part has beaten. All the part's pairs in scope are counted in `histogram`.
    """
    if not 0 <= part < parts:
        raise InputError(f"There is no part {part} of {parts}. Parts count from 0.")
    check_plan(segments, plan)
    groups = list(_strips_of_part(segments, plan.scope, part, parts))
    total = sum(_strip_cost(len(members), start) for members, _, starts in groups for start in starts)
    done, lowest, threads = 0, lowest_tick(plan.threshold), thread_count()
    progress(0.0)
    for members, side_codes, starts in groups:
        group = [segments[position] for position in members]
        strips = _fit_strips(group, plan, cache_dir, threads)
        floor = lowest if histogram is None else 0
        screen = screen_of(strips, floor, threads) if isinstance(strips, SvsmStrips) else None
        batches = [starts[some] for some in slices(len(starts), screen.batch_size if screen else 1)]
        best = BestPartners(len(members), plan.per_segment, lowest) if plan.per_segment else None
        work = partial(_score_strips, strips, screen, side_codes, lowest, best, histogram is not None)
        for batch, found, counts in map_in_threads(work, batches, min(threads, len(batches))):
            if histogram is not None:
                histogram += counts
            for chunk in best.pairs() if best and batch == batches[-1] else [found]:
                if len(chunk.a):
                    yield Scored(members[chunk.a], members[chunk.b], chunk.score)
            done += sum(_strip_cost(len(members), start) for start in batch)
            progress(done / total)
    if not total:
        progress(1.0)


def combine(chunks: Iterable[Scored], plan: Plan) -> Scored:
    """The run's candidates in (a, b) order, from the chunks of all its parts in any order."""
    pairs = join(chunks)
    if plan.per_segment:
        pairs = pairs.take(smallest_cap(pairs) <= plan.per_segment)
    return pairs.take(pairs.reading_order())


def survey_part(
    segments: Sequence[Segment],
    plan: Plan,
    part: int = 0,
    parts: int = 1,
    progress: Progress = lambda share: None,
    *,
    cache_dir: Path | None = None,
) -> bytes:
    """Count one part's scores without keeping its candidates, for `add_surveys`.

    Whether a cap keeps a pair depends on the other parts, so this holds each segment's best partners.
    """
    histogram = np.zeros(BINS, dtype=np.int64)
    widest = replace(plan, threshold=0, per_segment=_caps(plan)[-1])
    best = join(score_part(segments, widest, part, parts, progress, histogram=histogram, cache_dir=cache_dir))
    return _packed_survey(histogram, best)


def survey_list(chunks: Iterable[Scored], size: int, plan: Plan) -> bytes:
    """The same for listed pairs of `size` segments, as one part."""
    histogram = np.zeros(BINS, dtype=np.int64)
    best = join(listed.cut(chunks, size, 0, _caps(plan)[-1], histogram))
    return _packed_survey(histogram, best)


def _packed_survey(histogram: Integers, best: Scored) -> bytes:
    packed = io.BytesIO()
    np.savez(packed, histogram=histogram, a=best.a, b=best.b, ticks=to_ticks(best.score))
    return packed.getvalue()


def add_surveys(parts: Iterable[bytes], plan: Plan) -> dict[str, Any]:
    """Count a run's pairs in scope per 0.01 of score, whatever its threshold, from each of its parts once.

    "capped" has the same counts under each of the common caps, and under the plan's own.
    """
    caps = _caps(plan)
    histogram, best, smallest = np.zeros(BINS, dtype=np.int64), join([]), np.empty(0, dtype=np.int32)
    for packed in parts:
        with np.load(io.BytesIO(packed)) as part:
            histogram += part["histogram"]
            best = join([best, Scored(part["a"], part["b"], part["ticks"] / TICKS)])
        smallest = smallest_cap(best)
        best, smallest = best.take(smallest <= caps[-1]), smallest[smallest <= caps[-1]]
    bins = bin_of(best.score)
    capped = {str(cap): np.bincount(bins[smallest <= cap], minlength=BINS).tolist() for cap in caps}
    return {"histogram": histogram.tolist(), "capped": capped}


def _caps(plan: Plan) -> list[int]:
    return sorted({*_COMMON_CAPS, plan.per_segment or 1})


def _strip_cost(size: int, start: int) -> int:
    # A strip is first prepared against the whole group, and then scored against what follows it.
    return 2 * size - start


def _strips_of_part(
    segments: Sequence[Segment], scope: str, part: int, parts: int
) -> Iterator[tuple[Integers, Integers, range]]:
    """Yield each group's members, their sides, and this part's strips. The parts take strips in turn."""
    strips_before = 0
    for members in group_members(segments).values():
        side_codes = sides([segments[position] for position in members], scope)
        if count_pairs(side_codes):
            # Strips inside the last run of one side have only that side after them.
            starts = range(0, np.flatnonzero(side_codes != side_codes[-1])[-1] + 1, tiles.STRIP_WIDTH)
            if own := starts[(part - strips_before) % parts :: parts]:
                yield np.array(members, dtype=np.int32), side_codes, own
            strips_before += len(starts)


def _fit_strips(group: list[Segment], plan: Plan, cache_dir: Path | None, threads: int) -> tiles.Strips:
    if (plan.method.name, plan.method.metric) == ("svsm", "cosine") and len(group) > tiles.STRIP_WIDTH:
        counts = count_terms([segment.text for segment in group], languages_of(group, plan.language))
        return SvsmStrips(weigh(counts, plan.method.weight), threads)
    return tiles.strips_of(fit_group(group, plan.method, plan.language, plan.seed, cache_dir))


def _score_strips(
    strips: tiles.Strips,
    screen: Screen | None,
    side_codes: Integers,
    lowest: int,
    best: BestPartners | None,
    count: bool,
    starts: range,
) -> tuple[range, Scored, Integers]:
    found, counts = [], np.zeros(BINS, dtype=np.int64)
    if screen and (screened := screen.pairs(starts, side_codes)) is not None:
        if best:
            best.offer_pairs(screened)
        return starts, join([]) if best else screened, counts
    for start in starts:
        for first, tile in strips(start):
            tiles.hide_out_of_scope(tile, first, start, side_codes)
            if best:
                best.offer(tile, first, start)
            elif len(hits := np.flatnonzero(tile >= lowest)):
                row, column = np.divmod(hits.astype(np.int32), tile.shape[1])
                scores = tile.ravel()[hits].astype(np.float64) / TICKS
                found.append(Scored(column + start, row + first, scores))
            if count:
                counts += tiles.count_bins(tile)
    return starts, join(found), counts
