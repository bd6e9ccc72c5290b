"""Aligning by a scoring method alone: every pair above a threshold, or each source's best partner."""

from collections.abc import Iterator, Sequence

import numpy as np

from alignment_engine.aligners.links import PositionLink, Request, check_links_fit, position_links
from alignment_engine.arrays import Flags, Integers, slices
from alignment_engine.candidates.scope import group_members, sides
from alignment_engine.defaults import DEFAULT_THRESHOLD
from alignment_engine.records import Segment
from alignment_engine.scoring.methods import check_fits, fit_group

_CELL_BATCH_SIZE = 2_000_000


def query_blocks(
    group: Sequence[Segment], scope: str, source: str | None
) -> Iterator[tuple[Integers, Integers, Flags]]:
    """Yield batches of a group's queries, with the segments they may link to and the pairs in scope."""
    side = sides(group, scope)
    queries = np.flatnonzero([source is None or segment.modality == source for segment in group])
    targets = np.flatnonzero([source is None or segment.modality != source for segment in group])
    if len(targets):
        for batch in slices(len(queries), max(1, _CELL_BATCH_SIZE // len(targets))):
            yield queries[batch], targets, side[queries[batch], None] != side[targets]


def links_by_score(segments: Sequence[Segment], request: Request) -> list[PositionLink]:
    method = request.scoring_method()
    groups = group_members(segments).values()
    check_fits(method, max(map(len, groups), default=0))
    threshold = request.threshold
    if threshold is None:
        threshold = DEFAULT_THRESHOLD if request.source is None else 0
    links: list[PositionLink] = []
    for members in groups:
        group, positions = [segments[position] for position in members], np.array(members)
        scorer = fit_group(group, method, request.language, cache_dir=request.cache_dir)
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
            links += position_links(positions[rows[a]], positions[targets[b]], scores[kept])
    return links
