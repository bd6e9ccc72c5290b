"""How the team and each annotator are doing."""

from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse

from annotation import access, charts
from annotation.access import Right
from annotation.pages.base import campaign_page, user_of
from annotation.services.agreement import annotators
from annotation.services.campaigns import team


def team_page(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.MANAGE)
    context = {"team": annotators.summaries(campaign), "recent": annotators.RECENT_LABELS}
    return campaign_page(request, campaign, "agreement/annotators.html", "quality", **context)


def annotator(request: HttpRequest, name: str, username: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.MANAGE)
    person = annotators.profile(campaign, team.named(campaign, username))

    def line(key: str, times: int = 1) -> Sequence[charts.Point]:
        return [(part["labels"], times * part[key]) for part in person["drift"] if part[key] is not None]

    titles = {
        "agreement": "Agreement with the others",
        "aligned": "Called aligned",
        "check_accuracy": "Checks right",
    }
    shares = {title: line(key, 100) for key, title in titles.items() if line(key)}
    pace = line("median_seconds")
    unit = f"{min(shares)}, %" if len(shares) == 1 else "%"
    context = {
        "person": person,
        "detailed": annotators.PROFILE_LABELS,
        "shares_chart": shares and charts.lines("Shares over time", shares, "Labels given", unit, y_max=100),
        "pace_chart": pace
        and charts.lines("Pace over time", {"Pace": pace}, "Labels given", "Median seconds"),
    }
    return campaign_page(request, campaign, "agreement/annotator.html", "quality", **context)
