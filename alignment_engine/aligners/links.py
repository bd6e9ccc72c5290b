"""What every aligner is asked, and what it returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from alignment_engine.arrays import Floats, Floats32, Integers
from alignment_engine.defaults import DEFAULT_METRIC, DEFAULT_WEIGHT
from alignment_engine.machine import require_memory
from alignment_engine.scoring.methods import Method

_BYTES_PER_LINK = 400


class Link(NamedTuple):
    segment_a: str
    segment_b: str
    score: float


# A link by the positions of its two segments. With a source modality, that segment comes first.
PositionLink = tuple[int, int, float]


@dataclass(frozen=True)
class Request:
    """The arguments of `align`."""

    method: str
    scope: str
    language: str
    threshold: float | None = None
    source: str | None = None
    weight: str = DEFAULT_WEIGHT  # this and the next two belong to the scoring methods
    metric: str = DEFAULT_METRIC
    model: str = ""
    wordnet: str | Path | None = None  # a folder, for slides-b and slides-d
    cache_dir: Path | None = None

    def scoring_method(self) -> Method:
        return Method(self.method, self.weight, self.metric, self.model)


def position_links(a: Integers, b: Integers, scores: Floats | Floats32) -> list[PositionLink]:
    return list(zip(a.tolist(), b.tolist(), scores.tolist(), strict=True))


def check_links_fit(count: int, request: Request) -> None:
    """Refuse to go on once the links outgrow the memory. Their number is not known in advance."""
    require_memory(
        count * _BYTES_PER_LINK,
        f"Keeping the first {count:,} links of {request.method}",
        "Raise the threshold, or name a source modality.",
    )
