"""Where people judge pairs: label, look back, and adjudicate."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from annotation import access
from annotation.access import Right
from annotation.models import Campaign
from annotation.pages.base import campaign_page, user_of
from annotation.services.labelling import cases


@login_required
def label(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.LABEL)
    if campaign.task != "pairs":
        return redirect("choose", name)
    return desk(request, campaign, "labelling/label.html", "label")


@login_required
def history(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.LABEL)
    if campaign.task != "pairs":
        return redirect(f"{reverse('choose', args=[name])}?mine")
    return desk(request, campaign, "labelling/history.html", "history")


@login_required
def adjudicate(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.ADJUDICATE)
    if campaign.task != "pairs":
        return redirect("settle", name)
    chosen = request.GET.get("list")
    lists = cases.LISTS
    return desk(
        request,
        campaign,
        "labelling/adjudicate.html",
        "adjudicate",
        lists=lists,
        chosen=chosen if chosen in lists else lists[0],
    )


def desk(request: HttpRequest, campaign: Campaign, template: str, tab: str, **context: Any) -> HttpResponse:
    """A page built on labelling/desk.html, with the settings that its scripts read."""
    is_pairs = campaign.task == "pairs"
    scale = campaign.scale if is_pairs else []
    may_compare = is_pairs and access.rights(user_of(request), campaign.corpus_id)["label"]
    return campaign_page(
        request,
        campaign,
        template,
        tab,
        scale=[(label.name, label.description) for label in campaign.scheme.labels if is_pairs],
        guidelines=campaign.guidelines.filter(version=campaign.guidelines_version).first(),
        settings={
            "api": reverse("api:claim", args=[campaign.name]).removesuffix("/claim"),
            "compare": reverse("compare", args=[campaign.name]) if may_compare else "",
            "scale": scale,
            "leaseSeconds": campaign.lease_seconds,
            "guidelinesVersion": campaign.guidelines_version,
            "task": campaign.task,
            "several": campaign.task_options.get("several", True),
        },
        **context,
    )


urlpatterns = [
    path("campaigns/<str:name>/label", label, name="label"),
    path("campaigns/<str:name>/history", history, name="history"),
    path("campaigns/<str:name>/adjudicate", adjudicate, name="adjudicate"),
]
