"""Links that another tool proposed, from which a campaign's suggestions start."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from alignment_engine.blocks import Link
from annotation.errors import Refused
from annotation.models import Campaign, Hint, User
from annotation.services import actions
from annotation.services.db import bulk
from annotation.services.db.locks import locked
from annotation.services.task_types import documents

MAX_LINKS = 200_000  # that are stored in one transaction


class Plan(NamedTuple):
    """What some links would change. Each takes the place of the earlier ones of its left passage."""

    new: list[tuple[int, int]]  # segments' row ids
    dropped: list[int]  # hints' row ids
    present: int
    unusable: int  # links that join no facing documents, or name a segment that is out of use


def plan(campaign: Campaign, links: Collection[Link], unlinked: Iterable[str] = ()) -> Plan:
    """A link may have its sides either way round. `unlinked` are left passages that are to have none."""
    documents.of(campaign)
    if len(links) > MAX_LINKS:
        raise Refused(f"These are {len(links):,} links, and the most is {MAX_LINKS:,}. Keep the best ones.")
    faced = {left: set(right) for left, right in campaign.stretches.values_list("document", "right")}
    unlinked = set(unlinked)
    places = _places(campaign, unlinked.union(*links))
    wanted: dict[int, set[int]] = defaultdict(
        set, {places[key][0]: set() for key in unlinked & places.keys()}
    )
    unusable = 0
    for link in links:
        ends = [places[key] for key in link if key in places]
        ways = [ends, ends[::-1]] if len(ends) == 2 else []
        if facing := [(a[0], b[0]) for a, b in ways if b[1] in faced.get(a[1], ())]:
            wanted[facing[0][0]].add(facing[0][1])
        else:
            unusable += 1
    if not wanted:
        raise Refused(f"None of these links joins a left document of {campaign.name} to one that it faces.")
    stored = {
        (left, right): pk
        for chunk in bulk.chunks(wanted)
        for pk, left, right in campaign.hints.filter(left__in=chunk).values_list("pk", "left", "right")
    }
    new = [(left, right) for left in wanted for right in sorted(wanted[left]) if (left, right) not in stored]
    dropped = [pk for (left, right), pk in stored.items() if right not in wanted[left]]
    return Plan(new, dropped, len(stored) - len(dropped), unusable)


def _places(campaign: Campaign, keys: set[str]) -> Mapping[str, tuple[int, int]]:
    """The row ids of each segment in use, and of its document."""
    active = campaign.corpus.segments.all().active().values_list("key", "pk", "document")
    return {
        key: (pk, owner) for chunk in bulk.chunks(keys) for key, pk, owner in active.filter(key__in=chunk)
    }


def store(campaign: Campaign, planned: Plan) -> None:
    """The campaign must be locked, and the plan made under that lock."""
    for chunk in bulk.chunks(planned.dropped):
        Hint.objects.filter(pk__in=chunk).delete()
    bulk.insert(Hint, ("campaign_id", "left_id", "right_id"), ((campaign.pk, *link) for link in planned.new))


def add(*, campaign: Campaign, links: Collection[Link], origin: str, actor: User | None) -> Plan:
    with locked(campaign) as campaign:
        store(campaign, planned := plan(campaign, links))
        actions.record(actor, campaign.corpus_id, f"In {campaign.name}, took suggestions from: {origin}")
    return planned
