"""A campaign's gold beside another's."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from annotation import access
from annotation.access import Right
from annotation.pages.base import campaign_page, user_of
from annotation.services import task_types
from annotation.services.agreement import compare_campaigns

_MAX_DIFFERENCES = 50


def other_campaigns(request: HttpRequest, name: str) -> HttpResponse:
    user = user_of(request)
    campaign = access.campaign(user, name, Right.RESEARCH)
    tasks = task_types.having(task_types.Feature.COMPARISON)
    others = campaign.corpus.campaigns.filter(task__in=tasks).exclude(pk=campaign.pk).order_by("name")
    context: dict[str, Any] = {"others": others}
    if chosen := request.GET.get("with"):
        other = access.campaign(user, chosen, Right.RESEARCH)
        context |= {"other": other, "comparison": compare_campaigns.compare(campaign, other)}
        differing = compare_campaigns.differing(campaign, other, user)
        context["differing"] = differing.order_by("pk")[:_MAX_DIFFERENCES]
    return campaign_page(request, campaign, "agreement/compare_campaigns.html", "other-campaigns", **context)
