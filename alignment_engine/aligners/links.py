"""What every aligner is asked, and what it returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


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
    threshold: float | None
    source: str | None
    weight: str
    metric: str
    model: str
    wordnet: str | Path | None
    cache_dir: Path | None
