"""A campaign's training and check pairs."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotation import access
from annotation.access import Right
from annotation.models import Pair
from annotation.pages.base import quality_page, user_of
from annotation.services import task_types
from annotation.services.training import training


@login_required
def known_pairs(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.MANAGE)

    def listed(purpose: str) -> list[tuple[Any, Any]]:
        known = training.active(campaign, purpose).select_related("pair__segment_a", "pair__segment_b")
        return [(answer, task_types.of(campaign).decode(answer.label)) for answer in known]

    alike = campaign.corpus.campaigns.filter(task=campaign.task).order_by("name")
    return quality_page(
        request,
        campaign,
        "quality/known_pairs.html",
        "known-pairs",
        training=listed(Pair.Purpose.TRAINING),
        checks=listed(Pair.Purpose.CHECK),
        sources=[other.name for other in alike if set(other.scale) <= set(campaign.scale)],
        pass_mark="" if campaign.pass_mark is None else f"{100 * campaign.pass_mark:g}",
        check_rate=f"{100 * campaign.check_rate:g}",
    )


urlpatterns = [path("campaigns/<str:name>/known-pairs", known_pairs, name="known-pairs")]
