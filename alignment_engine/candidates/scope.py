"""Which pairs of segments may be aligned."""

from collections.abc import Sequence

import numpy as np

from alignment_engine.arrays import Integers, codes
from alignment_engine.errors import check_choice
from alignment_engine.records import Segment

SCOPES = ("cross-document", "cross-modality", "all")


def group_members(segments: Sequence[Segment]) -> dict[str, list[int]]:
    """The positions of each group's segments. Pairs never cross groups."""
    members: dict[str, list[int]] = {}
    for position, segment in enumerate(segments):
        members.setdefault(segment.group, []).append(position)
    return members


def sides(segments: Sequence[Segment], scope: str) -> Integers:
    """A code per segment. Two segments of one group are in scope when their codes differ."""
    check_choice("scope", scope, SCOPES)
    if scope == "all":
        return np.arange(len(segments), dtype=np.int32)
    return codes(s.document if scope == "cross-document" else s.modality for s in segments)


def count_pairs(side_codes: Integers) -> int:
    """How many pairs are in scope, given the `sides` of one group."""
    sizes = np.bincount(side_codes).astype(np.int64)
    return int((sizes.sum() ** 2 - (sizes**2).sum()) // 2)
