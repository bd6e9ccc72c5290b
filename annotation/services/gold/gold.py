"""What follows from a pair's assignments: its vacancy, its status and its gold label."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from alignment_engine.candidates.bands import band_of
from annotation.models import Assignment, Campaign, Pair
from annotation.services import task_types
from annotation.services.db import raw_sql
from annotation.services.gold import pairs, seats, tallies

_DERIVED_FIELDS = ("vacancy", "status", "label", "decided_by")


class Outcome(NamedTuple):
    status: str
    label: str = ""
    decided_by: str = ""


def basis(campaign: Campaign, assignments: Iterable[Assignment]) -> str:
    """A fingerprint of who gave which answer. An adjudication holds for one such state.

    It is stored, and waits in browsers with rulings, so it must not depend on how answers are stored.
    """
    counted = seats.counted(assignments)
    answers = task_types.of(campaign).decode_all([assignment.label for assignment in counted])
    texts = {
        label: answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        for label, answer in answers.items()
    }
    given = sorted((assignment.annotator_id, texts[assignment.label]) for assignment in counted)
    return hashlib.sha256(repr(given).encode()).hexdigest()[:32]


def outcome(campaign: Campaign, pair: Pair, assignments: Sequence[Assignment]) -> Outcome:
    labels = Counter(assignment.label for assignment in seats.counted(assignments))
    ruling = pair.adjudication if pair.adjudication and pair.adjudication.label else None
    if ruling and ruling.basis == basis(campaign, assignments):
        return Outcome(Pair.Status.GOLD, ruling.label, "adjudication")
    if not labels or labels.total() < seats.needed(campaign, pair):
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


def refresh_all(campaign: Campaign, stale: Sequence[Pair], *, reannounce: bool = False) -> None:
    by_pair = pairs.assignments_by_pair(stale)
    for pair in stale:
        refresh(campaign, pair, by_pair[pair.pk], reannounce=reannounce)


def refresh(
    campaign: Campaign, pair: Pair, assignments: Sequence[Assignment], *, reannounce: bool = False
) -> None:
    """Bring a pair up to date with all of its assignments. The campaign must be locked.

    `reannounce` moves a vacancy to the end of the line, where cursors that have passed it meet it again.
    """
    before = {name: getattr(pair, name) for name in _DERIVED_FIELDS}
    old_tally = tallies.key_of(campaign, pair)
    seats.reassign(campaign, pair, assignments)
    if seats.free(campaign, pair, assignments) is None:
        pair.vacancy = None
    elif pair.vacancy is None or reannounce:
        campaign.last_vacancy += 1
        pair.vacancy = campaign.last_vacancy
    pair.status, pair.label, pair.decided_by = outcome(campaign, pair, assignments)
    if changed := [name for name in _DERIVED_FIELDS if getattr(pair, name) != before[name]]:
        raw_sql.update(pair, *changed)
    tallies.move(campaign, old_tally, tallies.key_of(campaign, pair))


def set_score(campaign: Campaign, pair: Pair, score: float) -> None:
    """Give a pair its score and band late. The campaign must be locked, and the pair read under that lock."""
    old_tally = tallies.key_of(campaign, pair)
    pair.score, pair.band = score, int(band_of([score])[0])
    raw_sql.update(pair, "score", "band")
    tallies.move(campaign, old_tally, tallies.key_of(campaign, pair))
    campaign.version += 1
