"""Who could see which labels, and when. A label given after its author saw another stays out of kappa.

Every service that shows someone other people's labels, or the gold, takes a `viewer` and tells this module
first. On the command line there is no viewer.
"""

from collections.abc import Iterable, Sequence

from django.utils import timezone

from annotation.models import Assignment, Campaign, Origin, Pair, PairUnblinding, Unblinding, User
from annotation.services.db import bulk, raw_sql


def record_labels_shown(campaigns: Iterable[Campaign], viewer: User | None) -> None:
    """The viewer can see everyone's labels on all pairs."""
    _record(campaigns, viewer, Unblinding.Scope.LABELS)


def record_gold_shown(campaigns: Iterable[Campaign], viewer: User | None) -> None:
    """The viewer can see the label of each gold pair."""
    _record(campaigns, viewer, Unblinding.Scope.GOLD)


def _record(campaigns: Iterable[Campaign], viewer: User | None, scope: str) -> None:
    if viewer is not None:
        Unblinding.objects.bulk_create(
            [Unblinding(campaign=one, user=viewer, scope=scope, seen=timezone.now()) for one in campaigns],
            update_conflicts=True,
            update_fields=["seen"],
            unique_fields=["campaign", "user", "scope"],
        )


def record_pairs_shown(campaign: Campaign, viewer: User, shown: Sequence[Pair]) -> None:
    """The viewer can see these pairs' labels or right answers, as an adjudicator or a trainee does."""
    for chunk in bulk.chunks(pair.pk for pair in shown):
        recorded = PairUnblinding.objects.filter(pair__in=chunk, user=viewer).values_list("pair", flat=True)
        if new := set(chunk) - set(recorded):
            _record([campaign], viewer, Unblinding.Scope.PAIRS)
            rows = [PairUnblinding(pair_id=row_id, user=viewer) for row_id in new]
            PairUnblinding.objects.bulk_create(rows, ignore_conflicts=True)


def looks_of(campaign_id: int, user_id: int) -> list[Unblinding]:
    return raw_sql.select(Unblinding, "campaign_id = %s AND user_id = %s", campaign_id, user_id)


def has_seen_others(
    own: Assignment, assignments: Sequence[Assignment], looks: Sequence[Unblinding] | None = None
) -> bool:
    """Whether the annotator could by now have seen an answer to this pair that is not their own."""
    if own.saw_others:
        return True
    if looks is None:
        looks = looks_of(own.campaign_id, own.annotator_id)
    return any(could_see(look, own, assignments) for look in looks)


def could_see(look: Unblinding, own: Assignment, assignments: Sequence[Assignment]) -> bool:
    pair = own.pair
    if look.scope == Unblinding.Scope.PAIRS:
        return PairUnblinding.objects.filter(pair=pair, user=own.annotator_id).exists()
    had_labels = any(a.first_labelled and a.first_labelled < look.seen for a in assignments if a is not own)
    was_gold = pair.first_gold is not None and pair.first_gold < look.seen
    if was_gold and (had_labels or pair.adjudication_id or pair.known_label or pair.origin == Origin.KNOWN):
        return True
    return had_labels and look.scope == Unblinding.Scope.LABELS
