"""A model's account takes no seat and gives no ruling. Where one did, the gold says so."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.errors import Forbidden
from annotation.models import Assignment, Campaign, Pair, User

_BY_VOTE = ("agreement", "majority", "single")


def check_is_person(campaign: Campaign, user: User) -> None:
    if user.is_model and not campaign.seats_models:
        raise Forbidden(
            f"{user.username} is a model, and only people's labels count in {campaign.name}. "
            "Import its labels as predictions, or run it under Quality, Models.",
            code="model_account",
        )


def seated(campaign: Campaign) -> QuerySet[Assignment]:
    return Assignment.objects.counted().filter(campaign=campaign, annotator__is_model=True)


def gold(pairs: QuerySet[Pair]) -> QuerySet[Pair]:
    """Those of the pairs that a model's vote or ruling made gold, alone or with people."""
    voted = Exists(Assignment.objects.counted().filter(pair=OuterRef("pk"), annotator__is_model=True))
    ruled = Q(decided_by="adjudication", adjudication__adjudicator__is_model=True)
    return pairs.filter(Q(voted, decided_by__in=_BY_VOTE) | ruled)


def gold_among(row_ids: Collection[int]) -> set[int]:
    return set(gold(Pair.objects.filter(pk__in=row_ids)).values_list("pk", flat=True))
