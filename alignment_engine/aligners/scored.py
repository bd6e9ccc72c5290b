"""Aligning by a scoring method alone: every pair above a threshold, or each source's best partner."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from alignment_engine.aligners.links import Found, Request, check_links_fit
from alignment_engine.candidates.scope import group_members, sides
from alignment_engine.defaults import DEFAULT_THRESHOLD
from alignment_engine.records import Segment
from alignment_engine.scoring.methods import Method, check_fits, fit

_CELLS_AT_ONCE = 2_000_000


def query_blocks(
    group: Sequence[Segment], scope: str, source: str | None
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.bool_]]]:
    """Some of a group's queries, the segments they may link to, and which of those pairs are in scope."""
    side = sides(group, scope)
    queries = np.flatnonzero([source is None or segment.modality == source for segment in group])
    targets = np.flatnonzero([source is None or segment.modality != source for segment in group])
    if len(targets):
        step = max(1, _CELLS_AT_ONCE // len(targets))
        for start in range(0, len(queries), step):
            rows = queries[start : start + step]
            yield rows, targets, side[rows, None] != side[targets]


def scored_links(segments: Sequence[Segment], request: Request) -> list[Found]:
    method = Method(request.method, request.weight, request.metric, request.model)
    groups = group_members(segments).values()
    check_fits(method, max(map(len, groups), default=0))
    threshold = request.threshold
    if threshold is None:
        threshold = DEFAULT_THRESHOLD if request.source is None else 0
    links: list[Found] = []
    for members in groups:
        group, positions = [segments[position] for position in members], np.array(members)
        scorer = fit(
            [segment.text for segment in group], method, request.language, cache_dir=request.cache_dir
        )
        for rows, targets, in_scope in query_blocks(group, request.scope, request.source):
            # Rounded so that a true 0.5 is not a hair below a threshold of 0.5.
            scores = scorer.block(rows, targets).round(12) * in_scope
            kept = (scores > 0) & (scores >= threshold)
            if request.source is None:
                kept &= rows[:, None] < targets
            else:
                kept &= np.arange(len(targets)) == scores.argmax(axis=1)[:, None]
            a, b = np.nonzero(kept)
            check_links_fit(len(links) + len(a), request)
            ends = positions[rows[a]].tolist(), positions[targets[b]].tolist()
            links.extend(zip(*ends, scores[kept].tolist(), strict=True))
    return links
