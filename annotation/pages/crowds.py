"""The page behind a crowd's link, and the admin's page for it."""

from typing import Any

from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render

from annotation import access, downloads
from annotation.access import Right
from annotation.api.accounts.people import full_address
from annotation.api.crowds import described
from annotation.errors import Forbidden, Refused
from annotation.models import Crowd, CrowdMember
from annotation.pages.base import campaign_page, user_of
from annotation.services import task_types
from annotation.services.campaigns import guidelines
from annotation.services.crowds import approval, links, members, prolific
from annotation.services.crowds.members import Arrival, Outcome

_ARRIVAL = "crowd_arrival"  # in the session: the link's secret, then an `Arrival`


@login_not_required
def entrance(request: HttpRequest, secret: str) -> HttpResponse:
    """Every step but the work itself. Opening the link stores no account, so previews take no place."""
    crowd, arrival = links.find(secret), _remembered(request, secret)
    has_arrived = members.names_someone(crowd, request.GET.dict())
    if has_arrived:
        arrival = members.identify(crowd, request.GET.dict(), arrival)
    if arrival is None:
        raise Refused(
            "Open the study from the platform that sent you, so that the address holds your participant id. "
            "If you did, allow cookies for this site."
        )
    member, step = members.find(crowd, arrival), request.POST.get("step")
    if member is None and crowd.signed_study and not arrival.is_signed:
        raise Forbidden("This study now needs Prolific's signed link. Open it again from Prolific.")
    if step in ("agree", "decline"):
        member = members.answer_consent(crowd=crowd, arrival=arrival, agrees=step == "agree")
    _remember(request, secret, arrival, member)
    if member and step == "start":
        members.start(member)
    # The label page sends whatever this browser still holds, before an outcome is decided.
    if member and (step == "start" or (has_arrived and members.may_have_unsent_labels(member))):
        return redirect("label", crowd.campaign.name)
    if has_arrived or request.method == "POST":
        return redirect(links.path(crowd))
    return _step(request, crowd, arrival, member and members.finish_if_done(member))


def _remembered(request: HttpRequest, secret: str) -> Arrival | None:
    stored = request.session.get(_ARRIVAL)
    return Arrival(*stored[1:]) if stored and stored[0] == secret else None


def _remember(request: HttpRequest, secret: str, arrival: Arrival, member: CrowdMember | None) -> None:
    if member and member.user and request.user != member.user:
        auth.login(request, member.user)  # first, as it may empty the session
    if _remembered(request, secret) != arrival:
        request.session[_ARRIVAL] = [secret, *arrival]


def _step(request: HttpRequest, crowd: Crowd, arrival: Arrival, member: CrowdMember | None) -> HttpResponse:
    def page(name: str, **context: Any) -> HttpResponse:
        campaign = crowd.campaign
        task = task_types.of(campaign)
        frame = {
            "campaign": campaign,
            "task": task,
            "noun": task.noun,
            "is_for_crowd": True,
            "member": member,
        }
        frame["corpus"] = campaign.corpus
        return render(request, f"crowds/{name}.html", frame | context)

    def end(outcome: str, code: str, **context: Any) -> HttpResponse:
        back = prolific.completion_link(code) if arrival.is_prolific else ""
        return page("end", outcome=outcome, code=code, back=back, **context)

    if member is None:
        if members.has_room(crowd):
            return page("consent", consent=crowd.consent, quota=crowd.quota)
        return end(Outcome.NO_WORK, crowd.no_work_code)
    if member.outcome:
        return end(member.outcome, member.code, labelled=members.labelled(member))
    if member.started is None:
        return page("guidelines", guidelines=guidelines.version(crowd.campaign))
    return page("resume", labelled=members.labelled(member))


def own_entrance(request: HttpRequest) -> HttpResponse:
    """The start page of someone who came through a crowd's link."""
    member = members.of(user_of(request))
    if member is None:
        raise Forbidden("The study that you took part in has been removed.")
    fields = (getattr(member, name) for name in Arrival._fields)
    _remember(request, member.crowd.secret, Arrival(*fields), member)
    return redirect(links.path(member.crowd))


def manage(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.MANAGE)
    crowd, table = links.of(campaign), approval.rows(campaign)
    context = {
        "crowd": crowd or Crowd(consent=links.DEFAULT_CONSENT),
        "status": crowd and described(crowd, full_address(request, "")),
        "table": table,
        "completed": [row["platform_id"] for row in table if row["outcome"] == Outcome.COMPLETED],
    }
    return campaign_page(request, campaign, "crowds/manage.html", "crowd", **context)


def table_file(request: HttpRequest, name: str) -> StreamingHttpResponse:
    campaign = access.campaign(user_of(request), name, Right.MANAGE)
    text = approval.as_csv(approval.rows(campaign))
    return downloads.download(iter([text.encode()]), f"{campaign.name}-participants.csv", "text/csv")
