"""A pair has one seat for each annotator that it needs. Only a label in a seat counts."""

from collections.abc import Iterable, Sequence

from annotation.models import Assignment, Campaign, Pair
from annotation.services.db import raw_sql


def needed(campaign: Campaign, pair: Pair) -> int:
    if pair.purpose != Pair.Purpose.WORK:
        return 0
    return campaign.overlap if pair.lot < campaign.overlap_share else 1


def free(campaign: Campaign, pair: Pair, assignments: Iterable[Assignment]) -> int | None:
    """The number of a free seat, if there is one."""
    taken = {assignment.seat for assignment in assignments if assignment.seat is not None}
    wanted = needed(campaign, pair)
    return min(set(range(wanted)) - taken) if len(taken) < wanted else None


def counted(assignments: Iterable[Assignment]) -> list[Assignment]:
    """The labels that enter kappa and gold."""
    return [a for a in assignments if a.state == Assignment.State.LABELLED and a.seat is not None]


def reassign(campaign: Campaign, pair: Pair, assignments: Sequence[Assignment]) -> None:
    """Set-aside labels leave their seats, and extra labels take any that are free."""
    for assignment in assignments:
        if assignment.is_set_aside and assignment.seat is not None:
            assignment.seat = None
            raw_sql.update(assignment, "seat")
    for assignment in assignments:
        is_extra = assignment.state == Assignment.State.LABELLED and assignment.seat is None
        if is_extra and not assignment.is_set_aside:
            assignment.seat = free(campaign, pair, assignments)
            if assignment.seat is not None:
                raw_sql.update(assignment, "seat")
