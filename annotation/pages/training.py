"""A campaign's training and check pairs."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from annotation import access
from annotation.access import Right
from annotation.models import Pair
from annotation.pages.base import campaign_page, user_of
from annotation.services.training import known_answers, training


def known_pairs(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.MANAGE)

    def listed(purpose: str) -> list[dict[str, Any]]:
        known = training.listed(campaign, purpose).select_related("pair")
        return known_answers.shown(campaign, list(known), user_of(request))

    alike = campaign.corpus.campaigns.filter(task=campaign.task).order_by("name")
    context = {
        "training": listed(Pair.Purpose.TRAINING),
        "checks": listed(Pair.Purpose.CHECK),
        "sources": [other.name for other in alike if not known_answers.why_unlike(campaign, other)],
        "pass_mark": "" if campaign.pass_mark is None else f"{100 * campaign.pass_mark:g}",
        "check_rate": f"{100 * campaign.check_rate:g}",
    }
    return campaign_page(request, campaign, "training/known_pairs.html", "known-pairs", **context)
