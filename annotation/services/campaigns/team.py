"""The people who label in a campaign, and setting someone's labels aside."""

from django.db.models import Q, QuerySet

from annotation.errors import Conflict, NotFound
from annotation.models import Assignment, Campaign, Participant, Role, User
from annotation.services import actions, task_types
from annotation.services.db.locks import locked
from annotation.services.gold import model_accounts, pairs, reapply
from annotation.services.gold.events import Cause, Change
from annotation.services.labelling import queue, unfinished
from annotation.services.ordering import adaptive


def members(campaign: Campaign) -> QuerySet[User]:
    """Those who have worked here, and those who are expected to."""
    invited = User.objects.filter(
        is_active=True, memberships__corpus=campaign.corpus_id, memberships__role=Role.ANNOTATOR
    )
    return User.objects.filter(Q(pk__in=campaign.participants.values("annotator")) | Q(pk__in=invited))


def named(campaign: Campaign, username: str) -> User:
    found = User.objects.named(username)
    if found is None or not members(campaign).contains(found):
        raise NotFound(f"The campaign {campaign.name} has no annotator {username!r}.")
    return found


def set_aside(*, campaign: Campaign, annotator: User, aside: bool, actor: User | None) -> None:
    """Their labels leave kappa and gold, and their pairs reopen. Nothing is deleted.

    A label that is brought back takes its seat again, unless another person has filled it meanwhile.
    """
    with locked(campaign) as campaign:
        if not aside:
            model_accounts.check_is_person(campaign, annotator)
        participant = pairs.participant(campaign, annotator)
        if participant.is_set_aside == aside:
            state = "are set aside already" if aside else "are not set aside"
            raise Conflict(f"The labels of {annotator.username} {state}.")
        queue.give_back_locked(campaign, annotator)
        Participant.objects.filter(pk=participant.pk).update(is_set_aside=aside)
        Assignment.objects.filter(campaign=campaign, annotator=annotator).update(is_set_aside=aside)
        done = f"{'set aside' if aside else 'brought back'} the labels of {annotator.username}"
        reapply.start(campaign, Change.by(actor, Cause.TEAM, done))
        adaptive.labels_changed(campaign)
        actions.record(actor, campaign.corpus_id, f"In {campaign.name}, {done}")


def set_aside_everywhere(*, annotator: User, actor: User | None) -> None:
    for campaign in Campaign.objects.filter(
        participants__annotator=annotator, participants__is_set_aside=False
    ):
        set_aside(campaign=campaign, annotator=annotator, aside=True, actor=actor)


def warning(campaign: Campaign) -> str:
    """What to tell an admin whose team is too small for the work that is left."""
    size = len(unfinished.able_annotators(campaign))
    if size >= campaign.overlap or not campaign.overlap_share or not campaign.is_open:
        return ""
    has_work = campaign.batches.filter(is_live=True).exists() or unfinished.labels_missing(campaign)
    if not has_work or unfinished.expects_newcomers(campaign):
        return ""
    return (
        f"The overlap is {campaign.overlap}, but the team has {size} annotator{'' if size == 1 else 's'}. "
        f"{task_types.of(campaign).noun.capitalize()}s stay unfinished until more people join, the overlap "
        "is lowered, or an adjudicator rules on them."
    )
