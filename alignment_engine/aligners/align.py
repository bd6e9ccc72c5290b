"""The table of automatic aligners, and `align`, which runs any of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from typing import Any

from alignment_engine.aligners.best import best_links
from alignment_engine.aligners.by_score import links_by_score
from alignment_engine.aligners.links import Link, PositionLink, Request
from alignment_engine.aligners.slides import slide_links
from alignment_engine.candidates.scope import SCOPES
from alignment_engine.defaults import (
    DEFAULT_ALIGNER,
    DEFAULT_LANGUAGE,
    DEFAULT_METRIC,
    DEFAULT_SCOPE,
    DEFAULT_WEIGHT,
)
from alignment_engine.errors import InputError, check_choice
from alignment_engine.records import Segment
from alignment_engine.scoring.methods import METHODS
from alignment_engine.text import check_language

ALIGNERS: dict[str, Callable[[Sequence[Segment], Request], list[PositionLink]]] = {
    "best": best_links,
    **dict.fromkeys(METHODS, links_by_score),
    "slides-a": partial(slide_links, count_matches=False, expand=False),
    "slides-b": partial(slide_links, count_matches=False, expand=True),
    "slides-c": partial(slide_links, count_matches=True, expand=False),
    "slides-d": partial(slide_links, count_matches=True, expand=True),
}
SLIDE_ALIGNERS = tuple(name for name in ALIGNERS if name.startswith("slides-"))


def align(
    segments: Sequence[Segment],
    method: str = DEFAULT_ALIGNER,
    scope: str = DEFAULT_SCOPE,
    language: str = DEFAULT_LANGUAGE,
    threshold: float | None = None,
    source: str | None = None,
    **options: Any,
) -> list[Link]:
    """Links between segments of one group that are in scope, each pair once, in reading order.

    With `source`, each segment of that modality gets at most one link, to another modality, and is
    `segment_a`. No link scores 0 or less than `threshold`. `options` are the other fields of `Request`.
    """
    segments = list(segments)
    request = Request(method, scope, check_language(language), threshold, source, **options)
    check_choice("method", method, ALIGNERS)
    check_choice("scope", scope, SCOPES)
    if method in METHODS:
        request.scoring_method()  # refuses an unknown weight or metric
    elif (request.weight, request.metric, request.model) != (DEFAULT_WEIGHT, DEFAULT_METRIC, ""):
        raise InputError(
            f"The method {method} takes no weight, metric or model. "
            f"Leave them out, or choose one of: {', '.join(METHODS)}."
        )
    if threshold is not None and not 0 <= threshold <= (inf if method in SLIDE_ALIGNERS else 1):
        allowed = "of 0 or more" if method in SLIDE_ALIGNERS else "from 0 to 1"
        raise InputError(f"The threshold is {threshold}. For {method}, give a number {allowed}.")
    if not segments:
        return []
    segment_id, uses = Counter(segment.segment_id for segment in segments).most_common(1)[0]
    if uses > 1:
        raise InputError(f"{uses} segments have the id {segment_id!r}. Give each segment its own id.")
    if source is not None:
        check_source(segments, source)

    found = ALIGNERS[method](segments, request)
    if source is None:
        found = [(min(a, b), max(a, b), score) for a, b, score in found]
    return [Link(segments[a].segment_id, segments[b].segment_id, score) for a, b, score in sorted(found)]


def check_source(segments: Sequence[Segment], source: str) -> None:
    modalities = sorted({segment.modality for segment in segments})
    if source not in modalities or len(modalities) < 2:
        raise InputError(
            f"The source modality {source!r} must be one of two or more modalities. "
            f"The segments have: {', '.join(filter(None, modalities)) or 'none'}."
        )
