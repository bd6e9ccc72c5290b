"""Who could see which labels, and when. A label given after its author saw another stays out of kappa.

Every service that shows someone other people's labels, or the gold, takes a `viewer` and tells this module
first. On the command line there is no viewer.
"""

from collections.abc import Iterable, Sequence

from django.utils import timezone

from annotation import access
from annotation.models import Assignment, Campaign, Pair, Unblinding, User
from annotation.services.db import raw_sql
from annotation.services.db.locks import locked
from annotation.services.gold import pairs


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
    """The viewer can see everyone's labels on these pairs, as an adjudicator does.

    Where they could still label one, an assignment that holds no seat keeps that label out of kappa too.
    """
    own = Assignment.objects.filter(pair__in=shown, annotator=viewer)
    vacant = {pair.pk for pair in shown if pair.vacancy is not None}
    if vacant and not access.rights(viewer, campaign.corpus_id)["label"]:
        vacant.clear()
    if vacant or own.filter(saw_others=False).exists():
        with locked(campaign):
            pairs.participant(campaign, viewer)
            Assignment.objects.bulk_create(
                Assignment(campaign=campaign, pair_id=pk, annotator=viewer, state=Assignment.State.EXPIRED)
                for pk in vacant - set(own.values_list("pair", flat=True))
            )
            own.update(saw_others=True)


def has_seen_others(own: Assignment, assignments: Sequence[Assignment]) -> bool:
    """Whether the annotator could have seen another's label on this pair, among all of its assignments."""
    if own.saw_others or own.first_labelled is None:
        return own.saw_others
    labelled = [a.first_labelled for a in assignments if a is not own and a.first_labelled]
    looks = raw_sql.select(Unblinding, "campaign_id = %s AND user_id = %s", own.campaign_id, own.annotator_id)
    return any(max(first, own.first_labelled) < look.seen for look in looks for first in labelled)
