"""A pair has one seat for each annotator that it needs. Only a label in a seat counts."""

from collections.abc import Iterable, Sequence

from annotation.models import Assignment, Campaign, Pair
from annotation.services.db import raw_sql


def needed(campaign: Campaign, pair: Pair) -> int:
    if pair.purpose != Pair.Purpose.WORK:
        return 0
    return campaign.overlap if pair.lot < campaign.overlap_share else 1


def free(campaign: Campaign, pair: Pair, assignments: Iterable[Assignment]) -> int | None:
    """The number of a free seat, if there is one. A withdrawn pair has none, so it cannot become gold."""
    taken = {assignment.seat for assignment in assignments if assignment.seat is not None}
    wanted = 0 if pair.is_withdrawn else needed(campaign, pair)
    return min(set(range(wanted)) - taken) if len(taken) < wanted else None


def has_vacancy(campaign: Campaign, pair: Pair, assignments: Iterable[Assignment]) -> bool:
    return is_in_queue(pair) and free(campaign, pair, assignments) is not None


def is_in_queue(pair: Pair) -> bool:
    """Whether it may be handed out. Nobody's time is spent on a pair that is answered or withdrawn."""
    return not (pair.is_withdrawn or pair.known_label or pair.ruling)


def counted(assignments: Iterable[Assignment]) -> list[Assignment]:
    """The labels that enter kappa and gold."""
    return [a for a in assignments if a.state == Assignment.State.LABELLED and a.seat is not None]


def reassign(campaign: Campaign, pair: Pair, assignments: Sequence[Assignment]) -> None:
    """Set-aside labels leave their seats, needless leases end, and extra labels take any free seat."""
    for assignment in assignments:
        if assignment.is_set_aside and assignment.seat is not None:
            assignment.seat = None
            raw_sql.update(assignment, "seat")
    for assignment in needless_leases(campaign, pair, assignments):
        assignment.state, assignment.seat, assignment.lease_ends = Assignment.State.EXPIRED, None, None
        raw_sql.update(assignment, "state", "seat", "lease_ends")
    for assignment in assignments:
        is_extra = assignment.state == Assignment.State.LABELLED and assignment.seat is None
        if is_extra and not assignment.is_set_aside:
            assignment.seat = free(campaign, pair, assignments)
            if assignment.seat is not None:
                raw_sql.update(assignment, "seat")


def needless_leases(campaign: Campaign, pair: Pair, assignments: Sequence[Assignment]) -> list[Assignment]:
    """The held assignments whose labels the pair no longer needs. Whoever came first keeps theirs."""
    held = [assignment for assignment in assignments if assignment.state == Assignment.State.HELD]
    if not is_in_queue(pair):
        return held
    room = max(needed(campaign, pair) - len(counted(assignments)), 0)
    return [assignment for assignment in held if assignment.seat is not None][room:]
