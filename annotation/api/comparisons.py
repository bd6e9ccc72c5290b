"""A campaign beside another, or beside a model's predictions."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, page_of, paged
from annotation.services.labelling import judgments
from annotation.services.quality import phases, predictions


class Feed(serializers.Serializer):
    target = serializers.CharField(help_text="A campaign's name. A new one is opened with the four grades.")
    yeses = serializers.ChoiceField(
        phases.YESES, default="gold", help_text="`any` adds undecided pairs that anyone called aligned."
    )


class Fed(serializers.Serializer):
    target = serializers.CharField()
    is_new = serializers.BooleanField()
    added = serializers.IntegerField()
    present = serializers.IntegerField(help_text="Yeses that the target had already.")


class CampaignComparison(serializers.Serializer):
    campaigns = serializers.ListField(child=serializers.DictField(), help_text="Each one's totals and hours.")
    shared = serializers.IntegerField(help_text="Pairs that are gold in both.")
    alignment = serializers.DictField(help_text="Agreement on aligned or not.")
    labels = serializers.DictField(allow_null=True, help_text="Agreement on labels, if the scales are equal.")
    matrix = serializers.DictField()


class DifferingPair(serializers.Serializer):
    segment_a = serializers.CharField(source="segment_a.key")
    segment_b = serializers.CharField(source="segment_b.key")
    label = serializers.CharField()  # type: ignore[assignment]
    other = serializers.CharField()


class ModelScore(serializers.Serializer):
    model = serializers.CharField()
    predictions = serializers.IntegerField()
    with_gold = serializers.IntegerField()
    labels = serializers.DictField(help_text="Agreement with the gold: n, raw, kappa, kappa_linear.")
    precision = serializers.FloatField(allow_null=True)
    recall = serializers.FloatField(allow_null=True)
    f1 = serializers.FloatField(allow_null=True)
    auc = serializers.FloatField(allow_null=True)
    matrix = serializers.DictField(help_text="The gold in rows, the model in columns.")


class ModelName(serializers.Serializer):
    model = serializers.CharField()


class FeedView(Endpoint):
    @extend_schema(request=Feed, responses=Fed)
    def post(self, request: Request, name: str) -> Response:
        """Queue this campaign's aligned pairs in another. Repeat it as more arrive."""
        source = access.campaign(self.user, name, Right.MANAGE)
        return Response(phases.feed(source=source, actor=self.user, **self.body(Feed)))


class CompareCampaignsView(Endpoint):
    @extend_schema(responses=CampaignComparison)
    def get(self, request: Request, name: str, other: str) -> Response:
        """Two campaigns' gold on the pairs that both have decided, and what each cost."""
        first, second = (access.campaign(self.user, each, Right.RESEARCH) for each in (name, other))
        return Response(phases.compare(first, second))


class DifferingPairsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(DifferingPair))
    def get(self, request: Request, name: str, other: str) -> Response:
        """The pairs on which two campaigns' gold differs."""
        first, second = (access.campaign(self.user, each, Right.RESEARCH) for each in (name, other))
        rows: Any = phases.differing(first, second)
        for campaign in (first, second):
            judgments.note_look(campaign=campaign, user=self.user)
        return Response(
            page_of(rows, self.query(PageQuery), lambda found: DifferingPair(found, many=True).data)
        )


class ModelScoresView(Endpoint):
    @extend_schema(responses=paged(ModelScore))
    def get(self, request: Request, name: str) -> Response:
        """Each model's imported predictions, scored against the people's gold."""
        campaign = access.campaign(self.user, name, Right.RESEARCH)
        return Response({"results": predictions.scores(campaign), "next": None})


class RemovePredictionsView(Endpoint):
    @extend_schema(request=ModelName, responses={204: None})
    def post(self, request: Request, name: str) -> Response:
        """Remove one model's predictions."""
        campaign = access.campaign(self.user, name, Right.MANAGE)
        predictions.remove(campaign=campaign, actor=self.user, **self.body(ModelName))
        return Response(status=204)


urlpatterns = [
    path("campaigns/<str:name>/feed", FeedView.as_view(), name="feed"),
    path(
        "campaigns/<str:name>/compare/<str:other>", CompareCampaignsView.as_view(), name="compare-campaigns"
    ),
    path(
        "campaigns/<str:name>/compare/<str:other>/pairs", DifferingPairsView.as_view(), name="differing-pairs"
    ),
    path("campaigns/<str:name>/predictions/scores", ModelScoresView.as_view(), name="prediction-scores"),
    path(
        "campaigns/<str:name>/predictions/remove", RemovePredictionsView.as_view(), name="remove-predictions"
    ),
]
