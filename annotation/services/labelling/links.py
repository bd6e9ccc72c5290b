"""Pairs that an annotator adds in the document view, one or a range at a time."""

import uuid
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from django.db import transaction

from annotation.errors import Conflict, Forbidden, NotFound, Refused
from annotation.models import Assignment, Campaign, Document, Judgment, Origin, Pair, Segment, User
from annotation.services import task_types
from annotation.services.db.locks import locked
from annotation.services.gold import aliases, link_scores, model_accounts, pairs
from annotation.services.labelling import judgments, queue
from annotation.services.task_types import fixed_sides
from annotation.services.training import training

MAX_PAIRS = 100  # in one range: each costs another annotator a judgment


class Added(NamedTuple):
    links: list[tuple[Segment, Segment, Judgment]]
    is_new: bool


def add(
    *,
    campaign: Campaign,
    annotator: User,
    left: Sequence[str],
    right: Sequence[str],
    request_id: uuid.UUID,
    label: str | None = None,
    labels: Sequence[str | None] | None = None,
    revision: int | None = None,
    seconds: float | None = None,
    waited: float = 0,
) -> Added:
    """Give `label` to every pair of a `left` and a `right` segment id: all of them or none, exactly once.

    `labels` has one for each pair instead, and None takes one back. `revision` is the sum of the revisions
    that this replaces. `waited` is as for judgments.
    """
    wanted = _checked_range(campaign, left, right)
    if (label is None) == (labels is None) or (labels is not None and len(labels) != len(wanted)):
        raise Refused("Give either `label`, or `labels` with one for each pair.")
    scores = link_scores.on_request(campaign, wanted)
    ids = [request_id, *(uuid.uuid5(request_id, str(number)) for number in range(1, len(wanted) + 1))]
    with transaction.atomic():  # keeps the campaign locked to the end
        with locked(campaign) as campaign:
            used = set(Judgment.objects.filter(request_id__in=ids).values_list("request_id", flat=True))
            if used and used != set(ids[:-1]):
                raise Conflict(
                    "This request_id was used for another judgment. Make a new one.", code="request_id_reused"
                )
            if not used:
                model_accounts.check_is_person(campaign, annotator)
                _check_may_link(campaign, annotator, waited)
            own = [
                _assignment(campaign, annotator, a, b, (scores or {}).get((a.pk, b.pk))) for a, b in wanted
            ]
            if not used and revision is not None:
                _check_revision(campaign, own, revision)
            if not used and scores is None:
                link_scores.enqueue(campaign)
        stored = [
            judgments.submit(
                campaign=campaign,
                annotator=annotator,
                pair_id=aliases.id_of(assignment),
                request_id=own_id,
                action=Judgment.Action.UNDO if given is None else Judgment.Action.LABEL,
                label=given,
                seconds=seconds and seconds / len(own),
                view="document",
                waited=waited,
            ).judgment
            for assignment, own_id, given in zip(own, ids, labels or [label] * len(own), strict=False)
        ]
    return Added([(*pair, judgment) for pair, judgment in zip(wanted, stored, strict=True)], not used)


def _check_may_link(campaign: Campaign, annotator: User, waited: float) -> None:
    # A page that was open at the closing may finish for as long as a lease lasts, as on the Label page.
    judgments.check_open(campaign, waited + campaign.lease_seconds)
    if is_set_aside(campaign, annotator):
        raise Forbidden(
            "Your labels here are set aside, so you cannot add links. Ask an admin.", code="set_aside"
        )
    if not may_work(campaign, annotator):
        raise Forbidden("Finish the training round on the Label page first.", code="not_trained")


def is_set_aside(campaign: Campaign, annotator: User) -> bool:
    return campaign.participants.filter(annotator=annotator, is_set_aside=True).exists()


def may_work(campaign: Campaign, annotator: User) -> bool:
    return training.round_of(campaign, annotator.pk).state not in ("training", "failed")


def scope_problem(campaign: Campaign, left: Document, right: Document) -> str:
    """Why the campaign cannot hold pairs between these documents, or nothing if it can."""
    if left.group != right.group:
        return f"{left.name} and {right.name} are in different groups, and pairs never cross groups."
    places = (fixed_sides.Place(document.modality, document.pk, 0) for document in (left, right))
    if problem := fixed_sides.problem(campaign, *places):
        return problem
    if (run := campaign.run) is None:
        return ""
    if run.modalities and not {left.modality, right.modality} <= set(run.modalities):
        return f"This campaign pairs only these modalities: {', '.join(run.modalities)}."
    if run.scope == "cross-modality" and left.modality == right.modality:
        return "This campaign pairs only documents of different modalities."
    if run.scope == "cross-document" and left.name == right.name:
        return "This campaign pairs only segments of different documents."
    return ""


def segments_named(campaign: Campaign, keys: Sequence[str]) -> list[Segment]:
    stored = Segment.objects.filter(corpus=campaign.corpus_id, key__in=keys).select_related("document")
    found = {segment.key: segment for segment in stored}
    if unknown := [key for key in keys if key not in found]:
        raise NotFound(f"The corpus has no segment with the id {unknown[0]!r}.")
    return [found[key] for key in keys]


def _checked_range(
    campaign: Campaign, left: Sequence[str], right: Sequence[str]
) -> list[tuple[Segment, Segment]]:
    """Excluded and replaced segments pass: the label may have waited in a browser since before that edit."""
    task_types.of(campaign).require(task_types.Feature.SIDE_BY_SIDE)
    if not 1 <= len(left) * len(right) <= MAX_PAIRS:
        raise Refused(f"That makes {len(left) * len(right):,} pairs. Link 1 to {MAX_PAIRS} at a time.")
    if len({*left, *right}) < len(left) + len(right):
        raise Refused("A segment is named twice. Choose different segments on the two sides.")
    wanted = list(product(segments_named(campaign, left), segments_named(campaign, right)))
    for a, b in wanted:
        if problem := scope_problem(campaign, a.document, b.document):
            raise Refused(f"{problem} Choose other documents.")
        if problem := fixed_sides.problem(campaign, fixed_sides.place_of(a), fixed_sides.place_of(b)):
            raise Refused(f"{problem} Within one document, that is the earlier passage.")
    return wanted


def _assignment(
    campaign: Campaign, annotator: User, left: Segment, right: Segment, score: float | None
) -> Assignment:
    """The annotator's own on this pair, made if need be.

    A check pair that they have met stands for it, since a second pair would give the check away.
    """
    by_purpose = pairs.twins(campaign, left.pk, right.pk)
    if fixed_sides.rule_of(campaign) and any(p.sides != (left.pk, right.pk) for p in by_purpose.values()):
        raise Conflict(
            f"{campaign.name} has {left.key} and {right.key} as a pair already, in the other order."
        )
    by_purpose.pop(Pair.Purpose.TRAINING, None)
    by_pair = pairs.assignments_by_pair(by_purpose.values())
    own = [a for found in by_pair.values() for a in found if a.annotator_id == annotator.pk]
    if met := [a for a in own if a.revision or a.state == Assignment.State.HELD]:
        return max(met, key=lambda assignment: (assignment.revision > 0, assignment.pk))
    if (pair := by_purpose.get(Pair.Purpose.WORK)) is None:
        # Lot 0 gives it the full overlap, whatever share the other pairs get.
        pair = pairs.create(campaign, left.pk, right.pk, origin=Origin.PERSON, score=score, lot=0)
    return queue.hold(campaign, pair, annotator.pk, by_pair[pair.pk])


def _check_revision(campaign: Campaign, own: list[Assignment], revision: int) -> None:
    current = sum(assignment.revision for assignment in own)
    if revision != current and revision != current + sum(_training_revision(campaign, a) for a in own):
        raise Conflict(
            "You have labelled this since, so the older label was not stored over it.",
            code="stale_revision",
            label=(own[0].label or None) if len(own) == 1 else None,
            revision=current,
        )


def _training_revision(campaign: Campaign, own: Assignment) -> int:
    """Version 0.1 showed a training answer as a link, so a link that waits in a browser may count it."""
    lesson = pairs.twins(campaign, *own.pair.sides).get(Pair.Purpose.TRAINING)
    answer = lesson.assignments.filter(annotator=own.annotator_id).first() if lesson else None
    return answer.revision if answer else 0
