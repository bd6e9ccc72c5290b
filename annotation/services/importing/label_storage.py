"""Write a plan's labels, so that a campaign gets all of them or none.

A new campaign is filled out of sight. One that exists cannot hide rows from the people who work in it. It
takes a small file in the transaction that publishes. A large file's labels are first put aside, whole, as
`WaitingLabels`. Once published they are sure to enter, and the campaign gives no results until they have.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

import numpy as np

from alignment_engine.readers.pairs.records import Answer
from annotation.models import (
    Adjudication,
    Assignment,
    Campaign,
    Judgment,
    Origin,
    Pair,
    Participant,
    Prediction,
    Segment,
    StagedImport,
    User,
)
from annotation.services.db import raw_sql
from annotation.services.db.bulk import chunks
from annotation.services.db.locks import locked
from annotation.services.db.turns import Steps, deleting
from annotation.services.gold import batches, gold, pairs, rulings, seats
from annotation.services.gold.events import Cause, Change
from annotation.services.importing import side_matching
from annotation.services.importing.label_plans import (
    ADDED,
    REPLACED,
    LabelPlan,
    PairLabels,
    StoredPairs,
    gains_place,
)
from annotation.services.labelling import judgments
from annotation.services.ordering import adaptive
from annotation.services.runs import candidates

MAX_LABELS_AT_ONCE = 8000  # about as many as one transaction can take while annotators wait for it

_PAIR_BATCH_SIZE = 200


class LabelWriter:
    """Its methods need the campaign and the segments to be stored, or staged."""

    def __init__(self, staged: StagedImport, plan: LabelPlan) -> None:
        self._staged, self._plan = staged, plan
        self._queued: list[np.ndarray] = []
        self.is_small = sum(pair.size for pair in plan.changing) + len(plan.queued) <= MAX_LABELS_AT_ONCE

    def steps(self, progress: Callable[[float], object]) -> Steps:
        """The writes that nobody can see yet."""
        campaign, changing = cast(Campaign, self._staged.campaign), self._plan.changing
        if campaign.is_staged or not self.is_small:
            for done, chunk in enumerate(chunks(changing, _PAIR_BATCH_SIZE)):
                if campaign.is_staged:
                    _store(campaign, chunk)
                else:
                    self._staged.waiting_labels.create(pairs=[pair.to_json() for pair in chunk])
                progress(done * _PAIR_BATCH_SIZE / len(changing))
                yield
        for chunk in chunks(self._plan.queued):
            row_id = side_matching.row_ids(campaign.corpus_id, {k for p in chunk for k in (p.left, p.right)})
            lefts, rights = [row_id[p.left] for p in chunk], [row_id[p.right] for p in chunk]
            self._queued.append(candidates.pack(lefts, rights, np.array([p.score for p in chunk], float)))
            yield

    def finish(self) -> None:
        """The writes that others can see. Call it in the transaction that publishes."""
        campaign = cast(Campaign, self._staged.campaign)
        if self.is_small and not campaign.is_staged:
            for chunk in chunks(self._plan.changing, _PAIR_BATCH_SIZE):
                _store(campaign, chunk)
        with locked(campaign) as held:
            if self._queued:
                batches.append(held, Origin.LIST, np.concatenate(self._queued))
            if self._plan.changing:
                adaptive.labels_changed(held)


def storing_waiting(staged: StagedImport) -> Steps:
    """Move a published file's waiting labels into its campaign. Each is moved once, whatever interrupts."""
    if staged.campaign:
        while waiting := staged.waiting_labels.order_by("pk").first():
            _store(staged.campaign, list(map(PairLabels.from_json, waiting.pairs)))
            waiting.delete()
            yield
        with locked(staged.campaign) as held:
            adaptive.labels_changed(held)
    StagedImport.objects.filter(pk=staged.pk).delete()


def deleting_campaign(campaign: Campaign) -> Steps:
    """Delete a campaign that was never published."""
    while row_ids := list(campaign.pairs.values_list("pk", flat=True)[:_PAIR_BATCH_SIZE]):
        Judgment.objects.filter(assignment__pair__in=row_ids).delete()
        Assignment.objects.filter(pair__in=row_ids).delete()
        Pair.objects.filter(pk__in=row_ids).update(adjudication=None)
        Adjudication.objects.filter(pair__in=row_ids).delete()
        Pair.objects.filter(pk__in=row_ids).delete()
        yield
    yield from deleting(campaign.predictions.all())
    campaign.delete()


def _store(campaign: Campaign, listed: Sequence[PairLabels]) -> None:
    """Each label's fate is decided again here, as people may have labelled since the plan was made."""
    with locked(campaign) as campaign:
        stored = StoredPairs(campaign, listed)
        unused = Segment.with_staged.filter(pk__in=stored.row_id.values()).exclude(state=Segment.State.ACTIVE)
        unused_ids = set(unused.values_list("pk", flat=True))
        names = sorted({name for labels in listed for name in labels.judgments})
        participants = {name: pairs.participant(campaign, stored.users[name]) for name in names}
        with raw_sql.batched_inserts():
            for labels in listed:
                _store_predictions(campaign, labels, stored)
                if not (labels.judgments or labels.gold):
                    continue
                if (pair := stored.pair_of(labels)) is None:
                    sides = stored.row_id[labels.left], stored.row_id[labels.right]
                    is_withdrawn = not unused_ids.isdisjoint(sides)
                    pair = pairs.build(
                        campaign, *sides, origin=labels.origin, score=labels.score, is_withdrawn=is_withdrawn
                    )
                    raw_sql.insert(pair)
                elif gains_place(pair, labels):
                    pair.origin = labels.origin
                    raw_sql.update(pair, "origin")
                    if labels.score is not None:
                        gold.set_score(campaign, pair, labels.score)
                assignments = stored.assignments[pair.pk]
                for name, answer in sorted(labels.judgments.items(), key=lambda item: item[1].is_extra):
                    if stored.fate_of_judgment(pair, name, answer) in (ADDED, REPLACED):
                        _store_judgment(
                            campaign,
                            pair,
                            assignments,
                            participants[name],
                            answer,
                            stored.marks_of(pair, answer),
                        )
                if labels.gold:
                    _store_gold(campaign, pair, labels.gold, stored.users[labels.gold.by], stored)


def _store_judgment(
    campaign: Campaign,
    pair: Pair,
    assignments: list[Assignment],
    participant: Participant,
    answer: Answer,
    marked: dict[str, Any] | None,
) -> None:
    if answer.is_set_aside and not participant.labelled:
        participant.is_set_aside = True
        raw_sql.update(participant, "is_set_aside")
    add = partial(
        judgments.import_label,
        campaign,
        pair,
        participant.annotator,
        assignments=assignments,
        participant=participant,
        created=answer.created,
        is_extra=answer.is_extra or answer.is_set_aside,
    )
    # Kappa counts the label from before they saw the others', so that one is stored first.
    if is_revised := answer.blind_label not in ("", answer.label):
        add(answer.blind_label)
    seconds = answer.seconds if (answer.seconds or 0) >= 0 else None
    add(
        answer.label,
        comment=answer.comment,
        marked=marked,
        seconds=seconds,
        saw_others=is_revised or answer.is_unblinded,
    )


def _store_gold(campaign: Campaign, pair: Pair, answer: Answer, author: User, stored: StoredPairs) -> None:
    """Store gold as an adjudication, unless it follows from the labels."""
    assignments = stored.assignments[pair.pk]
    has_one_label = len(seats.counted(assignments)) == 1
    if answer.decided_by == "single" and pair.status == Pair.Status.OPEN and has_one_label:
        pair.lot = 1.0  # outside any overlap share, so that one label makes it gold
        raw_sql.update(pair, "lot")
        campaign.version += 1
        gold.refresh(campaign, pair, assignments, Change(Cause.IMPORT))
    if stored.fate_of_gold(pair, answer) in (ADDED, REPLACED):
        rulings.store(
            campaign,
            pair,
            author,
            answer.label,
            comment=answer.comment,
            marks=stored.marks_of(pair, answer),
            created=answer.created,
            assignments=assignments,
        )


def _store_predictions(campaign: Campaign, labels: PairLabels, stored: StoredPairs) -> None:
    key = stored.key_of(labels)
    campaign.version += bool(labels.predictions)
    for model, answer in labels.predictions.items():
        if earlier := stored.predictions.get((key, model)):
            earlier.label, earlier.score = answer.label, answer.score
            raw_sql.update(earlier, "label", "score")
        elif key:
            sides = {"segment_a_id": key[0], "segment_b_id": key[1]}
            raw_sql.insert(
                Prediction(campaign=campaign, model=model, label=answer.label, score=answer.score, **sides)
            )
