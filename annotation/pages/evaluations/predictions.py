"""Models' imported predictions, scored against the gold."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotation import access
from annotation.access import Right
from annotation.pages.base import quality_page, user_of
from annotation.services.evaluations import predictions


@login_required
def model_scores(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.RESEARCH)
    return quality_page(
        request, campaign, "evaluations/predictions.html", "model-scores", scores=predictions.scores(campaign)
    )


urlpatterns = [path("campaigns/<str:name>/predictions", model_scores, name="model-scores")]
