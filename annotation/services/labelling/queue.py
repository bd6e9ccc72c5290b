"""Hand pairs to annotators: first those they hold, then vacancies, then new ones."""

from datetime import timedelta

from django.utils import timezone

from annotation.models import Assignment, Campaign, Pair, Participant, User
from annotation.services.db import bulk, raw_sql
from annotation.services.db.locks import locked
from annotation.services.gold import aliases, batches, gold, model_accounts, pairs, seats
from annotation.services.labelling import model_suggestions, quotas
from annotation.services.ordering import adaptive
from annotation.services.training import checks

_MAX_PASSES = 50


def claim(*, campaign: Campaign, annotator: User, count: int) -> list[Assignment]:
    """The annotator's held assignments, oldest first, topped up to `count`."""
    model_accounts.check_is_person(campaign, annotator)
    held, is_dry = _claim(campaign, annotator, count)
    if is_dry and adaptive.refill(campaign):
        held, _ = _claim(campaign, annotator, count)
    return held


@raw_sql.prepared()
def _claim(campaign: Campaign, annotator: User, count: int) -> tuple[list[Assignment], bool]:
    """Also whether they could have had more, had the queue not run dry."""
    with locked(campaign) as campaign:
        participant = pairs.participant(campaign, annotator)
        held = renew_own_and_expire_others(campaign, annotator)
        count = quotas.limit(annotator, participant, count)
        if len(held) >= count or not campaign.is_open or participant.is_set_aside:
            return held, False
        if (lessons := checks.training_due(campaign, participant, count - len(held))) is not None:
            return held + lessons, False
        first = len(held)
        # Each check is leased in its turn among the work, since later claims list by age.
        for place, known in checks.checks_due(campaign, participant, count - first):
            held += _take_work(campaign, participant, first + place - len(held))
            held += checks.hold(campaign, participant, [known], 1)
        held += _take_work(campaign, participant, count - len(held))
        model_suggestions.attach(campaign, held[first:])
        return held, len(held) < count


def _take_work(campaign: Campaign, participant: Participant, count: int) -> list[Assignment]:
    taken = take_vacancies(campaign, participant, count)
    if len(taken) < count:
        taken += _take_new(campaign, participant, count - len(taken))
    return taken


def take_vacancies(campaign: Campaign, participant: Participant, count: int) -> list[Assignment]:
    taken: list[Assignment] = []
    # More than one pass is needed only while new rules are being applied, when a vacancy may prove stale.
    for _ in range(_MAX_PASSES):
        if len(taken) < count and participant.cursor < campaign.last_vacancy:
            taken += _pass_vacancies(campaign, participant, count - len(taken))
    return taken


def renew_own_and_expire_others(campaign: Campaign, annotator: User) -> list[Assignment]:
    """The annotator's leases, oldest first. The campaign must be locked."""
    now = timezone.now()
    # Only the index of leases fits this query. Without "+ 0", a planner may walk the annotator's history.
    leased = raw_sql.select(
        Assignment,
        "campaign_id = %s AND lease_ends IS NOT NULL AND (annotator_id + 0 = %s OR lease_ends < %s) "
        "ORDER BY lease_ends",
        campaign.pk,
        annotator.pk,
        raw_sql.db_value(Assignment, "lease_ends", now),
    )
    expire(campaign, [a for a in leased if a.annotator_id != annotator.pk])
    held = sorted((a for a in leased if a.annotator_id == annotator.pk), key=lambda a: a.pk)
    if held and campaign.reapply_after is not None:  # the new rules may end some of these leases
        gold.refresh_all(campaign, list(raw_sql.by_id(Pair, [a.pair_id for a in held]).values()))
        current = raw_sql.by_id(Assignment, [a.pk for a in held])
        held = [a for a in held if current[a.pk].lease_ends]
    held_pairs = raw_sql.by_id(Pair, [assignment.pair_id for assignment in held])
    for assignment in held:
        assignment.pair = held_pairs[assignment.pair_id]
    soon = now + timedelta(seconds=0.9 * campaign.lease_seconds)
    if any(assignment.lease_ends and assignment.lease_ends < soon for assignment in held):
        Assignment.objects.filter(pk__in=[a.pk for a in held]).update(lease_ends=pairs.lease_end(campaign))
    return held


def expire(campaign: Campaign, lapsed: list[Assignment]) -> None:
    for chunk in bulk.chunks(lapsed):
        ended = Assignment.objects.filter(pk__in=[assignment.pk for assignment in chunk])
        ended.filter(state=Assignment.State.HELD).update(state=Assignment.State.EXPIRED, seat=None)
        ended.update(lease_ends=None)  # what was answered in an unfinished stretch now counts
        freed = raw_sql.by_id(Pair, {assignment.pair_id for assignment in chunk})
        gold.refresh_all(campaign, [freed[pk] for pk in sorted(freed)], reannounce=True)
        campaign.version += 1  # an extra label may have taken a seat


def give_back(*, campaign: Campaign, annotator: User) -> None:
    """Give back every held pair now, rather than when its lease ends."""
    with locked(campaign) as campaign:
        give_back_locked(campaign, annotator)


def give_back_locked(campaign: Campaign, annotator: User) -> None:
    where = "campaign_id = %s AND lease_ends IS NOT NULL AND annotator_id + 0 = %s ORDER BY lease_ends"
    expire(campaign, raw_sql.select(Assignment, where, campaign.pk, annotator.pk))


def _pass_vacancies(campaign: Campaign, participant: Participant, count: int) -> list[Assignment]:
    """The cursor passes each vacancy once, so this stays quick however far ahead the annotator is."""
    # An expired lease does not count as seen, or a team of two might never finish.
    own_state = (
        f"SELECT state FROM {raw_sql.table(Assignment)} "
        f"WHERE pair_id = {raw_sql.table(Pair)}.id AND annotator_id = %s"
    )
    found = raw_sql.select(
        Pair,
        f"campaign_id = %s AND vacancy > %s AND COALESCE(({own_state}), 'expired') = 'expired' "
        "ORDER BY vacancy LIMIT %s",
        campaign.pk,
        participant.cursor,
        participant.annotator_id,
        count,
    )
    participant.cursor = (len(found) == count and found[-1].vacancy) or campaign.last_vacancy
    raw_sql.update(participant, "cursor")
    if campaign.reapply_after is not None:
        gold.refresh_all(campaign, found)
    by_pair = pairs.assignments_by_pair(found)
    vacant = [pair for pair in found if pair.vacancy is not None]
    return [hold(campaign, pair, participant.annotator_id, by_pair[pair.pk]) for pair in vacant]


def hold(campaign: Campaign, pair: Pair, annotator_id: int, assignments: list[Assignment]) -> Assignment:
    """Lease a saved pair to the annotator, in a free seat if it has one. The campaign must be locked."""
    assignment = next((a for a in assignments if a.annotator_id == annotator_id), None)
    seat = seats.free(campaign, pair, assignments)
    if assignment is None:
        assignment = raw_sql.insert(pairs.build_assignment(campaign, pair, annotator_id, seat))
        assignments.append(assignment)
    else:
        assignment.pair, assignment.seat = pair, seat
        assignment.state, assignment.lease_ends = Assignment.State.HELD, pairs.lease_end(campaign)
        raw_sql.update(assignment, "seat", "state", "lease_ends")
    gold.refresh(campaign, pair, assignments)
    return assignment


def _take_new(campaign: Campaign, participant: Participant, count: int) -> list[Assignment]:
    is_up_to_date = participant.cursor == campaign.last_vacancy
    new = batches.take(campaign, count)
    for pair in new:
        if seats.needed(campaign, pair) > 1:
            campaign.last_vacancy += 1
            pair.vacancy = campaign.last_vacancy
        aliases.prepare(campaign, pair)
        raw_sql.insert(pair)
    if is_up_to_date and participant.cursor != campaign.last_vacancy:
        participant.cursor = campaign.last_vacancy  # the new vacancies are on their own pairs
        raw_sql.update(participant, "cursor")
    owner = participant.annotator_id
    return [raw_sql.insert(pairs.build_assignment(campaign, pair, owner, 0)) for pair in new]
