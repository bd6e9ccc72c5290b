"""A campaign's guidelines, in any version, with an editor for admins."""

from django.http import HttpRequest, HttpResponse

from annotation import access
from annotation.access import Right
from annotation.pages.base import campaign_page, number_in, user_of
from annotation.services.campaigns import guidelines, wording


def guidelines_page(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.ENTER)
    shown = guidelines.version(campaign, number_in(request, "version"))
    question, scheme = wording.as_of(campaign, shown)
    context = {
        "question": question,
        "scheme": scheme,
        "guidelines": shown,
        "is_latest": shown.version == campaign.guidelines_version,
        "versions": campaign.guidelines.order_by("-version").values("version", "created"),
    }
    return campaign_page(request, campaign, "campaigns/guidelines.html", "guidelines", **context)
