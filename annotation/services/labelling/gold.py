"""What follows from a pair's assignments: its free seats, its status and its gold label."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from alignment_engine.candidates.bands import band_of
from annotation.models import Assignment, Campaign, Pair, Tally
from annotation.services import rows

_SETTLED = ("vacancy", "status", "label", "decided_by")


class Outcome(NamedTuple):
    status: str
    label: str = ""
    decided_by: str = ""


def seats(campaign: Campaign, pair: Pair) -> int:
    if pair.purpose != Pair.Purpose.WORK:
        return 0
    return campaign.overlap if pair.lot < campaign.overlap_share else 1


def free_seat(campaign: Campaign, pair: Pair, assignments: Iterable[Assignment]) -> int | None:
    taken = {assignment.seat for assignment in assignments if assignment.seat is not None}
    wanted = seats(campaign, pair)
    return min(set(range(wanted)) - taken) if len(taken) < wanted else None


def counted(assignments: Iterable[Assignment]) -> list[Assignment]:
    return [a for a in assignments if a.state == Assignment.State.LABELLED and a.seat is not None]


def basis(assignments: Iterable[Assignment]) -> str:
    """A fingerprint of who gave which label. An adjudication holds for one such state."""
    labels = sorted((assignment.annotator_id, assignment.label) for assignment in counted(assignments))
    return hashlib.sha256(repr(labels).encode()).hexdigest()[:32]


def outcome(campaign: Campaign, pair: Pair, assignments: Sequence[Assignment]) -> Outcome:
    labels = Counter(assignment.label for assignment in counted(assignments))
    ruling = pair.adjudication if pair.adjudication and pair.adjudication.label else None
    if ruling and ruling.basis == basis(assignments):
        return Outcome(Pair.Status.GOLD, ruling.label, "adjudication")
    if not labels or labels.total() < seats(campaign, pair):
        return Outcome(Pair.Status.OPEN)
    # A ruling that no longer stands is never overturned by a vote: it goes back to an adjudicator.
    if campaign.policy == Campaign.Policy.ADJUDICATED or ruling:
        return Outcome(Pair.Status.DISPUTED)
    label, votes = labels.most_common(1)[0]
    if len(labels) == 1:
        return Outcome(Pair.Status.GOLD, label, "agreement" if votes > 1 else "single")
    if campaign.policy == Campaign.Policy.MAJORITY and 2 * votes > labels.total():
        return Outcome(Pair.Status.GOLD, label, "majority")
    return Outcome(Pair.Status.DISPUTED)


def assignments_by_pair(pairs: Iterable[Pair]) -> dict[int, list[Assignment]]:
    found = defaultdict(list)
    row_ids = [pair.pk for pair in pairs]
    stored = rows.select(Assignment, f"pair_id IN ({rows.marks(row_ids)})", *row_ids) if row_ids else []
    # Sorted here, because ORDER BY id tempts a planner to walk the whole table.
    for assignment in sorted(stored, key=lambda assignment: assignment.pk):
        found[assignment.pair_id].append(assignment)
    return found


def settle_all(campaign: Campaign, pairs: Sequence[Pair], *, reannounce: bool = False) -> None:
    by_pair = assignments_by_pair(pairs)
    for pair in pairs:
        settle(campaign, pair, by_pair[pair.pk], reannounce=reannounce)


def settle(
    campaign: Campaign, pair: Pair, assignments: Sequence[Assignment], *, reannounce: bool = False
) -> None:
    """Bring a pair up to date with all of its assignments. The campaign must be locked.

    `reannounce` moves a vacancy to the end of the line, where cursors that have passed it meet it again.
    """
    before = {name: getattr(pair, name) for name in _SETTLED}
    old_row = tally_row(campaign, pair)
    _reseat(campaign, pair, assignments)
    if free_seat(campaign, pair, assignments) is None:
        pair.vacancy = None
    elif pair.vacancy is None or reannounce:
        campaign.last_vacancy += 1
        pair.vacancy = campaign.last_vacancy
    pair.status, pair.label, pair.decided_by = outcome(campaign, pair, assignments)
    if changed := [name for name in _SETTLED if getattr(pair, name) != before[name]]:
        rows.update(pair, *changed)
    if (new_row := tally_row(campaign, pair)) != old_row:
        _count(campaign, old_row, -1)
        _count(campaign, new_row, 1)


def set_score(campaign: Campaign, pair: Pair, score: float) -> None:
    """Give a pair its score and band late. The campaign must be locked, and the pair read under that lock."""
    _count(campaign, tally_row(campaign, pair), -1)
    pair.score, pair.band = score, int(band_of([score])[0])
    rows.update(pair, "score", "band")
    _count(campaign, tally_row(campaign, pair), 1)
    campaign.version += 1


def _reseat(campaign: Campaign, pair: Pair, assignments: Sequence[Assignment]) -> None:
    """Set-aside labels leave their seats, and extra labels take any that are free."""
    for assignment in assignments:
        if assignment.is_set_aside and assignment.seat is not None:
            assignment.seat = None
            rows.update(assignment, "seat")
    for assignment in assignments:
        if (
            assignment.state == Assignment.State.LABELLED
            and assignment.seat is None
            and not assignment.is_set_aside
        ):
            assignment.seat = free_seat(campaign, pair, assignments)
            if assignment.seat is not None:
                rows.update(assignment, "seat")


def tally_row(campaign: Campaign, pair: Pair) -> tuple[int, str, str, str] | None:
    """The band, status, decision and label that this pair is counted under. Open pairs are not counted."""
    if pair.status == Pair.Status.OPEN:
        return None
    label = pair.label if campaign.task == Campaign.Task.PAIRS else ""
    return (Tally.NO_BAND if pair.band is None else pair.band, str(pair.status), pair.decided_by, label)


def _count(campaign: Campaign, row: tuple[int, str, str, str] | None, change: int) -> None:
    if row is None:
        return
    table = rows.table(Tally)
    rows.write(
        f"INSERT INTO {table} (campaign_id, band, status, decided_by, label, count) "
        "VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT (campaign_id, band, status, decided_by, label) "
        f"DO UPDATE SET count = {table}.count + excluded.count",
        campaign.pk,
        *row,
        change,
    )
