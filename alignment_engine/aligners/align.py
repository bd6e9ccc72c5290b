"""The one entry to every automatic aligner."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from pathlib import Path

from alignment_engine.aligners.best import best_links
from alignment_engine.aligners.links import Found, Link, Request
from alignment_engine.aligners.scored import scored_links
from alignment_engine.aligners.slides import slide_links
from alignment_engine.candidates.scope import sides
from alignment_engine.defaults import (
    DEFAULT_ALIGNER,
    DEFAULT_LANGUAGE,
    DEFAULT_METRIC,
    DEFAULT_SCOPE,
    DEFAULT_WEIGHT,
)
from alignment_engine.errors import InputError
from alignment_engine.records import Segment
from alignment_engine.scoring.methods import METHODS, Method
from alignment_engine.text import check_language

ALIGNERS: dict[str, Callable[[Sequence[Segment], Request], list[Found]]] = {
    "best": best_links,
    **dict.fromkeys(METHODS, scored_links),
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
    *,
    weight: str = DEFAULT_WEIGHT,
    metric: str = DEFAULT_METRIC,
    model: str = "",
    wordnet: str | Path | None = None,
    cache_dir: Path | None = None,
) -> list[Link]:
    """Links between segments of one group that are in scope, each pair once, in reading order.

    With `source`, each segment of that modality gets at most one link, to another modality, and is
    `segment_a`. No link scores 0 or less than `threshold`. `weight`, `metric` and `model` belong to the
    scoring methods, and `wordnet`, a folder, to slides-b and slides-d.
    """
    segments = list(segments)
    if method not in ALIGNERS:
        raise InputError(f"Unknown method {method!r}. Choose one of: {', '.join(ALIGNERS)}.")
    if method in METHODS:
        Method(method, weight, metric, model)
    elif (weight, metric, model) != (DEFAULT_WEIGHT, DEFAULT_METRIC, ""):
        raise InputError(
            f"The method {method} takes no weight, metric or model. "
            f"Leave them out, or choose one of: {', '.join(METHODS)}."
        )
    if threshold is not None and not 0 <= threshold <= (inf if method in SLIDE_ALIGNERS else 1):
        allowed = "of 0 or more" if method in SLIDE_ALIGNERS else "from 0 to 1"
        raise InputError(f"The threshold is {threshold}. For {method}, give a number {allowed}.")
    sides([], scope)
    language = check_language(language)
    if not segments:
        return []
    _check_segments(segments, source)

    request = Request(method, scope, language, threshold, source, weight, metric, model, wordnet, cache_dir)
    found = ALIGNERS[method](segments, request)
    if source is None:
        found = [(min(a, b), max(a, b), score) for a, b, score in found]
    return [Link(segments[a].segment_id, segments[b].segment_id, score) for a, b, score in sorted(found)]


def _check_segments(segments: Sequence[Segment], source: str | None) -> None:
    segment_id, uses = Counter(segment.segment_id for segment in segments).most_common(1)[0]
    if uses > 1:
        raise InputError(f"{uses} segments have the id {segment_id!r}. Give each segment its own id.")
    modalities = sorted({segment.modality for segment in segments})
    if source is not None and source not in modalities:
        named = ", ".join(filter(None, modalities))
        advice = f"Choose one of: {named}." if named else "Give the segments a modality column."
        raise InputError(f"No segment has the source modality {source!r}. {advice}")
    if modalities == [source]:
        raise InputError(
            f"Every segment has the source modality {source!r}, so there is nothing to link them to. "
            "Add documents of another modality, or name no source."
        )
