"""Which pairs of segments may be aligned."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from alignment_engine.errors import InputError
from alignment_engine.records import Segment

SCOPES = ("cross-document", "cross-modality", "all")


def codes(names: Iterable[object]) -> NDArray[np.int32]:
    """Number the distinct names in order of first appearance."""
    seen: dict[object, int] = {}
    return np.array([seen.setdefault(name, len(seen)) for name in names], dtype=np.int32)


def group_members(segments: Sequence[Segment]) -> dict[str, list[int]]:
    """The positions of each group's segments. Pairs never cross groups."""
    members: dict[str, list[int]] = {}
    for position, segment in enumerate(segments):
        members.setdefault(segment.group, []).append(position)
    return members


def sides(segments: Sequence[Segment], scope: str) -> NDArray[np.int32]:
    """A code per segment. Two segments of one group are in scope when their codes differ."""
    if scope == "cross-document":
        return codes(segment.document for segment in segments)
    if scope == "cross-modality":
        return codes(segment.modality for segment in segments)
    if scope == "all":
        return np.arange(len(segments), dtype=np.int32)
    raise InputError(f"Unknown scope {scope!r}. Choose one of: {', '.join(SCOPES)}.")


def count_pairs(side_codes: NDArray[np.int32]) -> int:
    """How many pairs are in scope, given the `sides` of one group."""
    sizes = np.bincount(side_codes).astype(np.int64)
    return int((sizes.sum() ** 2 - (sizes**2).sum()) // 2)
