"""An evaluation's inputs from the bytes of its files, whether they were uploaded or named in a command."""

from collections.abc import Sequence
from typing import NamedTuple

from alignment_engine.errors import InputError
from alignment_engine.evaluation.kinds import Inputs
from alignment_engine.evaluation.reference import read_gold, read_scores, read_topics
from alignment_engine.records import Segment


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
) -> Inputs:
    inputs, ids = Inputs(segments, language), {segment.segment_id for segment in segments}
    if gold and kind == "clustering":
        inputs.gold = read_topics(gold.data, ids, name=gold.name)
    elif gold:
        inputs.gold = read_gold(gold.data, ids, name=gold.name, scale=scale)
    if scores and kind not in ("sweep", "slides"):
        raise InputError(
            "Your own scores can stand in a sweep or among the slide aligners. Leave them out here."
        )
    for name, data in scores:
        if name in inputs.systems:
            raise InputError(f"Two files of scores are named {name!r}. Rename one: it names its row.")
        inputs.systems[name] = read_scores(data, ids, name=name)
    return inputs
