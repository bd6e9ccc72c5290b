"""Campaigns of sources or topics: open one, label, look back, and adjudicate."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from annotation import access
from annotation.access import Right
from annotation.models import Campaign
from annotation.pages.base import corpus_page, user_of
from annotation.pages.labelling import desk
from annotation.services.labelling import cases


@login_required
def new_choice_campaign(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.MANAGE)
    named = corpus.documents.values_list
    return corpus_page(
        request,
        corpus,
        "task_types/new.html",
        "corpus",
        modalities=sorted(named("modality", flat=True).distinct()),
        groups=sorted(filter(None, named("group", flat=True).distinct()[:1000])),
    )


@login_required
def choose(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.LABEL)
    if "mine" in request.GET:
        return _desk(request, campaign, "review", "history", lists=(), chosen="mine")
    return _desk(request, campaign, "choose", "label")


@login_required
def settle(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.ADJUDICATE)
    chosen, lists = request.GET.get("list"), cases.LISTS
    return _desk(
        request, campaign, "review", "adjudicate", lists=lists, chosen=chosen if chosen in lists else lists[0]
    )


def _desk(request: HttpRequest, campaign: Campaign, template: str, tab: str, **context: Any) -> HttpResponse:
    if campaign.task == "pairs":
        return redirect(tab, campaign.name)
    return desk(request, campaign, f"choices/{template}.html", tab, **context)


urlpatterns = [
    path("corpora/<str:name>/new-choice-campaign", new_choice_campaign, name="new-choice-campaign"),
    path("campaigns/<str:name>/choose", choose, name="choose"),
    path("campaigns/<str:name>/settle", settle, name="settle"),
]
