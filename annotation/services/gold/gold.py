"""What follows from a pair's assignments: its vacancy, its status and its gold label."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.utils import timezone

from alignment_engine.candidates.bands import band_of
from annotation.models import Adjudication, Assignment, Campaign, Origin, Pair
from annotation.services.db import raw_sql
from annotation.services.gold import events, pairs, seats, tallies
from annotation.services.gold.events import Change

Status = Pair.Status

_DERIVED_FIELDS = ("vacancy", "status", "label", "decided_by", "first_gold")


class Outcome(NamedTuple):
    status: str
    label: str = ""
    decided_by: str = ""


def outcome(campaign: Campaign, pair: Pair, assignments: Sequence[Assignment]) -> Outcome:
    found = _decide(campaign, pair, assignments)
    return Outcome(Status.DISPUTED) if pair.review and found.status == Status.GOLD else found


def _decide(campaign: Campaign, pair: Pair, assignments: Sequence[Assignment]) -> Outcome:
    """A ruling decides first, then the team, then the known answer of a training or check pair.

    Votes never overturn a ruling or a known answer: a label that disagrees sends the pair to an adjudicator.
    """
    counted = seats.counted(assignments)
    if ruling := pair.ruling:
        is_gold = stands(ruling, counted)
        return Outcome(Status.GOLD, ruling.label, "adjudication") if is_gold else Outcome(Status.DISPUTED)
    votes = Counter(assignment.label for assignment in counted)
    is_in_hand = any(a.lease_ends for a in counted)  # in a stretch that its author has not finished
    voted = Outcome(Status.OPEN) if is_in_hand else _by_vote(campaign, pair, votes)
    if not pair.known_label or (voted.status == Status.GOLD and pair.origin != Origin.KNOWN):
        return voted
    is_gold = set(votes) <= {pair.known_label}
    return Outcome(Status.GOLD, pair.known_label, "known") if is_gold else Outcome(Status.DISPUTED)


def stands(ruling: Adjudication, counted: Sequence[Assignment]) -> bool:
    """Whether each label that counts agrees with the ruling, or was there when it was made."""
    return all(a.label in (ruling.label, ruling.seen.get(str(a.annotator_id))) for a in counted)


def _by_vote(campaign: Campaign, pair: Pair, votes: Counter[str]) -> Outcome:
    if not votes or votes.total() < seats.needed(campaign, pair):
        return Outcome(Status.OPEN)
    if campaign.policy == Campaign.Policy.ADJUDICATED:
        return Outcome(Status.DISPUTED)
    label, most = votes.most_common(1)[0]
    if len(votes) == 1:
        return Outcome(Status.GOLD, label, "agreement" if most > 1 else "single")
    if campaign.policy == Campaign.Policy.MAJORITY and 2 * most > votes.total():
        return Outcome(Status.GOLD, label, "majority")
    return Outcome(Status.DISPUTED)


def refresh_all(
    campaign: Campaign, stale: Sequence[Pair], change: Change | None = None, *, reannounce: bool = False
) -> None:
    by_pair = pairs.assignments_by_pair(stale)
    for pair in stale:
        refresh(campaign, pair, by_pair[pair.pk], change, reannounce=reannounce)


def refresh(
    campaign: Campaign,
    pair: Pair,
    assignments: Sequence[Assignment],
    change: Change | None = None,
    *,
    reannounce: bool = False,
) -> bool:
    """Bring a pair up to date with all of its assignments, and say whether its outcome changed.

    The campaign must be locked. `change` is what the pair's history gives as the cause: by default the
    campaign's pending change, or else an ended lease. `reannounce` moves a vacancy to the end of the line,
    where cursors that have passed it meet it again.
    """
    before = {name: getattr(pair, name) for name in _DERIVED_FIELDS}
    old, old_tally = Outcome(pair.status, pair.label, pair.decided_by), tallies.key_of(campaign, pair)
    seats.reassign(campaign, pair, assignments)
    if not seats.has_vacancy(campaign, pair, assignments):
        pair.vacancy = None
    elif pair.vacancy is None or reannounce:
        campaign.last_vacancy += 1
        pair.vacancy = campaign.last_vacancy
    new = pair.status, pair.label, pair.decided_by = outcome(campaign, pair, assignments)
    if pair.label and not pair.first_gold:
        pair.first_gold = timezone.now()
    if changed := [name for name in _DERIVED_FIELDS if getattr(pair, name) != before[name]]:
        raw_sql.update(pair, *changed)
    if new != old:
        tallies.move(campaign, old_tally, tallies.key_of(campaign, pair))
        events.record(campaign, pair, old.label, change or _default_change(campaign))
    return new != old


def _default_change(campaign: Campaign) -> Change:
    return Change(*campaign.pending_change) if campaign.pending_change else Change(events.Cause.LEASE)


def set_score(campaign: Campaign, pair: Pair, score: float) -> None:
    """Give a pair its score and band late. The campaign must be locked, and the pair read under that lock."""
    old_tally = tallies.key_of(campaign, pair)
    pair.score, pair.band = score, int(band_of([score])[0])
    raw_sql.update(pair, "score", "band")
    tallies.move(campaign, old_tally, tallies.key_of(campaign, pair))
    campaign.version += 1


def send_to_review(campaign: Campaign, stale: Sequence[Pair], reason: str, change: Change) -> None:
    """Keep these pairs out of the gold until they get a new ruling. The campaign must be locked."""
    for pair in stale:
        pair.review = reason
        raw_sql.update(pair, "review")
    refresh_all(campaign, stale, change)
    campaign.version += 1
