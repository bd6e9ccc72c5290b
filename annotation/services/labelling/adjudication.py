"""Settle disagreements."""

import uuid
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import IntegrityError
from django.db.models import QuerySet, Sum
from django.utils import timezone

from annotation import access
from annotation.errors import Conflict, NotFound
from annotation.models import Adjudication, Assignment, Campaign, Pair, User
from annotation.services.labelling import gold, labels, pairs
from annotation.services.labelling.locks import locked
from annotation.services.ranking import adaptive

LISTS = ("disputed", "skipped", "settled")


def listed(campaign: Campaign, which: str) -> QuerySet[Pair]:
    """Disputed pairs; open ones that someone skipped, which a small team cannot finish; or settled ones."""
    work = campaign.pairs.filter(purpose=Pair.Purpose.WORK)
    if which == "skipped":
        skips = campaign.assignments.filter(state=Assignment.State.SKIPPED)  # far fewer than the open pairs
        return work.filter(pk__in=skips.values("pair"), status=Pair.Status.OPEN)
    if which == "settled":
        return work.filter(status=Pair.Status.GOLD, decided_by="adjudication")
    return work.filter(status=Pair.Status.DISPUTED)


def total(campaign: Campaign, which: str) -> int | None:
    """The length of a list, from the tallies. Those leave out open pairs, so skipped ones have no total."""
    if which == "skipped":
        return None
    where = {"decided_by": "adjudication"} if which == "settled" else {"status": Pair.Status.DISPUTED}
    return campaign.tallies.filter(**where).aggregate(n=Sum("count"))["n"] or 0


def note_shown(*, campaign: Campaign, adjudicator: User, shown: Sequence[Pair]) -> None:
    """An adjudicator who also labelled these is no longer blind, so kappa keeps their label of before.

    Where they could still label one, an assignment that holds no seat keeps that label out of kappa too.
    """
    own = Assignment.objects.filter(pair__in=shown, annotator=adjudicator)
    vacant = {pair.pk for pair in shown if pair.vacancy is not None}
    if vacant and not access.rights(adjudicator, campaign.corpus_id)["label"]:
        vacant.clear()
    if vacant or own.filter(saw_others=False).exists():
        with locked(campaign):
            pairs.participant(campaign, adjudicator)
            Assignment.objects.bulk_create(
                Assignment(
                    campaign=campaign, pair_id=pk, annotator=adjudicator, state=Assignment.State.EXPIRED
                )
                for pk in vacant - set(own.values_list("pair", flat=True))
            )
            own.update(saw_others=True)


def submit(
    *,
    campaign: Campaign,
    adjudicator: User,
    pair_id: int,
    label: Any,
    request_id: uuid.UUID,
    comment: str = "",
    basis: str | None = None,
    revision: int | None = None,
) -> tuple[Adjudication, bool]:
    """The adjudication, and whether it is new. A `label` of None withdraws the standing one.

    `basis` names the labels that the adjudicator saw. If they have changed since, it is refused.
    So is a `revision` other than the pair's number of adjudications: a late ruling replaces no newer one.
    """
    reused = Conflict(
        "This request_id was used for another adjudication. Make a new one.", code="request_id_reused"
    )
    try:
        with locked(campaign) as campaign:
            pair = campaign.pairs.filter(pk=pair_id, purpose=Pair.Purpose.WORK).first()
            if pair is None:
                raise NotFound(f"The campaign {campaign.name} has no pair {pair_id}.")
            if earlier := Adjudication.objects.filter(request_id=request_id).first():
                stored = (earlier.pair_id, earlier.adjudicator_id, earlier.label, earlier.comment)
                if stored != (pair.pk, adjudicator.pk, _encoded(campaign, pair, label), comment):
                    raise reused
                return earlier, False
            if revision is not None:
                _check_revision(campaign, pair, revision)
            ruling = store(
                campaign, pair, adjudicator, label, comment=comment, basis=basis, request_id=request_id
            )
            if campaign.order == Campaign.Order.ADAPTIVE:
                adaptive.label_arrived(campaign)
            return ruling, True
    except IntegrityError:
        if Adjudication.objects.filter(request_id=request_id).exists():
            raise reused from None
        raise


def _check_revision(campaign: Campaign, pair: Pair, revision: int) -> None:
    if revision != (current := pair.adjudications.count()):
        raise Conflict(
            "This pair was adjudicated after it was shown to you, so your ruling was not stored over that.",
            code="stale_revision",
            label=labels.decode(campaign, pair.adjudication.label if pair.adjudication else ""),
            revision=current,
        )


def store(
    campaign: Campaign,
    pair: Pair,
    adjudicator: User,
    label: Any,
    *,
    comment: str = "",
    basis: str | None = None,
    request_id: uuid.UUID | None = None,
    created: datetime | None = None,
) -> Adjudication:
    """Add an adjudication on the pair's present labels. The campaign must be locked."""
    assignments = list(pair.assignments.order_by("pk"))
    current = gold.basis(assignments)
    if basis is not None and basis != current:
        raise Conflict(
            "A label on this pair changed after it was shown to you. Look again.", code="labels_changed"
        )
    pair.adjudication = Adjudication.objects.create(
        pair=pair,
        adjudicator=adjudicator,
        label=_encoded(campaign, pair, label),
        comment=comment,
        basis=current,
        request_id=request_id or uuid.uuid4(),
        created=created or timezone.now(),
    )
    pair.save(update_fields=["adjudication"])
    campaign.version += 1
    gold.settle(campaign, pair, assignments)
    return pair.adjudication


def _encoded(campaign: Campaign, pair: Pair, label: Any) -> str:
    return "" if label is None else labels.encode(campaign, pair, label)
