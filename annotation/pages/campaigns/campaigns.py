"""Open a campaign, follow it, and change its rules."""

from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse

from annotation import access, charts
from annotation.access import Right
from annotation.models import Campaign, Job
from annotation.pages.base import campaign_page, corpus_page, number_in, user_of
from annotation.services import task_types
from annotation.services.campaigns import lacks, progress, team
from annotation.services.corpora import search
from annotation.services.gold import pace
from annotation.services.labelling import own_progress
from annotation.services.ordering import recall
from annotation.services.runs import runs
from annotation.templatetags.display import label

LONG_HOURS = 8  # of labelling for one annotator; beyond it, the form recommends the adaptive order


def new_campaign(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.MANAGE)
    ready = runs.ready(corpus)
    run = ready.filter(pk=number_in(request, "run")).first() or ready.last()
    hours = pace.of(campaign__corpus=corpus).hours(run.candidate_count if run else 0)
    context = {"run": run, "rules": Campaign(), "noun": "pair", "hours": hours, "is_long": hours > LONG_HOURS}
    modalities = sorted(corpus.documents.values_list("modality", flat=True).distinct())
    return corpus_page(request, corpus, "campaigns/new.html", "corpus", modalities=modalities, **context)


def new_choice_campaign(request: HttpRequest, name: str) -> HttpResponse:
    """The form for a campaign of sources or topics."""
    corpus = access.corpus(user_of(request), name, Right.MANAGE)
    modalities = sorted(corpus.documents.values_list("modality", flat=True).distinct())
    context = {"modalities": modalities, "groups": search.values_of(corpus, "group")}
    return corpus_page(request, corpus, "task_types/new.html", "corpus", **context)


def overview(request: HttpRequest, name: str) -> HttpResponse:
    user = user_of(request)
    campaign = access.campaign(user, name, Right.ENTER)
    summary = progress.summary(campaign)
    by_label = {label(name): count for name, count in summary["labels"].items()}
    counted = f"Gold {task_types.of(campaign).noun}s"
    job = Job.objects.filter(subject=campaign.subject, is_quick=False).order_by("pk").last()
    is_merging = campaign.merged.filter(merged_answers=None).exists()
    has_estimate = campaign.audits.exists() and not summary["rules_pending"] and not is_merging
    context = {
        "summary": summary,
        "to_adjudicate": summary["disputed"] + summary["skipped"],
        "estimate": recall.report(campaign)["estimate"] if has_estimate else None,
        "own": own_progress.of(campaign, user.pk, []),
        "warning": team.warning(campaign),
        "lack": partial(lacks.of, campaign),  # annotators' pages never call it
        "team": campaign.participants.select_related("annotator").order_by("annotator__username"),
        "chart": charts.bars(f"{counted} per label", by_label, "Label", counted),
        "job": job if job and job.state != Job.State.DONE else None,
    }
    return campaign_page(request, campaign, "campaigns/overview.html", "campaign", **context)


def campaign_settings(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.MANAGE)
    hours = pace.of(campaign=campaign).hours(progress.summary(campaign)["pairs_queued"])
    context: dict[str, Any] = {
        "rules": campaign,
        "run": campaign.run,
        "hours": hours,
        "is_long": hours > LONG_HOURS,
    }
    alike = campaign.corpus.campaigns.filter(task=campaign.task, merged_into=None).exclude(pk=campaign.pk)
    context["alike"] = alike.order_by("name")
    if task_types.Feature.ORDERING in task_types.of(campaign).features:
        context["other_runs"] = runs.ready(campaign.corpus).exclude(pk=campaign.run_id or 0).reverse()
    return campaign_page(request, campaign, "campaigns/settings.html", "campaign-settings", **context)
