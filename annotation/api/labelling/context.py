"""The segments around a pair's two sides."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint
from annotation.api.labelling.questions import Side
from annotation.services.labelling import context


class ContextQuery(serializers.Serializer):
    count = serializers.IntegerField(min_value=1, max_value=20, default=3, help_text="In each direction.")


class Neighbours(serializers.Serializer):
    segment_id = serializers.CharField()
    before = Side(many=True)
    after = Side(many=True)


class PairContext(serializers.Serializer):
    left = Neighbours()
    right = Neighbours()


class PairContextView(Endpoint):
    @extend_schema(parameters=[ContextQuery], responses=PairContext)
    def get(self, request: Request, name: str, pk: int) -> Response:
        """The segments before and after each side. An annotator may ask about their own pairs only."""
        campaign = self.campaign(name, Right.ENTER)
        query = self.query(ContextQuery)
        return Response(context.of_pair(campaign=campaign, user=self.user, pair_id=pk, **query))
