"""The segments around a pair's two sides."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.access import Right
from annotation.api.base import LARGEST_ID, Endpoint
from annotation.api.sides import Side, sides
from annotation.errors import NotFound
from annotation.models import Segment


class ContextQuery(serializers.Serializer):
    count = serializers.IntegerField(min_value=1, max_value=20, default=3, help_text="In each direction.")


class Neighbours(serializers.Serializer):
    segment_id = serializers.CharField()
    before = Side(many=True)
    after = Side(many=True)


class PairContext(serializers.Serializer):
    left = Neighbours()
    right = Neighbours()


def _neighbours(row_id: int, count: int) -> dict[str, Any]:
    segment = Segment.objects.get(pk=row_id)
    document = Segment.objects.active().filter(document=segment.document_id).values_list("pk", flat=True)
    before = list(document.filter(position__lt=segment.position).order_by("-position")[:count])
    after = list(document.filter(position__gt=segment.position).order_by("position")[:count])
    shown = sides(before + after)
    return {
        "segment_id": segment.key,
        "before": [shown[pk] for pk in reversed(before)],
        "after": [shown[pk] for pk in after],
    }


class PairContextView(Endpoint):
    @extend_schema(parameters=[ContextQuery], responses=PairContext)
    def get(self, request: Request, name: str, pk: int) -> Response:
        """The segments before and after each side. An annotator may ask about their own pairs only."""
        campaign = access.campaign(self.user, name, Right.ENTER)
        can = access.rights(self.user, campaign.corpus_id)
        pairs = campaign.pairs.filter(pk=min(pk, LARGEST_ID))
        if not (can["adjudicate"] or can["research"]):
            pairs = pairs.filter(assignments__annotator=self.user)
        if (pair := pairs.first()) is None:
            raise NotFound(f"You have no pair {pk} in {campaign.name}.")
        left, right = (_neighbours(row_id, **self.query(ContextQuery)) for row_id in pair.sides)
        return Response({"left": left, "right": right})


urlpatterns = [
    path("campaigns/<str:name>/pairs/<int:pk>/context", PairContextView.as_view(), name="pair-context")
]
