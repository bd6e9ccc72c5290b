"""Open pairs that the queue will not finish by itself, so that none of them waits unseen."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db.models import Case, Count, F, Q, QuerySet, When

from annotation.models import Assignment, Campaign, Crowd, CrowdMember, Pair, Role, User
from annotation.services.training import training


def able_annotators(campaign: Campaign) -> list[int]:
    """The row ids of those who can be handed work, up to as many as one pair needs."""
    return list(islice(_able_annotators(campaign), campaign.overlap))


def _able_annotators(campaign: Campaign) -> Iterator[int]:
    """Admins may label too, but are expected to only once they have started."""

    def has_role(role: str) -> Q:
        return Q(pk__in=campaign.corpus.memberships.filter(role=role).values("user"))

    has_started = Q(pk__in=campaign.participants.values("annotator"))
    is_admin = has_role(Role.ADMIN) | Q(is_server_admin=True)
    in_crowd = Q(pk__in=CrowdMember.objects.filter(crowd__campaign=campaign, outcome="").values("user"))
    people = User.objects.filter(
        has_role(Role.ANNOTATOR) | (is_admin & has_started) | in_crowd, is_active=True
    )
    people = people if campaign.seats_models else people.filter(is_model=False)
    people = people.exclude(pk__in=campaign.participants.filter(is_set_aside=True).values("annotator"))
    for row_id in people.order_by("pk").values_list("pk", flat=True):
        if campaign.pass_mark is None or training.round_of(campaign, row_id).state != "failed":
            yield row_id


def expects_newcomers(campaign: Campaign) -> bool:
    """Whether a crowd's link still lets people in."""
    crowds = Crowd.objects.filter(campaign=campaign, is_open=True).alias(taken=Count("members__user"))
    return campaign.is_open and crowds.filter(taken__lt=F("cap")).exists()


def skipped(campaign: Campaign) -> QuerySet[Pair]:
    """Someone skipped these. Others may still finish them, but a small team cannot."""
    return _open(campaign).filter(pk__in=_skips(campaign))


def stuck(campaign: Campaign) -> QuerySet[Pair]:
    """Nobody skipped these, but too few people are left for them, or the campaign is closed."""
    able = able_annotators(campaign) if campaign.is_open else []
    if len(able) == campaign.overlap or expects_newcomers(campaign):
        return Pair.objects.none()
    is_counted = Q(assignments__seat__isnull=False, assignments__lease_ends=None)
    by_those_gone = Count("assignments", filter=is_counted & ~Q(assignments__annotator__in=able))
    needed = Case(When(lot__lt=campaign.overlap_share, then=campaign.overlap), default=1)
    found = _open(campaign).exclude(pk__in=_skips(campaign)).alias(given=by_those_gone, needed=needed)
    return found.filter(needed__gt=F("given") + len(able))


def withdrawn(campaign: Campaign) -> QuerySet[Pair]:
    """These lost a segment before they were finished."""
    return campaign.work_pairs.filter(status=Pair.Status.OPEN, is_withdrawn=True)


def labels_missing(campaign: Campaign) -> int:
    """How many more labels the started pairs need."""
    started = _open(campaign)
    sizes = started.aggregate(all=Count("pk"), full=Count("pk", filter=Q(lot__lt=campaign.overlap_share)))
    given = Assignment.objects.counted().filter(pair__in=started, lease_ends=None).count()
    return max(sizes["all"] + sizes["full"] * (campaign.overlap - 1) - given, 0)


def _open(campaign: Campaign) -> QuerySet[Pair]:
    return campaign.work_pairs.filter(status=Pair.Status.OPEN, is_withdrawn=False)


def _skips(campaign: Campaign) -> QuerySet[Assignment, Any]:
    return campaign.assignments.filter(state=Assignment.State.SKIPPED).values("pair")
