"""What every page shares: the frame around a corpus or a campaign, with the tabs that this person may use."""

from typing import Any, cast

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation import access
from annotation.models import Campaign, Corpus, User
from annotation.pages import tabs
from annotation.services import task_types


def user_of(request: HttpRequest) -> User:
    """The person who is logged in. The middleware has sent everyone else to the login page."""
    return cast(User, request.user)


def corpus_page(
    request: HttpRequest, corpus: Corpus, template: str, tab: str, **context: Any
) -> HttpResponse:
    can = access.rights(user_of(request), corpus.pk)
    frame = {"corpus": corpus, "can": can, "tab": tab, "tab_owner": corpus.name}
    return render(request, template, {**frame, **tabs.links(tabs.CORPUS, tab, can), **context})


def campaign_page(
    request: HttpRequest, campaign: Campaign, template: str, tab: str, **context: Any
) -> HttpResponse:
    can = access.rights(user_of(request), campaign.corpus_id)
    task = task_types.of(campaign)
    frame = {"corpus": campaign.corpus, "campaign": campaign, "can": can, "tab": tab}
    frame |= {"task": task, "noun": task.noun, "tab_owner": campaign.name}
    models = campaign.participants.filter(annotator__is_model=True, is_set_aside=False)
    frame["models"] = list(models.values_list("annotator__username", flat=True))
    if user_of(request).is_crowd:
        frame |= {**tabs.links(tabs.CROWD, tab, {"label": True}), "models": [], "is_for_crowd": True}
    else:
        frame |= tabs.links(tabs.CAMPAIGN, tab, can, task)
    return render(request, template, {**frame, **context})


def number_in(request: HttpRequest, name: str, default: int = 0) -> int:
    """A whole number from the query string. A mangled link falls back to the default."""
    text = request.GET.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else default
