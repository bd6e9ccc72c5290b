"""What every evaluation is given, and how that is read from files that were uploaded or named."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from alignment_engine.candidates.scope import group_members
from alignment_engine.defaults import DEFAULT_LANGUAGE
from alignment_engine.errors import InputError
from alignment_engine.evaluation.gold import PairScores
from alignment_engine.evaluation.reference import Reference, read_gold, read_scores, read_topics
from alignment_engine.records import Segment


@dataclass
class Inputs:
    segments: list[Segment]
    language: str = DEFAULT_LANGUAGE
    gold: Reference | None = None
    systems: dict[str, PairScores] = field(default_factory=dict)
    wordnet: Path | None = None
    cache_dir: Path | None = None

    def require_gold(self) -> Reference:
        if self.gold is None:
            raise InputError("There is no gold to score against. Name a campaign, or give a gold file.")
        return self.gold

    @property
    def largest_group(self) -> int:
        return max(map(len, group_members(self.segments).values()), default=0)


class NamedFile(NamedTuple):
    name: str
    data: bytes


def inputs_from(
    kind: str,
    segments: list[Segment],
    language: str,
    gold: NamedFile | None,
    scores: Sequence[NamedFile] = (),
    scale: Sequence[str] = (),
    *,
    unlisted: str | None = None,
    retired: Set[str] = frozenset(),
) -> Inputs:
    """`unlisted` is "unknown" or "not-aligned". By default it is the first for a campaign's export only."""
    inputs, ids = Inputs(segments, language), {segment.segment_id for segment in segments}
    if gold and kind == "clustering":
        inputs.gold = read_topics(gold.data, ids, name=gold.name, retired=retired)
    elif gold:
        inputs.gold = read_gold(gold.data, ids, name=gold.name, scale=scale, retired=retired)
        if unlisted:
            inputs.gold.judged_only = unlisted == "unknown"
        # Whoever lists pairs that are not aligned has probably listed only what was judged.
        if not inputs.gold.judged_only and 0 in inputs.gold.pairs.values():
            inputs.gold.warnings.append(
                f"{gold.name} lists pairs that are not aligned, and any pair that it does not list counts as "
                'not aligned too. If nobody judged those, set what the gold does not list to "unknown".'
            )
    if scores and kind not in ("sweep", "slides"):
        raise InputError(
            "Your own scores can stand in a sweep or among the slide aligners. Leave them out here."
        )
    for name, data in scores:
        if name in inputs.systems:
            raise InputError(f"Two files of scores are named {name!r}. Rename one: it names its row.")
        inputs.systems[name] = read_scores(data, ids, name=name)
    return inputs
