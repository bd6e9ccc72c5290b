"""A participant's way through a crowd's link: arrival, consent, guidelines, work and a code."""

import secrets
from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone

from annotation.errors import Conflict, Forbidden, NotFound, Refused
from annotation.models import Assignment, Campaign, Crowd, CrowdMember, Original, Pair, Participant, User
from annotation.models.crowds import PROLIFIC_PID
from annotation.services.accounts import people
from annotation.services.crowds import links, prolific
from annotation.services.db.locks import locked
from annotation.services.labelling import queue
from annotation.services.ordering import adaptive
from annotation.services.training import training

Outcome = CrowdMember.Outcome

_CODE_FIELDS = {
    Outcome.COMPLETED: "code",
    Outcome.NO_CONSENT: "no_consent_code",
    Outcome.FAILED_TRAINING: "failed_training_code",
    Outcome.NO_WORK: "no_work_code",
}


class Arrival(NamedTuple):
    """Who the address says that a visitor is. The session keeps it, and nothing else until they answer."""

    platform_id: str
    study_id: str = ""
    session_id: str = ""
    is_prolific: bool = False
    is_signed: bool = False


def names_someone(crowd: Crowd, query: Mapping[str, str]) -> bool:
    return any(name in query for name in (crowd.id_parameter, "id", "prolific_token"))


def identify(crowd: Crowd, query: Mapping[str, str], earlier: Arrival | None) -> Arrival:
    """Read an address. `earlier` is who last came through this link in the same browser."""
    named = (query.get(crowd.id_parameter) or "").strip()
    if crowd.signed_study:
        if earlier and earlier.is_signed and earlier.platform_id == named:
            return earlier  # their token may have expired since
        token = query.get("prolific_token", "")
        ids = prolific.verified_ids(token, study=crowd.signed_study, path=links.path(crowd))
        return Arrival(_checked_id(ids[0]), ids[1][:100], ids[2][:100], is_prolific=True, is_signed=True)
    if "id" in query and not links.is_plain_word(named, 100):
        arrival = Arrival(_checked_id(query["id"].strip()))
    else:
        study, session = (query.get(name, "") for name in prolific.IDS[1:])
        study, session = (text if links.is_plain_word(text, 100) else "" for text in (study, session))
        arrival = Arrival(_checked_id(named), study, session, is_prolific=crowd.id_parameter == PROLIFIC_PID)
    before = find(crowd, earlier) if earlier else None
    is_under_way = before and before.started and before.outcome in ("", Outcome.FAILED_TRAINING)
    if before and is_under_way and before.folded_id != arrival.platform_id.lower():
        raise Forbidden("This browser has started the study under another id. Each person has one try.")
    return arrival


def _checked_id(text: str) -> str:
    if not text or "%" in text or "{" in text:
        raise Refused(
            "The address has no participant id in it. Open the study from the platform that sent you. "
            "To try it out, put any id in place of the placeholder."
        )
    if not links.is_plain_word(text, 100):
        raise Refused("A participant id has up to 100 letters from A to Z, digits and the signs - _ . @ + =")
    return text


def find(crowd: Crowd, arrival: Arrival) -> CrowdMember | None:
    member = crowd.members.select_related("user").filter(folded_id=arrival.platform_id.lower()).first()
    if member and member.user and not member.user.is_active:
        raise Forbidden("The researcher has ended your part in this study.", code="deactivated")
    return member


def has_room(crowd: Crowd) -> bool:
    """Whether a newcomer would get work. Nobody should sit through training to find that there is none."""
    campaign = crowd.campaign
    if not _has_place(crowd, campaign):
        return False
    return (
        campaign.batches.filter(is_live=True).exists()
        or campaign.pairs.filter(vacancy__isnull=False).exists()
        or campaign.assignments.filter(lease_ends__lt=timezone.now(), seat__isnull=False).exists()
        or adaptive.refill(campaign)
    )


def _has_place(crowd: Crowd, campaign: Campaign) -> bool:
    return crowd.is_open and campaign.is_open and links.places_taken(crowd) < crowd.cap


def answer_consent(*, crowd: Crowd, arrival: Arrival, agrees: bool) -> CrowdMember | None:
    """Enrol someone, or record that they declined. The first answer stands. None if there is no place."""
    with locked(crowd.campaign) as campaign:
        crowd = Crowd.objects.get(pk=crowd.pk)
        if member := find(crowd, arrival):
            return member
        if not _has_place(crowd, campaign):
            return None
        member = CrowdMember(
            crowd=crowd, folded_id=arrival.platform_id.lower(), quota=crowd.quota, **arrival._asdict()
        )
        if agrees:
            # The name is all that the rest of the product knows of them, so it owes nothing to their id.
            member.user = people.create(username=f"crowd-{secrets.token_hex(6)}", is_crowd=True)
            member.consent = crowd.consent
            member.save()
        else:
            _end(member, Outcome.NO_CONSENT)
        return member


def start(member: CrowdMember) -> None:
    """They have read the guidelines."""
    if member.user_id is None:
        raise Conflict("You declined to take part, so there is nothing to start.")
    with locked(member.crowd.campaign):
        CrowdMember.objects.filter(pk=member.pk, started=None).update(started=timezone.now())


def labelled(member: CrowdMember) -> int:
    own = Participant.objects.filter(campaign=member.crowd.campaign_id, annotator=member.user_id or 0)
    return own.values_list("labelled", flat=True).first() or 0


def may_have_unsent_labels(member: CrowdMember) -> bool:
    """Whether they were given work that the server has no answer to, while their quota is not full."""
    given = Assignment.objects.filter(campaign=member.crowd.campaign_id, annotator=member.user_id or 0)
    unanswered = given.filter(state__in=[Assignment.State.HELD, Assignment.State.EXPIRED])
    work = unanswered.exclude(pair__purpose=Pair.Purpose.TRAINING)
    return member.outcome in ("", Outcome.NO_WORK) and labelled(member) < member.quota and work.exists()


def finish_if_done(member: CrowdMember) -> CrowdMember:
    """Give them their outcome once the queue has nothing more for them. Only stored labels count."""
    user, campaign = member.user, member.crowd.campaign
    if (
        user is None
        or member.started is None
        or member.outcome in (Outcome.COMPLETED, Outcome.FAILED_TRAINING)
    ):
        return member
    seen = labelled(member)
    if seen < member.quota and (member.outcome or queue.claim(campaign=campaign, annotator=user, count=1)):
        return member
    with locked(campaign) as campaign:
        member = CrowdMember.objects.select_related("crowd", "user").get(pk=member.pk)
        stored = labelled(member)
        if member.outcome == Outcome.COMPLETED or stored < seen:  # another tab has finished, or undone
            return member
        if stored >= member.quota:  # also after "no work", if labels came late
            outcome = Outcome.COMPLETED
        elif training.round_of(campaign, user.pk).state == "failed":
            outcome = Outcome.FAILED_TRAINING
        else:
            outcome = Outcome.NO_WORK
        queue.give_back_locked(campaign, user)
        _end(member, outcome)
        return member


def _end(member: CrowdMember, outcome: CrowdMember.Outcome) -> None:
    member.outcome, member.finished = outcome, timezone.now()
    member.code = getattr(member.crowd, _CODE_FIELDS[outcome])
    member.save()


def of(user: User) -> CrowdMember | None:
    return CrowdMember.objects.select_related("crowd__campaign").filter(user=user).first()


def original(user: User, pk: int) -> Original:
    """A recording or PDF behind a text that this participant was shown. The corpus's others stay closed."""
    member, found = of(user), Original.objects.filter(pk=pk).first()
    if member and found:
        campaign, documents = member.crowd.campaign, found.documents.all()
        own = campaign.assignments.filter(annotator=user)
        is_a_side = Q(pair__segment_a__document__in=documents) | Q(pair__segment_b__document__in=documents)
        offered = documents.filter(
            corpus=campaign.corpus_id, modality__in=campaign.task_options.get("targets", [])
        )
        if own.filter(is_a_side | Q(pair__segment_a__document__group__in=offered.values("group"))).exists():
            return found
    raise NotFound(f"You have no original {pk}.")
