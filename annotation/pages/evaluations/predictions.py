"""Models' imported predictions, scored against the gold."""

from django.http import HttpRequest, HttpResponse

from annotation import access
from annotation.access import Right
from annotation.pages.base import quality_page, user_of
from annotation.services.evaluations import predictions


def model_scores(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.RESEARCH)
    context = {"scores": predictions.scores(campaign)}
    return quality_page(request, campaign, "evaluations/predictions.html", "model-scores", **context)
