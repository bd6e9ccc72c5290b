"""Store labels that were given elsewhere.

They go in by short transactions, so that annotators can go on working. Storing them twice changes nothing,
so an interrupted import is simply repeated.
"""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from django.db import connection

from alignment_engine.readers.pairs.records import Answer
from annotation.models import Assignment, Campaign, Judgment, Origin, Pair, Prediction, User
from annotation.services.db.bulk import chunks
from annotation.services.db.locks import locked
from annotation.services.gold import batches, gold, pairs, rulings, seats
from annotation.services.gold.events import Cause, Change
from annotation.services.importing import side_matching
from annotation.services.labelling import judgments
from annotation.services.ordering import adaptive

_PAIR_BATCH_SIZE = 50
# We pause now and then to let labels in: a writer that waits for SQLite retries only every 0.1 s.
_CHUNKS_PER_PAUSE, _PAUSE = 4, 0.11


@dataclass(slots=True)
class PairLabels:
    """All that one file says about one pair."""

    left: str
    right: str
    judgments: dict[str, Answer] = field(default_factory=dict)  # by user name
    predictions: dict[str, Answer] = field(default_factory=dict)
    gold: Answer | None = None


def store(
    campaign: Campaign,
    labelled: list[PairLabels],
    users: dict[str, User],
    counts: Counter[str],
    progress: Callable[[float], object],
) -> None:
    keys = {key for pair in labelled for key in (pair.left, pair.right)}
    row_id = side_matching.row_ids(campaign.corpus, keys)
    answered = [pair for pair in labelled if pair.judgments or pair.gold or pair.predictions]
    for done, chunk in enumerate(chunks(answered, _PAIR_BATCH_SIZE)):
        progress(done * _PAIR_BATCH_SIZE / len(answered))
        with locked(campaign) as held:
            for listed in chunk:
                left, right = row_id[listed.left], row_id[listed.right]
                _store_predictions(held, left, right, listed, counts)
                if listed.judgments or listed.gold:
                    _store_labels(held, left, right, listed, users, counts)
        if connection.vendor == "sqlite" and done % _CHUNKS_PER_PAUSE == _CHUNKS_PER_PAUSE - 1:
            time.sleep(_PAUSE)
    with locked(campaign) as held:
        adaptive.labels_changed(held)
        unlabelled = [pair for pair in labelled if not (pair.judgments or pair.gold)]
        if waiting := [(row_id[pair.left], row_id[pair.right], None) for pair in unlabelled]:
            counts["pairs"] += batches.append_new(held, waiting)


def _store_labels(
    campaign: Campaign,
    left: int,
    right: int,
    listed: PairLabels,
    users: dict[str, User],
    counts: Counter[str],
) -> None:
    pair = pairs.find(campaign, left, right)
    own = {assignment.annotator_id: assignment for assignment in pair.assignments.all()} if pair else {}
    if pair is None:
        pair = pairs.create(campaign, left, right, origin=Origin.LIST)
        counts["pairs"] += 1
    for name, answer in sorted(listed.judgments.items(), key=lambda item: item[1].is_extra):
        earlier = own.get(users[name].pk)
        if earlier and (earlier.label, earlier.comment) == (answer.label, answer.comment):
            counts["present"] += 1
        elif earlier and Judgment.objects.filter(assignment=earlier).exclude(view="import").exists():
            counts["kept"] += 1
        else:
            _store_judgment(campaign, pair, users[name], answer)
            counts["judgments"] += 1
    if listed.gold:
        counts[_store_gold(campaign, pair, listed.gold, users[listed.gold.by])] += 1


def _store_judgment(campaign: Campaign, pair: Pair, annotator: User, answer: Answer) -> None:
    if answer.is_set_aside and not (participant := pairs.participant(campaign, annotator)).labelled:
        participant.is_set_aside = True
        participant.save(update_fields=["is_set_aside"])
    is_extra = answer.is_extra or answer.is_set_aside
    add = partial(
        judgments.import_label, campaign, pair, annotator, created=answer.created, is_extra=is_extra
    )
    if answer.blind_label and answer.blind_label != answer.label:
        # Kappa counts the label from before they saw the others', so that one is stored first.
        Assignment.objects.filter(pk=add(answer.blind_label).assignment_id).update(saw_others=True)
    add(answer.label, comment=answer.comment, seconds=answer.seconds if (answer.seconds or 0) >= 0 else None)


def _store_gold(campaign: Campaign, pair: Pair, answer: Answer, author: User) -> str:
    """Store gold as an adjudication unless it follows from the labels. Return the count to raise."""
    assignments: list[Assignment] = list(pair.assignments.order_by("pk"))
    has_one_label = len(seats.counted(assignments)) == 1
    if answer.decided_by == "single" and pair.status == Pair.Status.OPEN and has_one_label:
        pair.lot = 1.0  # outside any overlap share, so that one label makes it gold
        pair.save(update_fields=["lot"])
        campaign.version += 1
        gold.refresh(campaign, pair, assignments, Change(Cause.IMPORT))
        if pair.label == answer.label:
            return "gold labels"
    if pair.label == answer.label and (
        answer.decided_by != "adjudication" or pair.decided_by == "adjudication"
    ):
        return "present"
    if pair.adjudication_id or Judgment.objects.filter(assignment__pair=pair).exclude(view="import").exists():
        return "kept"
    rulings.store(campaign, pair, author, answer.label, comment=answer.comment, created=answer.created)
    return "gold labels"


def _store_predictions(
    campaign: Campaign, left: int, right: int, listed: PairLabels, counts: Counter[str]
) -> None:
    for model, answer in listed.predictions.items():
        _, is_new = Prediction.objects.update_or_create(
            campaign=campaign,
            segment_a_id=min(left, right),
            segment_b_id=max(left, right),
            model=model,
            defaults={"label": answer.label, "score": answer.score},
        )
        counts["predictions" if is_new else "present"] += 1
