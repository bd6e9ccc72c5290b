"""Store labels, skips and undos, each exactly once."""

import hashlib
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from django.db import IntegrityError
from django.utils import timezone

from alignment_engine.errors import InputError
from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Assignment, Campaign, Judgment, Pair, Participant, Unblinding, User
from annotation.services import task_types
from annotation.services.db import raw_sql
from annotation.services.db.locks import locked
from annotation.services.gold import aliases, blindness, gold, pairs, seats
from annotation.services.gold.events import Cause, Change
from annotation.services.labelling import quotas
from annotation.services.ordering import adaptive
from annotation.services.task_types import marks
from annotation.services.training import checks

MAX_SECONDS = 300.0  # seconds; a longer time on one pair was a break
MAX_BATCH_SIZE = 100  # judgments; everyone else in the campaign waits while they are stored

T = TypeVar("T")

Action, State = Judgment.Action, Assignment.State
_JUDGED_FIELDS = (
    *("seat", "state", "lease_ends", "is_set_aside", "revision"),
    *("label", "comment", "marks", "blind_label", "blind_marks", "saw_others", "first_labelled"),
)


class Stored(NamedTuple):
    judgment: Judgment
    is_new: bool


class Submission(NamedTuple):
    """`revision` is the one that this replaces, if the caller knows it. No `comment` keeps the last one, and
    so it is with `tags` and `spans`, until a skip or an undo.

    Neither closing nor an ended lease refuses an answer to a pair in hand: someone spent time on it. A closed
    campaign takes a change of answer only if that has `waited`, in seconds, since before the closing.
    """

    pair_id: int
    request_id: uuid.UUID
    action: str = Action.LABEL
    label: Any = None
    tags: Sequence[str] | None = None
    spans: Sequence[Mapping[str, Any]] | None = None
    comment: str | None = None
    revision: int | None = None
    seconds: float | None = None
    view: str = "pair"
    waited: float = 0


def submit(*, campaign: Campaign, annotator: User, **fields: Any) -> Stored:
    """Store one judgment, given as the fields of a `Submission`, or raise its refusal."""
    [result] = submit_all(campaign, annotator, [Submission(**fields)], lambda stored: stored)
    if isinstance(result, Exception):
        raise result
    return result


@raw_sql.prepared()
def submit_all(
    campaign: Campaign, annotator: User, submissions: Sequence[Submission], describe: Callable[[Stored], T]
) -> list[T | Exception]:
    """Store judgments in order, in one transaction. Each gives its description, or else its refusal.

    Each is described before the next is stored, which may change the same pair or end a training round.
    """

    def attempt() -> list[T | Exception]:
        writes = raw_sql.buffered_writes() if len(submissions) > 1 else nullcontext()
        with locked(campaign) as fresh, writes:
            results = map(_Intake(fresh, annotator, submissions).take, submissions)
            return [one if isinstance(one, Exception) else describe(one) for one in results]

    try:
        return attempt()
    except IntegrityError:
        # The lock is per campaign, so a request id may have just been used in another. Now it will be found.
        return attempt()


class _Intake:
    """Takes one annotator's submissions. It reads their rows once, so it must not outlive the lock."""

    def __init__(self, campaign: Campaign, annotator: User, submissions: Sequence[Submission]) -> None:
        self.campaign, self.annotator = campaign, annotator
        request_ids = [raw_sql.db_value(Judgment, "request_id", one.request_id) for one in submissions]
        found = raw_sql.select(Judgment, f"request_id IN ({raw_sql.placeholders(request_ids)})", *request_ids)
        self.earlier = {judgment.request_id: judgment for judgment in found}
        self.pairs = aliases.find_all(campaign, {one.pair_id for one in submissions})
        self.assignments = pairs.assignments_by_pair(self.pairs.values())
        self.looks = blindness.looks_of(campaign.pk, annotator.pk)

    @cached_property
    def participant(self) -> Participant:
        return pairs.participant(self.campaign, self.annotator)

    def take(self, one: Submission) -> Stored | Exception:
        campaign = self.campaign
        try:  # nothing is written here before the last check, so a refusal has nothing to roll back
            digest = self._digest(one)
            if earlier := self.earlier.get(one.request_id):
                return _resent(earlier, digest)
            pair = self.pairs.get(one.pair_id)
            assignments = self.assignments[pair.pk] if pair else []
            assignment = _own(campaign, self.annotator, one.pair_id, pair, assignments)
            judgment = self._checked(one, assignment, digest)
        except (Refused, InputError) as refusal:
            return refusal
        store(campaign, self.participant, assignment, assignments, judgment, looks=self.looks)
        self.earlier[one.request_id] = judgment
        if assignment.pair.purpose == Pair.Purpose.TRAINING:
            checks.record_feedback(campaign, assignment.pair, self.annotator)
            self.looks = blindness.looks_of(campaign.pk, self.annotator.pk)
        if campaign.order == Campaign.Order.ADAPTIVE:
            adaptive.label_arrived(campaign)
        return Stored(judgment, is_new=True)

    def _digest(self, one: Submission) -> str:
        """What tells a resend from another judgment. One whose parts contradict each other is refused."""
        action, label, tags, spans = one.action, one.label, one.tags, one.spans
        if (action == Action.LABEL) != (label is not None):
            raise Refused("A judgment needs a label." if label is None else f"A {action} takes no label.")
        if label is None and (tags or spans):
            raise Refused(f"A {action} takes no tags or spans.")
        body: tuple[Any, ...] = (self.campaign.pk, self.annotator.pk, one.pair_id)
        body += (str(action), label, one.comment, one.revision)
        if tags is not None or spans is not None:  # without them, a request has the digest that it always had
            body += (tags, None if spans is None else [(s["side"], s["start"], s["end"]) for s in spans])
        return hashlib.sha256(ascii(body).encode()).hexdigest()[:32]

    def _checked(self, one: Submission, assignment: Assignment, digest: str) -> Judgment:
        campaign, task = self.campaign, task_types.of(self.campaign)
        if one.revision is not None and one.revision != assignment.revision:
            raise Conflict(
                "This pair has a newer judgment of yours, so the older one was not stored over it.",
                code="stale_revision",
                label=task.decode(assignment.label),
                comment=assignment.comment,
                revision=assignment.revision,
            )
        if assignment.state in (State.LABELLED, State.SKIPPED):
            check_open(campaign, one.waited)
        elif one.action == Action.UNDO:
            raise Conflict("There is no label or skip on this pair to undo.", code="nothing_to_undo")
        quotas.check_judgment(self.annotator, self.participant, assignment, one.action)
        marked = marks.encode(campaign, assignment.pair, one.tags, one.spans)
        return Judgment(
            action=one.action,
            label="" if one.label is None else task.encode(assignment.pair, one.label),  # last: it may write
            comment=assignment.comment if one.comment is None else one.comment,
            marks=marked,
            seconds=one.seconds,
            view=one.view,
            request_id=one.request_id,
            request_digest=digest,
        )


def check_open(campaign: Campaign, waited: float) -> None:
    """Refuse what was done after the campaign closed. It happened `waited` seconds ago."""
    if campaign.closed and waited < (timezone.now() - campaign.closed).total_seconds():
        raise Conflict(
            f"The campaign {campaign.name} is closed, so its labels cannot change. An admin can reopen it.",
            code="campaign_closed",
        )


def is_extra(assignment: Assignment) -> bool:
    """Whether its label is kept outside kappa and gold. A check pair answers as work would."""
    if assignment.state != State.LABELLED:
        return False
    if assignment.pair.purpose == Pair.Purpose.CHECK:
        return assignment.is_set_aside
    return assignment.pair.purpose == Pair.Purpose.WORK and assignment.seat is None


def _resent(earlier: Judgment, digest: str) -> Stored:
    if earlier.request_digest != digest:
        raise Conflict(
            "This request_id was used for another judgment. Make a new one.", code="request_id_reused"
        )
    return Stored(earlier, is_new=False)


def own_assignment(campaign: Campaign, annotator: User, pair_id: int) -> tuple[Assignment, list[Assignment]]:
    """The annotator's assignment on the pair that they know by this id, and all of that pair's."""
    pair = aliases.find(campaign, pair_id)
    assignments = pairs.assignments_by_pair([pair])[pair.pk] if pair else []
    return _own(campaign, annotator, pair_id, pair, assignments), assignments


def _own(
    campaign: Campaign, annotator: User, pair_id: int, pair: Pair | None, assignments: list[Assignment]
) -> Assignment:
    if pair and (assignment := aliases.own(pair, assignments, annotator.pk, pair_id)):
        return assignment
    raise NotFound(f"Pair {pair_id} was not given to you in {campaign.name}. Claim pairs first.")


def import_label(
    campaign: Campaign,
    pair: Pair,
    annotator: User,
    label: Any,
    *,
    comment: str = "",
    marked: marks.Marks | None = None,
    seconds: float | None = None,
    created: datetime | None = None,
    is_extra: bool = False,
    saw_others: bool = False,
    assignments: list[Assignment] | None = None,
    participant: Participant | None = None,
    is_encoded: bool = False,
) -> Judgment:
    """Store a label that was given elsewhere, on a saved pair. The campaign must be locked.

    It gets a seat even beyond the overlap, unless it `is_extra`. A `label` of None is a skip.
    Given the pair's `assignments` and the `participant`, it reads nothing, and keeps those up to date.
    With `is_encoded`, the task has turned the answer into its label already.
    """
    if assignments is None:
        assignments = pairs.assignments_by_pair([pair])[pair.pk]
    assignment = next((a for a in assignments if a.annotator_id == annotator.pk), None)
    if assignment is None:
        assignment = Assignment(campaign_id=campaign.pk, annotator_id=annotator.pk)
        assignments.append(assignment)
    assignment.pair = pair
    assignment.saw_others |= saw_others
    if assignment.seat is None and not is_extra:
        assignment.seat = min(set(range(len(assignments))) - {other.seat for other in assignments})
    judgment = Judgment(
        action=Action.SKIP if label is None else Action.LABEL,
        label="" if label is None else label if is_encoded else task_types.of(campaign).encode(pair, label),
        comment=comment,
        marks=marked,
        seconds=seconds,
        view="import",
        request_id=uuid.uuid4(),
        created=created or timezone.now(),
    )
    store(campaign, participant or pairs.participant(campaign, annotator), assignment, assignments, judgment)
    return judgment


def store(
    campaign: Campaign,
    participant: Participant,
    assignment: Assignment,
    assignments: list[Assignment],
    judgment: Judgment,
    *,
    keeps_lease: bool = False,
    looks: Sequence[Unblinding] | None = None,
) -> None:
    """Add a judgment that has been checked. A label that `keeps_lease` decides nothing until that ends."""
    pair, state_before = assignment.pair, assignment.state
    if campaign.reapply_after is not None and assignment.pk and judgment.view != "import":
        gold.refresh(campaign, pair, assignments)  # so that the label meets the new rules
    is_first_label = judgment.action == Action.LABEL and assignment.first_labelled is None
    is_imported = judgment.view == "import"  # it was given elsewhere, whatever its author has seen here
    if not is_imported and pair.purpose == Pair.Purpose.WORK:
        assignment.saw_others = blindness.has_seen_others(assignment, assignments, looks)
    assignment.is_set_aside = participant.is_set_aside
    assignment.revision += 1
    assignment.label, assignment.comment, assignment.lease_ends = judgment.label, judgment.comment, None
    kept = (assignment.marks or {}) | (judgment.marks or {}) if judgment.label else None
    assignment.marks = judgment.marks = kept or None
    if judgment.action == Action.SKIP:
        assignment.state, assignment.seat = State.SKIPPED, None
    else:
        if assignment.seat is None and not assignment.is_set_aside:
            assignment.seat = seats.free(campaign, pair, assignments)
        if judgment.action == Action.LABEL:
            assignment.state = State.LABELLED
            assignment.lease_ends = pairs.lease_end(campaign) if keeps_lease else None
            assignment.first_labelled = assignment.first_labelled or judgment.created
        elif assignment.seat is None and pair.purpose == Pair.Purpose.WORK:
            assignment.state = State.EXPIRED
        else:
            assignment.state, assignment.lease_ends = State.HELD, pairs.lease_end(campaign)
    if judgment.label and not assignment.saw_others:
        assignment.blind_label, assignment.blind_marks = judgment.label, judgment.marks
    if assignment.pk:
        raw_sql.update(assignment, *_JUDGED_FIELDS)
    else:
        raw_sql.insert(assignment)

    judgment.assignment, judgment.revision = assignment, assignment.revision
    judgment.guidelines_version = campaign.guidelines_version
    raw_sql.append(judgment)
    campaign.version += 1
    change = Change(Cause.IMPORT if is_imported else Cause.JUDGMENT, assignment.annotator_id)
    gold.refresh(campaign, pair, assignments, change, reannounce=assignment.state == State.EXPIRED)
    if pair.purpose != Pair.Purpose.TRAINING:
        add_to_totals(participant, assignment, state_before, judgment.seconds if is_first_label else None)


def add_to_totals(
    participant: Participant, assignment: Assignment, before: str, seconds: float | None
) -> None:
    labels = (assignment.state == State.LABELLED) - (before == State.LABELLED)
    participant.labelled += labels
    participant.check_answers += labels if assignment.pair.purpose == Pair.Purpose.CHECK else 0
    participant.skipped += (assignment.state == State.SKIPPED) - (before == State.SKIPPED)
    if seconds is not None:
        participant.seconds += min(seconds, MAX_SECONDS)
        participant.timed += 1
    raw_sql.update(participant, "labelled", "check_answers", "skipped", "seconds", "timed")
