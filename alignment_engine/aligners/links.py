"""What every aligner is asked, and what it returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from alignment_engine.defaults import DEFAULT_METRIC, DEFAULT_WEIGHT
from alignment_engine.machine import require_memory

_BYTES_PER_LINK = 400


class Link(NamedTuple):
    segment_a: str
    segment_b: str
    score: float


# A link by the positions of its two segments. With a source modality, that segment comes first.
Found = tuple[int, int, float]


@dataclass(frozen=True)
class Request:
    """The arguments of `align`, already checked."""

    method: str
    scope: str
    language: str
    threshold: float | None = None
    source: str | None = None
    weight: str = DEFAULT_WEIGHT
    metric: str = DEFAULT_METRIC
    model: str = ""
    wordnet: str | Path | None = None
    cache_dir: Path | None = None


def check_links_fit(count: int, request: Request) -> None:
    """The number of links is known only as they are found, so stop as soon as they outgrow the memory."""
    require_memory(
        count * _BYTES_PER_LINK,
        f"Keeping the first {count:,} links of {request.method}",
        "Raise the threshold, or name a source modality.",
    )
