"""The ids by which annotators know their pairs.

Row ids rise with time, so an old one among new ones would give a check pair away. While checks are on, every
pair is handed out under a random alias instead. An assignment keeps the id that it began with.
"""

import secrets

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
    column = "alias" if pair_id >= _LOWEST else "id"
    found = raw_sql.select(Pair, f"{column} = %s", min(pair_id, _HIGHEST))
    return found[0] if found and found[0].campaign_id == campaign.pk else None


def own(pair: Pair, assignments: list[Assignment], annotator_id: int, pair_id: int) -> Assignment | None:
    """The annotator's assignment, if they know the pair by this id. Trying row ids must tell them nothing."""
    for assignment in assignments:
        if assignment.annotator_id == annotator_id:
            assignment.pair = pair
            return assignment if id_of(assignment) == pair_id else None
    return None
