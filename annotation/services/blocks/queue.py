"""Hand out whole stretches.

Seats and leases are per passage, so nobody repeats what a leaver had answered.
"""

from annotation.models import Assignment, Campaign, Origin, Pair, Participant, Stretch, User
from annotation.services.blocks import stretches
from annotation.services.db import bulk, raw_sql
from annotation.services.db.locks import locked
from annotation.services.gold import batches, gold, model_accounts, pairs
from annotation.services.labelling import queue
from annotation.services.training import checks, known_answers

MAX_HELD = 20  # stretches


def claim(*, campaign: Campaign, annotator: User, count: int) -> list[Stretch]:
    """The stretches that the annotator has not finished, oldest first, topped up to `count`."""
    model_accounts.check_is_person(campaign, annotator)
    with locked(campaign) as campaign:
        participant = pairs.participant(campaign, annotator)
        held = _still_in_hand(campaign, queue.renew_own_and_expire_others(campaign, annotator))
        in_hand, count = _stretches_of(campaign, held), min(count, MAX_HELD)
        if len(in_hand) >= count or not campaign.is_open or participant.is_set_aside:
            return in_hand
        if (lessons := checks.training_due(campaign, participant, known_answers.MAX_PER_PURPOSE)) is not None:
            return _stretches_of(campaign, held + lessons)[: max(count, len(in_hand))]
        while len(in_hand) < count and (stretch := _take_next(campaign, participant)):
            in_hand = list(dict.fromkeys([*in_hand, stretch]))
        return in_hand


def _still_in_hand(campaign: Campaign, held: list[Assignment]) -> list[Assignment]:
    """End the leases of a stretch whose held passages are all withdrawn, as nothing of it can be shown."""
    if not any(assignment.pair.is_withdrawn for assignment in held):
        return held
    placed = list(zip(held, stretches.of_pairs(campaign, [one.pair for one in held]), strict=True))
    shown = {stretch for assignment, stretch in placed if not assignment.pair.is_withdrawn}
    queue.expire(campaign, [assignment for assignment, stretch in placed if stretch not in shown])
    return [assignment for assignment, stretch in placed if stretch in shown]


def _stretches_of(campaign: Campaign, held: list[Assignment]) -> list[Stretch]:
    return list(dict.fromkeys(stretches.of_pairs(campaign, [assignment.pair for assignment in held])))


def _take_next(campaign: Campaign, participant: Participant) -> Stretch | None:
    """The stretch of the next passage that needs a further annotator, or else of the next new one."""
    vacant = [assignment.pair for assignment in queue.take_vacancies(campaign, participant, 1)]
    if not (found := vacant or batches.take(campaign, 1)):
        return None
    [stretch] = stretches.of_pairs(campaign, found)
    if not vacant:
        found[0].lot = pairs.lot_of(stretch.pk)
        gold.refresh(campaign, raw_sql.insert(found[0]), [])
    _hold_all(campaign, participant, stretch)
    if found[0].batch:
        batches.pass_over_started(campaign, found[0].batch)
    return stretch


def _hold_all(campaign: Campaign, participant: Participant, stretch: Stretch) -> None:
    """Lease every passage of the stretch that needs this person.

    Its check pairs come too, or gaps would show them.
    """
    for chunk in bulk.chunks(start(campaign, stretch)):
        by_pair = pairs.assignments_by_pair(chunk)
        for pair in chunk:
            gold.refresh(campaign, pair, by_pair[pair.pk])
            own = [a for a in by_pair[pair.pk] if a.annotator_id == participant.annotator_id]
            if pair.vacancy is not None and (not own or own[0].state == Assignment.State.EXPIRED):
                queue.hold(campaign, pair, participant.annotator_id, by_pair[pair.pk])
    if campaign.check_rate:
        unseen = checks.unseen(campaign, participant.annotator_id).select_related("pair")
        due = list(unseen.filter(pair__in=stretches.questions(stretch).order_by().values("pk")))
        checks.hold(campaign, participant, due, len(due))


def start(campaign: Campaign, stretch: Stretch) -> list[Pair]:
    """The work pair of each passage in use, made if need be. All share a lot, and so an overlap."""
    started = {
        pair.segment_a_id: pair for pair in stretches.questions(stretch).filter(purpose=Pair.Purpose.WORK)
    }
    lot, found = pairs.lot_of(stretch.pk), []
    for row_id in stretches.segments(stretch).active().values_list("pk", flat=True):
        if row_id not in started:
            started[row_id] = raw_sql.insert(
                pairs.build(campaign, row_id, row_id, origin=Origin.LIST, lot=lot)
            )
            gold.refresh(campaign, started[row_id], [])
        found.append(started[row_id])
    return found
