"""A campaign's models: running them, and their labels against the people's."""

from collections import defaultdict
from typing import Any

from django.http import HttpRequest, HttpResponse

from annotation import access
from annotation.access import Right
from annotation.models import Campaign, ChatEndpoint, Job
from annotation.pages.base import campaign_page, user_of
from annotation.services.agreement import agreement
from annotation.services.evaluations import predictions
from annotation.services.labelling import cases
from annotation.services.model_runs import model_runs


def model_scores(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.RESEARCH)
    latest = agreement.latest(campaign=campaign)
    context = {
        "latest": latest,
        "listed": _by_model(campaign, latest.stored.report if latest.stored else {}),
        "endpoints": ChatEndpoint.objects.order_by("name"),
        "doubted": cases.total(campaign, "doubted"),
    }
    return campaign_page(request, campaign, "evaluations/predictions.html", "model-scores", **context)


def _by_model(campaign: Campaign, report: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    found: dict[str, dict[str, Any]] = defaultdict(lambda: {"people": []})
    for setup in campaign.model_setups.all():
        state = model_runs.describe(setup)
        found[setup.name] |= {"run": state, "job": Job.objects.filter(pk=state["job"]).first()}
    for row in report.get("models", ()):
        found[row["model"]]["people"].append(row)
    parts = {"score": predictions.scores(campaign), "test": report.get("model_tests", ())}
    for key, rows in (parts | {"assisted": report.get("assisted", ())}).items():
        for row in rows:
            found[row["model"]][key] = row
    return sorted(found.items())
