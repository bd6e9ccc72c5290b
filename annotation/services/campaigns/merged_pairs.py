"""Copy a campaign's pairs, with every judgment and ruling, into the campaign that it is merged into.

A copy's request id follows from the original's, so nothing is copied twice.
"""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from copy import copy as clone
from datetime import datetime
from typing import TypeVar

from annotation.models import (
    Adjudication,
    AnswerSegment,
    Assignment,
    BlockPart,
    Campaign,
    Judgment,
    KnownAnswer,
    Origin,
    Pair,
    PairUnblinding,
    Unblinding,
)
from annotation.services import task_types
from annotation.services.db import bulk, raw_sql
from annotation.services.gold import aliases, blindness, gold, pairs, seats
from annotation.services.gold.events import Change
from annotation.services.labelling import judgments

Answer = TypeVar("Answer", Judgment, Adjudication)
State = Assignment.State

_OWN_BLOCKS = 2**40  # a campaign's own block numbers stay below this


def copy(source: Campaign, target: Campaign, row_ids: Sequence[int], change: Change) -> None:
    """Both campaigns must be locked."""
    copier = _Copier(source, target, row_ids, change)
    for theirs in source.pairs.filter(pk__in=row_ids).select_related("adjudication").order_by("pk"):
        copier.copy(theirs)
    target.version += 1


def copy_id(request_id: uuid.UUID) -> uuid.UUID:
    return uuid.uuid5(request_id, "merged")


class _Copier:
    def __init__(self, source: Campaign, target: Campaign, row_ids: Sequence[int], change: Change) -> None:
        self._source, self._target, self._change = source, target, change
        self._looks = {campaign.pk: list(campaign.unblindings.all()) for campaign in (source, target)}
        self._judgments: dict[int, list[Judgment]] = defaultdict(list)
        self._rulings: dict[int, list[Adjudication]] = defaultdict(list)
        given = list(Judgment.objects.filter(assignment__pair__in=row_ids).order_by("revision"))
        ruled = list(Adjudication.objects.filter(pair__in=row_ids).order_by("pk"))
        for judgment in self._uncopied(given):
            self._judgments[judgment.assignment_id].append(judgment)
        for ruling in self._uncopied(ruled):
            self._rulings[ruling.pair_id].append(ruling)
        self._parts = {(p.pair_id, p.assignment_id): p for p in BlockPart.objects.filter(pair__in=row_ids)}
        known = source.pairs.filter(pk__in=row_ids).values_list("known_label", flat=True)
        self._copy_answer_segments({*known, *(j.label for j in given), *(r.label for r in ruled)} - {""})

    def _uncopied(self, rows: list[Answer]) -> list[Answer]:
        """Unsaved copies of those that the target lacks."""
        for row in rows:
            row.request_id = copy_id(row.request_id)
        present: set[uuid.UUID] = set()
        for chunk in bulk.chunks(row.request_id for row in rows):
            present.update(
                type(rows[0]).objects.filter(request_id__in=chunk).values_list("request_id", flat=True)
            )
        return [row for row in rows if row.request_id not in present]

    def _copy_answer_segments(self, labels: set[str]) -> None:
        for chunk in bulk.chunks(set(map(task_types.of(self._source).digest_in, labels)) - {""}):
            named = self._source.answer_segments.filter(label__in=chunk).values_list("label", "segment")
            AnswerSegment.objects.bulk_create(
                (AnswerSegment(campaign=self._target, label=label, segment_id=pk) for label, pk in named),
                ignore_conflicts=True,
            )

    def copy(self, theirs: Pair) -> None:
        target, given = self._target, pairs.assignments_by_pair([theirs])[theirs.pk]
        pair = pairs.find(target, *theirs.sides)
        is_new = pair is None
        if pair is None:
            facts = {name: getattr(theirs, name) for name in ("origin", "score", "lot", "first_gold")}
            pair = pairs.create(target, *theirs.sides, **facts)
        held = pairs.assignments_by_pair([pair])[pair.pk]
        has_news = is_new or bool(self._rulings[theirs.pk]) or any(self._judgments[a.pk] for a in given)
        ruling = pair.ruling
        if not has_news and (not theirs.known_label or self._is_known(theirs, pair)):
            return
        if target.reapply_after is not None:
            gold.refresh(target, pair, held)
        gold_labels = {pair.label, theirs.label} - {""}
        self._carry_blindness(theirs, given, pair, held)
        has_two_minds = False
        for other in sorted(given, key=lambda assignment: assignment.seat is None):
            if self._judgments[other.pk]:
                has_two_minds |= self._copy_judgments(other, pair, held)
        self._copy_rulings(theirs, pair)
        if theirs.decided_by == "single" and len(seats.counted(held)) == 1:
            pair.lot = 1.0  # outside any overlap share, so that its one label still makes it gold
        if theirs.known_label and not pair.known_label:
            pair.known_label = self._copy_known(theirs, pair)
        seats.reassign(target, pair, held)
        outcome = gold.outcome(target, pair, held)
        rulings = {one.label for one in (ruling, theirs.ruling) if one}
        is_overturned = bool(outcome.label and gold_labels - {outcome.label})
        if len(gold_labels) > 1 or len(rulings) > 1 or is_overturned or (has_two_minds and not pair.ruling):
            pair.review = Pair.Review.MERGE
        pair.review = pair.review or theirs.review
        raw_sql.update(pair, "lot", "known_label", "review")
        gold.refresh(target, pair, held, self._change, reannounce=True)

    def _is_known(self, theirs: Pair, pair: Pair) -> bool:
        """Whether an earlier step has dealt with the source's known answer."""
        is_ruled_since = pair.ruling and self._source.closed and pair.ruling.created > self._source.closed
        return bool(is_ruled_since or pair.review) or pair.known_label == theirs.known_label

    def _copy_known(self, theirs: Pair, pair: Pair) -> str:
        """Make it a training or check pair here too."""
        a, b = pairs.key(*theirs.sides)
        known = self._source.known_answers.get(is_active=True, pair__segment_a=a, pair__segment_b=b)
        purpose = known.pair.purpose
        twin = pairs.twins(self._target, *pair.sides).get(purpose) or pairs.create(
            self._target, *known.pair.sides, origin=Origin.PERSON, purpose=purpose
        )
        values = {"label": known.label, "explanation": known.explanation, "is_active": True}
        KnownAnswer.objects.update_or_create(campaign=self._target, pair=twin, defaults=values)
        return known.label

    def _copy_judgments(self, other: Assignment, pair: Pair, held: list[Assignment]) -> bool:
        """One person has one vote, which is their later label. Says whether their two labels differ."""
        target, history = self._target, self._judgments[other.pk]
        participant = pairs.participant(target, other.annotator)
        own = next((a for a in held if a.annotator_id == other.annotator_id), None)
        if own is None:
            own = Assignment(campaign=target, annotator_id=other.annotator_id, state=State.EXPIRED, pair=pair)
            own.uses_alias = aliases.prepare(target, pair)
            held.append(raw_sql.insert(own))
        own.pair, before = pair, clone(own)
        last = own.judgments.filter(revision=own.revision).first() if own.label else None
        differs = bool(own.label and other.label and own.label != other.label)
        if last and (not other.label or last.created > history[-1].created):
            last.request_id, last.seconds = uuid.uuid4(), None
            history = [*history, last]  # the present label is the last revision, so it is stated again
        else:
            own.label, own.comment, own.marks = other.label, other.comment, other.marks
            own.state = State.EXPIRED if other.state == State.HELD else other.state
            self._copy_block(other.pair_id, other.pk, pair, own)
        for judgment in history:
            own.revision += 1
            judgment.assignment, judgment.revision = own, own.revision
            judgment.guidelines_version = min(judgment.guidelines_version, target.guidelines_version)
            raw_sql.insert(judgment)
        if other.first_labelled and (not own.first_labelled or other.first_labelled < own.first_labelled):
            own.first_labelled, own.blind_label = other.first_labelled, other.blind_label
            own.blind_marks = other.blind_marks
        elif other.first_labelled == own.first_labelled and not own.saw_others:
            own.blind_label = other.blind_label or own.blind_label  # a change that came late
            own.blind_marks = other.blind_marks if other.blind_label else own.blind_marks
        own.saw_others |= other.saw_others
        if other.suggested_by:
            own.suggested_by, own.suggested_label = other.suggested_by, other.suggested_label
        own.is_set_aside, own.lease_ends = participant.is_set_aside, None
        if not own.label:
            own.seat = None
        elif own.seat is None and other.seat is not None and not own.is_set_aside:
            own.seat = min(set(range(len(held))) - {a.seat for a in held})  # beyond the overlap if need be
        own.save()
        seconds = next((j.seconds for j in history if j.label), None) if not before.first_labelled else None
        judgments.add_to_totals(participant, own, before.state, seconds)
        return differs and other.seat is not None and before.seat is not None

    def _copy_rulings(self, theirs: Pair, pair: Pair) -> None:
        """A ruling that was withdrawn in the source does not withdraw the target's."""
        standing = pair.ruling
        if not self._rulings[theirs.pk] or (standing and not theirs.ruling and not self._is_copy(standing)):
            return
        for ruling in self._rulings[theirs.pk]:
            if standing and standing.label == ruling.label:
                ruling.seen = standing.seen | ruling.seen
            ruling.pair = pair
            pair.adjudication = raw_sql.insert(ruling)
        raw_sql.update(pair, "adjudication")
        self._copy_block(theirs.pk, None, pair, None)

    def _is_copy(self, ruling: Adjudication) -> bool:
        originals = Adjudication.objects.filter(pair__campaign=self._source, created=ruling.created)
        return any(copy_id(one.request_id) == ruling.request_id for one in originals)

    def _copy_block(
        self, pair_id: int, assignment_id: int | None, pair: Pair, own: Assignment | None
    ) -> None:
        if part := self._parts.get((pair_id, assignment_id)):
            number = part.block + (self._source.pk * _OWN_BLOCKS if part.block < _OWN_BLOCKS else 0)
            values = {"block": number, "suggestion": part.suggestion}
            BlockPart.objects.update_or_create(pair=pair, assignment=own, defaults=values)

    def _carry_blindness(
        self, theirs: Pair, given: list[Assignment], pair: Pair, held: list[Assignment]
    ) -> None:
        """Whoever could see this pair's answers in one campaign was not blind in the other from then on."""
        seen_there, seen_here = self._seers(theirs, given), self._seers(pair, held)
        for assignments, seers in ((held, seen_there), (given, seen_here)):
            for one in assignments:
                if (
                    one.annotator_id in seers
                    and one.first_labelled
                    and one.first_labelled > seers[one.annotator_id]
                ):
                    one.blind_label, one.saw_others = "", True
                    if assignments is held:
                        raw_sql.update(one, "blind_label", "saw_others")
        for user_id in seen_there:
            PairUnblinding.objects.get_or_create(pair=pair, user_id=user_id)
            Unblinding.objects.get_or_create(
                campaign=self._target, user_id=user_id, scope=Unblinding.Scope.PAIRS
            )

    def _seers(self, pair: Pair, assignments: list[Assignment]) -> dict[int, datetime]:
        found: dict[int, datetime] = {}
        for look in sorted(self._looks[pair.campaign_id], key=lambda look: look.seen):
            own = next((a for a in assignments if a.annotator_id == look.user_id), None)
            own = own or Assignment(annotator_id=look.user_id)
            own.pair = pair
            if look.user_id not in found and blindness.could_see(look, own, assignments):
                found[look.user_id] = look.seen
        return found
