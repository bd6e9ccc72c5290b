"""The label, history and adjudication pages, which serve every task type."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotation import access
from annotation.access import Right
from annotation.models import Campaign, User
from annotation.pages.base import campaign_page, user_of
from annotation.pages.labelling import side_by_side
from annotation.services import task_types
from annotation.services.crowds import links, members
from annotation.services.labelling import cases


def label(request: HttpRequest, name: str) -> HttpResponse:
    return _workspace(request, access.campaign(user_of(request), name, Right.LABEL), "label")


def history(request: HttpRequest, name: str) -> HttpResponse:
    return _workspace(request, access.campaign(user_of(request), name, Right.LABEL), "history")


def adjudicate(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.ADJUDICATE)
    chosen, lists = request.GET.get("list"), list(cases.LISTS)
    if not campaign.predictions.exists():
        lists.remove("doubted")
    totals = {which: cases.total(campaign, which) for which in lists}
    if chosen not in lists:
        chosen = next((which for which in lists if totals[which] and which != "settled"), lists[0])
    return _workspace(request, campaign, "adjudicate", totals=totals, chosen=chosen)


def reader(request: HttpRequest, name: str) -> HttpResponse:
    """Gold blocks are read in their editor, and gold pairs in the document view."""
    campaign = access.campaign(user_of(request), name, Right.RESEARCH)
    if task_types.of(campaign).has_blocks:
        return _workspace(request, campaign, "reader")
    return side_by_side.reader(request, campaign)


def choose(request: HttpRequest, name: str) -> HttpResponse:
    """Redirect a released address of the label page or, with `?mine`, of the history."""
    access.campaign(user_of(request), name, Right.LABEL)
    return redirect("history" if "mine" in request.GET else "label", name)


def settle(request: HttpRequest, name: str) -> HttpResponse:
    """Redirect a released address of the adjudication page."""
    access.campaign(user_of(request), name, Right.ADJUDICATE)
    return redirect(reverse("adjudicate", args=[name], query=request.GET))


def _crowd_settings(user: User) -> dict[str, Any] | None:
    member = members.of(user) if user.is_crowd else None
    return {"quota": member.quota, "end": links.path(member.crowd)} if member else None


def _workspace(request: HttpRequest, campaign: Campaign, page: str, **context: Any) -> HttpResponse:
    """Render a page with the campaign's answer widget, whose template extends the page's."""
    task = task_types.of(campaign)
    widget, widget_settings = task.widget, task.widget_settings()
    can_label = access.rights(user_of(request), campaign.corpus_id)["label"]
    context["has_document_view"] = can_label and not task.why_not(task_types.Feature.SIDE_BY_SIDE)
    return campaign_page(
        request,
        campaign,
        f"answers/{widget}.html",
        page,
        page=f"labelling/{page}.html",
        widget_settings=widget_settings,
        guidelines=campaign.guidelines.filter(version=campaign.guidelines_version).first(),
        settings={
            "api": reverse("api:claim", args=[campaign.name]).removesuffix("/claim"),
            "isOpen": campaign.is_open,
            "leaseSeconds": campaign.lease_seconds,
            "guidelinesVersion": campaign.guidelines_version,
            "crowd": _crowd_settings(user_of(request)),
            "widget": widget,
            "widgetSettings": widget_settings,
        },
        **context,
    )
