"""Store an adjudicator's rulings, each exactly once."""

import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import IntegrityError

from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Adjudication, Campaign, Pair, User
from annotation.services import task_types
from annotation.services.db.locks import locked
from annotation.services.gold import aliases, rulings
from annotation.services.ordering import adaptive
from annotation.services.task_types import marks


def submit(
    *,
    campaign: Campaign,
    adjudicator: User,
    pair_id: int,
    label: Any,
    request_id: uuid.UUID,
    tags: Sequence[str] | None = None,
    spans: Sequence[Mapping[str, Any]] | None = None,
    comment: str = "",
    basis: str | None = None,
    revision: int | None = None,
) -> tuple[Adjudication, bool]:
    """The adjudication, and whether it is new. A `label` of None withdraws the last one.

    `basis` names the labels that the adjudicator saw. If they have changed since, it is refused.
    So is a `revision` other than the pair's number of adjudications: a late ruling replaces no newer one.
    Without `tags` or `spans`, the gold takes them from the annotators who gave this label.
    """
    if label is None and (tags or spans):
        raise Refused("A ruling that is withdrawn takes no tags or spans.")
    reused = Conflict(
        "This request_id was used for another adjudication. Make a new one.", code="request_id_reused"
    )
    try:
        with locked(campaign) as campaign:
            pair = aliases.find(campaign, pair_id)
            if pair is None or pair.purpose != Pair.Purpose.WORK:
                raise NotFound(f"The campaign {campaign.name} has no pair {pair_id}.")
            marked = None if label is None else marks.encode(campaign, pair, tags, spans)
            if earlier := Adjudication.objects.filter(request_id=request_id).first():
                stored = (earlier.pair_id, earlier.adjudicator_id, earlier.label, earlier.comment)
                if (
                    stored != (pair.pk, adjudicator.pk, rulings.encoded(campaign, pair, label), comment)
                    or earlier.marks != marked
                ):
                    raise reused
                return earlier, False
            if revision is not None:
                _check_revision(campaign, pair, revision)
            ruling = rulings.store(
                campaign,
                pair,
                adjudicator,
                label,
                comment=comment,
                marks=marked,
                basis=basis,
                request_id=request_id,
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
            label=task_types.of(campaign).decode(pair.adjudication.label if pair.adjudication else ""),
            revision=current,
        )
