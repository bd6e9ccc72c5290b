"""The team, each annotator, training and check pairs, and comparisons with campaigns and models."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotation import access, charts
from annotation.access import Right
from annotation.models import Campaign, Pair
from annotation.pages.base import campaign_page, user_of
from annotation.services.labelling import judgments, labels
from annotation.services.quality import annotators, phases, predictions, training

_DIFFERENCES_SHOWN = 50
_SECTIONS = [
    ("quality", "Team", "manage", False),
    ("known-pairs", "Training and checks", "manage", False),
    ("other-campaigns", "Other campaigns", "research", True),
    ("model-scores", "Models", "research", True),
]


def _page(
    request: HttpRequest, campaign: Campaign, template: str, section: str, **context: Any
) -> HttpResponse:
    can = access.rights(user_of(request), campaign.corpus_id)
    sections = [
        (route, title)
        for route, title, right, needs_pairs in _SECTIONS
        if can[right] and (campaign.task == Campaign.Task.PAIRS or not needs_pairs)
    ]
    return campaign_page(
        request,
        campaign,
        f"quality/{template}.html",
        "quality",
        sections=sections,
        section=section,
        **context,
    )


@login_required
def team(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.MANAGE)
    return _page(
        request, campaign, "team", "quality", team=annotators.team(campaign), recent=annotators.RECENT
    )


@login_required
def annotator(request: HttpRequest, name: str, username: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.MANAGE)
    person = annotators.profile(campaign, annotators.named(campaign, username))

    def line(key: str, times: int = 1) -> Sequence[charts.Point]:
        return [(part["labels"], times * part[key]) for part in person["drift"] if part[key] is not None]

    titles = {
        "agreement": "Agreement with the others",
        "aligned": "Called aligned",
        "check_accuracy": "Checks right",
    }
    shares = {title: line(key, 100) for key, title in titles.items() if line(key)}
    pace = line("median_seconds")
    return _page(
        request,
        campaign,
        "annotator",
        "quality",
        person=person,
        detailed=annotators.DETAILED,
        shares_chart=shares
        and charts.lines(
            "Shares over time",
            shares,
            "Labels given",
            "%" if len(shares) > 1 else f"{min(shares)}, %",
            y_max=100,
        ),
        pace_chart=pace and charts.lines("Pace over time", {"Pace": pace}, "Labels given", "Median seconds"),
    )


@login_required
def known_pairs(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.MANAGE)

    def listed(purpose: str) -> list[tuple[Any, Any]]:
        known = training.active(campaign, purpose).select_related("pair__segment_a", "pair__segment_b")
        return [(answer, labels.decode(campaign, answer.label)) for answer in known]

    alike = campaign.corpus.campaigns.filter(task=campaign.task).order_by("name")
    return _page(
        request,
        campaign,
        "known_pairs",
        "known-pairs",
        training=listed(Pair.Purpose.TRAINING),
        checks=listed(Pair.Purpose.CHECK),
        sources=[other.name for other in alike if set(other.scale) <= set(campaign.scale)],
        pass_mark="" if campaign.pass_mark is None else f"{100 * campaign.pass_mark:g}",
        check_rate=f"{100 * campaign.check_rate:g}",
    )


@login_required
def other_campaigns(request: HttpRequest, name: str) -> HttpResponse:
    user = user_of(request)
    campaign = access.campaign(user, name, Right.RESEARCH)
    others = (
        campaign.corpus.campaigns.filter(task=Campaign.Task.PAIRS).exclude(pk=campaign.pk).order_by("name")
    )
    context: dict[str, Any] = {"others": others}
    if chosen := request.GET.get("with"):
        other = access.campaign(user, chosen, Right.RESEARCH)
        context |= {"other": other, "comparison": phases.compare(campaign, other)}
        context["differing"] = phases.differing(campaign, other).order_by("pk")[:_DIFFERENCES_SHOWN]
        for each in (campaign, other):
            judgments.note_look(campaign=each, user=user)
    return _page(request, campaign, "other_campaigns", "other-campaigns", **context)


@login_required
def model_scores(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.RESEARCH)
    return _page(request, campaign, "models", "model-scores", scores=predictions.scores(campaign))


urlpatterns = [
    path("campaigns/<str:name>/quality", team, name="quality"),
    path("campaigns/<str:name>/annotators/<str:username>", annotator, name="annotator"),
    path("campaigns/<str:name>/known-pairs", known_pairs, name="known-pairs"),
    path("campaigns/<str:name>/other-campaigns", other_campaigns, name="other-campaigns"),
    path("campaigns/<str:name>/predictions", model_scores, name="model-scores"),
]
