"""Open a campaign, and change its rules."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from annotation import access
from annotation.access import Right
from annotation.models import Campaign
from annotation.pages.base import campaign_page, corpus_page, number_in, user_of
from annotation.services import task_types
from annotation.services.campaigns import progress
from annotation.services.corpora import search
from annotation.services.gold import pace
from annotation.services.runs import runs


def new_campaign(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.MANAGE)
    ready = runs.ready(corpus)
    run = ready.filter(pk=number_in(request, "run")).first() or ready.last()
    hours = pace.of(campaign__corpus=corpus).hours(run.candidate_count if run else 0)
    is_long, is_empty = hours > pace.LONG_HOURS, run is not None and not run.candidate_count
    rules = Campaign(order=Campaign.Order.ADAPTIVE) if is_long or is_empty else Campaign()
    context = {"run": run, "rules": rules, "noun": "pair", "hours": hours, "is_long": is_long}
    modalities = sorted(corpus.documents.values_list("modality", flat=True).distinct())
    return corpus_page(request, corpus, "campaigns/new.html", "corpus", modalities=modalities, **context)


def new_choice_campaign(request: HttpRequest, name: str) -> HttpResponse:
    """The form for a campaign of sources or topics."""
    corpus = access.corpus(user_of(request), name, Right.MANAGE)
    modalities = sorted(corpus.documents.values_list("modality", flat=True).distinct())
    context = {"modalities": modalities, "groups": search.values_of(corpus, "group")}
    return corpus_page(request, corpus, "task_types/new.html", "corpus", **context)


def campaign_settings(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.MANAGE)
    hours = pace.of(campaign=campaign).hours(progress.summary(campaign)["pairs_queued"])
    context: dict[str, Any] = {
        "rules": campaign,
        "run": campaign.run,
        "hours": hours,
        "is_long": hours > pace.LONG_HOURS,
    }
    alike = campaign.corpus.campaigns.filter(task=campaign.task, merged_into=None).exclude(pk=campaign.pk)
    context["alike"] = alike.order_by("name")
    if task_types.Feature.ORDERING in task_types.of(campaign).features:
        context["other_runs"] = runs.ready(campaign.corpus).exclude(pk=campaign.run_id or 0).reverse()
    return campaign_page(request, campaign, "campaigns/settings.html", "campaign-settings", **context)
