"""Two campaigns' gold, compared."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, paged
from annotation.services.agreement import compare_campaigns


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


class CompareCampaignsView(Endpoint):
    @extend_schema(responses=CampaignComparison)
    def get(self, request: Request, name: str, other: str) -> Response:
        """Two campaigns' gold on the pairs that both have decided, and what each cost."""
        first, second = (self.campaign(each, Right.RESEARCH) for each in (name, other))
        return Response(compare_campaigns.compare(first, second))


class DifferingPairsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(DifferingPair))
    def get(self, request: Request, name: str, other: str) -> Response:
        """The pairs on which two campaigns' gold differs."""
        first, second = (self.campaign(each, Right.RESEARCH) for each in (name, other))
        rows: Any = compare_campaigns.differing(first, second, self.user)
        return self.page(rows, DifferingPair)
