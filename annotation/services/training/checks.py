"""Hand out training pairs, and hidden check pairs among the work. Neither has a seat, so neither counts."""

import random
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Assignment, Campaign, KnownAnswer, Pair, Participant, TrainingRecord, User
from annotation.services import task_types
from annotation.services.gold import blindness, pairs
from annotation.services.training import training

_RETRY_AFTER = 25  # pairs of work, for someone who has met every check pair


def training_due(campaign: Campaign, participant: Participant, count: int) -> list[Assignment] | None:
    """Up to `count` training pairs, newly held. None for someone who may go on to ordinary work."""
    if campaign.pass_mark is None or (record := training.record_of(participant)).outcome:
        return None
    current = training.round_of(campaign, participant.annotator_id, record)
    if current.state in ("training", "failed"):
        waiting = [known for known in current.known if known.pair_id not in current.answers]
        return hold(campaign, participant, waiting, count)
    if current.state == "passed":
        # Stored, so that a training pair added later does not stop someone who has passed.
        record.outcome = TrainingRecord.Outcome.PASSED
        record.save(update_fields=["outcome"])
    return None


def feedback(campaign: Campaign, assignment: Assignment) -> dict[str, Any] | None:
    """What to tell the annotator after a label: something for a training pair, nothing otherwise.

    `passed` is None until the round is over.
    """
    if assignment.pair.purpose != Pair.Purpose.TRAINING:
        return None
    current = training.round_of(campaign, assignment.annotator_id)
    known = next((known for known in current.known if known.pair_id == assignment.pair_id), None)
    if known is None or known.pair_id not in current.answers:
        return None
    return {
        "correct": current.answers[known.pair_id] == known.label,
        "label": task_types.of(campaign).decode(known.label),
        "explanation": known.explanation,
        "done": len(current.answers),
        "total": len(current.known),
        "passed": None if current.state == "training" else current.state != "failed",
    }


def record_feedback(campaign: Campaign, pair: Pair, annotator: User) -> None:
    """An answer to this training pair brings its right label, which is that of the work pair too."""
    if work := pairs.find(campaign, *pair.sides):
        blindness.record_pairs_shown(campaign, annotator, [work])


def unseen(campaign: Campaign, annotator_id: int) -> QuerySet[KnownAnswer]:
    """The check pairs that this person has never had, even as work. A repeat would test only their memory."""
    met = Assignment.objects.filter(pair=OuterRef("pk"), annotator=annotator_id).exclude(
        state=Assignment.State.EXPIRED
    )
    twins = Pair.objects.filter(Exists(met), campaign=campaign, segment_a=OuterRef("pair__segment_a"))
    if task_types.of(campaign).sides == 2:
        twins = twins.filter(segment_b=OuterRef("pair__segment_b"))
    return training.active(campaign, Pair.Purpose.CHECK).filter(~Exists(twins))


def checks_due(campaign: Campaign, participant: Participant, count: int) -> list[tuple[int, KnownAnswer]]:
    """The check pairs among someone's next `count` pairs, each with its place among those."""
    if not campaign.check_rate:
        return []
    record = training.record_of(participant)
    leased = Assignment.objects.filter(campaign=campaign, lease_ends__isnull=False)
    held = list(leased.values_list("annotator", flat=True)).count(participant.annotator_id)
    given = participant.labelled + participant.skipped + held
    # Uneven gaps, or a person could count their way to the next check.
    rng = random.Random(f"{campaign.created} {participant.annotator_id} {given}")
    upcoming = record.next_check
    if upcoming is None:
        upcoming = given + rng.random() / campaign.check_rate
    places = []
    while (upcoming := max(upcoming, given)) < given + count:
        places.append(int(upcoming - given))
        upcoming += 1 + rng.uniform(0.25, 1.75) / campaign.check_rate
    left = list(unseen(campaign, participant.annotator_id).select_related("pair")) if places else []
    if places and not left:
        upcoming = max(upcoming, given + _RETRY_AFTER)
    if upcoming != record.next_check:
        record.next_check = upcoming
        record.save(update_fields=["next_check"])
    return list(zip(places, rng.sample(left, min(len(places), len(left))), strict=False))


def hold(
    campaign: Campaign, participant: Participant, known: list[KnownAnswer], count: int
) -> list[Assignment]:
    """Lease up to `count` of these pairs, passing over those that the person holds or has answered."""
    earlier = {a.pair_id: a for a in training.assignments_on(known, participant.annotator_id)}
    held: list[Assignment] = []
    for answer in known:
        assignment = earlier.get(answer.pair_id)
        if len(held) == count or (assignment and assignment.state != Assignment.State.EXPIRED):
            continue
        if assignment is None:
            assignment = pairs.build_assignment(campaign, answer.pair, participant.annotator_id, None)
        assignment.pair = answer.pair
        assignment.state, assignment.lease_ends = Assignment.State.HELD, pairs.lease_end(campaign)
        assignment.save()
        held.append(assignment)
    return held
