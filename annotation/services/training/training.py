"""The training round: who is where in it, and an admin's say over it."""

import uuid
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotation.errors import Conflict
from annotation.models import (
    Assignment,
    Campaign,
    CrowdMember,
    Judgment,
    KnownAnswer,
    Pair,
    Participant,
    TrainingRecord,
    User,
)
from annotation.services import actions
from annotation.services.db.locks import locked
from annotation.services.gold import pairs


@dataclass(frozen=True)
class Round:
    """One annotator's current attempt."""

    record: TrainingRecord
    pass_mark: float | None
    known: list[KnownAnswer]
    answers: dict[int, str]  # by pair; empty for a skip

    @property
    def correct(self) -> int:
        return sum(self.answers.get(known.pair_id) == known.label for known in self.known)

    @property
    def state(self) -> str:
        if self.record.outcome:
            return self.record.outcome
        if self.pass_mark is None or not self.known:
            return "not_required"
        if len(self.answers) < len(self.known):
            return "training"
        return "passed" if self.correct / len(self.known) >= self.pass_mark - 1e-9 else "failed"

    def summary(self) -> dict[str, Any]:
        return {
            "state": self.state,
            "round": self.record.round,
            "done": len(self.answers),
            "total": len(self.known),
            "correct": self.correct,
            "pass_mark": self.pass_mark,
        }


def listed(campaign: Campaign, purpose: str) -> QuerySet[KnownAnswer]:
    return KnownAnswer.objects.filter(campaign=campaign, is_active=True, pair__purpose=purpose).order_by("pk")


def active(campaign: Campaign, purpose: str) -> QuerySet[KnownAnswer]:
    """Those that are served and scored: none whose segment is excluded or replaced."""
    return listed(campaign, purpose).filter(pair__is_withdrawn=False)


def round_of(campaign: Campaign, annotator_id: int, record: TrainingRecord | None = None) -> Round:
    """Only the first answer to each pair counts, since its feedback gives the label away."""
    own = TrainingRecord.objects.filter(participant__campaign=campaign, participant__annotator=annotator_id)
    record = record or own.first() or TrainingRecord()
    known = list(active(campaign, Pair.Purpose.TRAINING).select_related("pair"))
    given = Judgment.objects.filter(
        assignment__in=assignments_on(known, annotator_id), created__gte=record.round_started
    ).exclude(action=Judgment.Action.UNDO)
    answers = dict(given.order_by("-revision").values_list("assignment__pair", "label"))
    return Round(record, campaign.pass_mark, known, answers)


def assignments_on(known: list[KnownAnswer], annotator_id: int) -> list[Assignment]:
    # Asked by pair alone, so that no planner walks the annotator's whole history.
    found = Assignment.objects.filter(pair__in=[answer.pair_id for answer in known])
    return [assignment for assignment in found if assignment.annotator_id == annotator_id]


def record_of(participant: Participant) -> TrainingRecord:
    return TrainingRecord.objects.get_or_create(participant=participant)[0]


def withdraw_held(held: QuerySet[Assignment]) -> None:
    """These pairs have no seats, so nothing else follows from giving them back."""
    held.filter(state=Assignment.State.HELD).update(state=Assignment.State.EXPIRED, lease_ends=None)


def _readmit(campaign: Campaign, annotator: User) -> None:
    """A member of a crowd who was stopped by the training can go on through the link."""
    own = CrowdMember.objects.filter(crowd__campaign=campaign, user=annotator)
    own.filter(outcome=CrowdMember.Outcome.FAILED_TRAINING).update(outcome="", code="", finished=None)


def waive(*, campaign: Campaign, annotator: User, actor: User | None) -> None:
    """Let someone work, whatever their training says."""
    with locked(campaign) as campaign:
        record = record_of(pairs.participant(campaign, annotator))
        if record.outcome:
            raise Conflict(f"{annotator.username} is past the training already.")
        record.outcome = TrainingRecord.Outcome.WAIVED
        record.save()
        own = Assignment.objects.filter(campaign=campaign, annotator=annotator)
        withdraw_held(own.filter(pair__purpose=Pair.Purpose.TRAINING))
        _readmit(campaign, annotator)
        actions.record(actor, campaign.corpus_id, f"In {campaign.name}, let {annotator.username} pass")


def retry(*, campaign: Campaign, annotator: User, actor: User | None) -> None:
    """Start a new round. Each earlier answer is undone by a new revision, so it stays on record."""
    with locked(campaign) as campaign:
        record = record_of(pairs.participant(campaign, annotator))
        current = round_of(campaign, annotator.pk, record)
        if campaign.pass_mark is None or not current.known:
            raise Conflict("This campaign has no training. Add training pairs and a pass mark first.")
        for assignment in assignments_on(current.known, annotator.pk):
            if assignment.state in (Assignment.State.LABELLED, Assignment.State.SKIPPED):
                assignment.state, assignment.label = Assignment.State.EXPIRED, ""
                assignment.revision += 1
                assignment.save()
                Judgment.objects.create(
                    assignment=assignment,
                    revision=assignment.revision,
                    action=Judgment.Action.UNDO,
                    comment=assignment.comment,
                    view="retry",
                    guidelines_version=campaign.guidelines_version,
                    request_id=uuid.uuid4(),
                )
        record.round, record.round_started, record.outcome = record.round + 1, timezone.now(), ""
        record.save()
        _readmit(campaign, annotator)
        actions.record(actor, campaign.corpus_id, f"In {campaign.name}, let {annotator.username} train again")
