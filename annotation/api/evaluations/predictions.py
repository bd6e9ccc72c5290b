"""Models' imported predictions, scored against the gold."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, paged
from annotation.services.evaluations import predictions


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


class ModelScoresView(Endpoint):
    @extend_schema(responses=paged(ModelScore))
    def get(self, request: Request, name: str) -> Response:
        """Each model's imported predictions, scored against the people's gold."""
        campaign = self.campaign(name, Right.RESEARCH)
        return Response({"results": predictions.scores(campaign), "next": None})


class RemovePredictionsView(Endpoint):
    @extend_schema(request=ModelName)
    def post(self, request: Request, name: str) -> Response:
        """Remove one model's predictions."""
        campaign = self.campaign(name, Right.MANAGE)
        predictions.remove(campaign=campaign, actor=self.user, **self.body(ModelName))
        return Response(status=204)
