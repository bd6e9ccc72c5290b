"""The ids by which annotators know their pairs.

Row ids rise with time, so an old one among new ones would give a check pair away. While checks are on, every
pair is handed out under a random alias instead. An assignment keeps the id that it began with.
"""

import secrets
from collections.abc import Collection

from annotation.models import Assignment, Campaign, Pair
from annotation.services.db import raw_sql

_LOWEST, _HIGHEST = 2**48, 2**52  # above any row id, and exact in JavaScript


def prepare(campaign: Campaign, pair: Pair) -> bool:
    """Whether a new assignment on this pair uses an alias. The pair gets one if so."""
    if not campaign.check_rate:
        return False
    if pair.alias is None:
        pair.alias = _LOWEST + secrets.randbelow(_HIGHEST - _LOWEST)
        if pair.pk:
            raw_sql.update(pair, "alias")
    return True


def id_of(assignment: Assignment) -> int:
    return assignment.pair.alias if assignment.uses_alias and assignment.pair.alias else assignment.pair_id


def find(campaign: Campaign, pair_id: int) -> Pair | None:
    """The campaign's pair with this row id or alias."""
    return find_all(campaign, [pair_id]).get(pair_id)


def find_all(campaign: Campaign, pair_ids: Collection[int]) -> dict[int, Pair]:
    """The campaign's pairs, by these row ids and aliases. A pair that is named in both ways is one object."""
    found = raw_sql.by_id(Pair, [pair_id for pair_id in pair_ids if pair_id < _LOWEST])
    if wanted := [pair_id for pair_id in pair_ids if _LOWEST <= pair_id < _HIGHEST]:
        aliased = raw_sql.select(Pair, f"alias IN ({raw_sql.placeholders(wanted)})", *wanted)
        found |= {pair.alias: found.get(pair.pk, pair) for pair in aliased if pair.alias}
    return {pair_id: pair for pair_id, pair in found.items() if pair.campaign_id == campaign.pk}


def own(pair: Pair, assignments: list[Assignment], annotator_id: int, pair_id: int) -> Assignment | None:
    """The annotator's assignment, if they know the pair by this id. Trying row ids must tell them nothing."""
    for assignment in assignments:
        if assignment.annotator_id == annotator_id:
            assignment.pair = pair
            return assignment if id_of(assignment) == pair_id else None
    return None
