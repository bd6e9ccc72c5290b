"""Hand pairs to annotators: first those they hold, then vacancies, then new ones."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotation.models import Assignment, Campaign, Pair, Participant, User
from annotation.services import batches, checks, gold, pairs
from annotation.services.locks import locked


def claim(*, campaign: Campaign, annotator: User, count: int) -> list[Assignment]:
    """The annotator's held assignments, oldest first, topped up to `count`."""
    with locked(campaign) as campaign:
        participant = pairs.participant(campaign, annotator)
        held = _renew_own_and_expire_others(campaign, annotator)
        if len(held) < count and campaign.is_open and not participant.is_set_aside:
            tests, may_work = checks.due(campaign, participant, count - len(held))
            held += tests
            if may_work and len(held) < count:
                held += _take_vacancies(campaign, participant, annotator, count - len(held))
            if may_work and len(held) < count:
                held += _take_new(campaign, participant, annotator, count - len(held))
        return held


def _renew_own_and_expire_others(campaign: Campaign, annotator: User) -> list[Assignment]:
    now = timezone.now()
    leased = Assignment.objects.filter(campaign=campaign, lease_ends__isnull=False)
    own, lapsed = [], []
    # No ORDER BY and no condition on the annotator, or a planner may walk their whole history.
    for row_id, holder, lease_ends in leased.values_list("pk", "annotator", "lease_ends"):
        if holder == annotator.pk:
            own.append(row_id)
        elif lease_ends < now:
            lapsed.append(row_id)
    if lapsed:
        _expire(campaign, lapsed)
    held = sorted(Assignment.objects.filter(pk__in=own).select_related("pair"), key=lambda a: a.pk)
    soon = now + timedelta(seconds=0.9 * campaign.lease_seconds)
    if any(assignment.lease_ends and assignment.lease_ends < soon for assignment in held):
        Assignment.objects.filter(pk__in=own).update(lease_ends=pairs.lease_end(campaign))
    return held


def _expire(campaign: Campaign, assignment_ids: list[int]) -> None:
    lapsed = Assignment.objects.filter(pk__in=assignment_ids)
    freed = list(Pair.objects.filter(pk__in=lapsed.values("pair")).order_by("pk"))
    lapsed.update(state=Assignment.State.EXPIRED, seat=None, lease_ends=None)
    gold.settle_all(campaign, freed, reannounce=True)


def release(*, campaign: Campaign, annotator: User) -> None:
    """Give back every held pair now, rather than when its lease ends."""
    with locked(campaign) as campaign:
        release_locked(campaign, annotator)


def release_locked(campaign: Campaign, annotator: User) -> None:
    held = Assignment.objects.filter(campaign=campaign, annotator=annotator, lease_ends__isnull=False)
    _expire(campaign, list(held.values_list("pk", flat=True)))


def _take_vacancies(
    campaign: Campaign, participant: Participant, annotator: User, count: int
) -> list[Assignment]:
    """The cursor passes each vacancy once, so this stays quick however far ahead the annotator is."""
    if participant.cursor == campaign.last_vacancy:
        return []
    # An expired lease does not count as seen, or a team of two might never finish.
    seen = Assignment.objects.filter(pair=OuterRef("pk"), annotator=annotator).exclude(
        state=Assignment.State.EXPIRED
    )
    waiting = Pair.objects.filter(~Exists(seen), campaign=campaign, vacancy__gt=participant.cursor)
    found = list(waiting.order_by("vacancy")[:count])
    participant.cursor = (len(found) == count and found[-1].vacancy) or campaign.last_vacancy
    participant.save(update_fields=["cursor"])
    by_pair = gold.assignments_by_pair(found)
    return [hold(campaign, pair, annotator, by_pair[pair.pk]) for pair in found]


def hold(campaign: Campaign, pair: Pair, annotator: User, assignments: list[Assignment]) -> Assignment:
    """Lease a saved pair to the annotator, in a free seat if it has one. The campaign must be locked."""
    assignment = next((a for a in assignments if a.annotator_id == annotator.pk), None)
    seat = gold.free_seat(campaign, pair, assignments)
    if assignment is None:
        assignment = pairs.holding(campaign, pair, annotator, seat)
        assignments.append(assignment)
    else:
        assignment.pair, assignment.seat = pair, seat
        assignment.state, assignment.lease_ends = Assignment.State.HELD, pairs.lease_end(campaign)
    assignment.save()
    gold.settle(campaign, pair, assignments)
    return assignment


def _take_new(campaign: Campaign, participant: Participant, annotator: User, count: int) -> list[Assignment]:
    new = batches.take(campaign, count)
    for pair in new:
        if gold.seats(campaign, pair) > 1:
            campaign.last_vacancy += 1
            pair.vacancy = campaign.last_vacancy
    Pair.objects.bulk_create(new)
    if participant.cursor != campaign.last_vacancy:
        # Every earlier vacancy was just looked at, and these new ones are the annotator's own.
        participant.cursor = campaign.last_vacancy
        participant.save(update_fields=["cursor"])
    return Assignment.objects.bulk_create(pairs.holding(campaign, pair, annotator, 0) for pair in new)
