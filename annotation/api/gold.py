"""How each pair came by its status, and when gold was lost or replaced."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, page_body, paged
from annotation.api.labelling.marks import Marked
from annotation.api.labelling.questions import SidedPair
from annotation.models import Judgment, Pair, PairEvent
from annotation.services.gold import history


class SegmentQuery(PageQuery):
    segment = serializers.CharField(trim_whitespace=False, help_text="A segment's id.")


class StartedPair(SidedPair):
    status = serializers.CharField(help_text=f"One of {', '.join(Pair.Status.values)}.")
    label = serializers.JSONField(allow_null=True, help_text="The gold.")  # type: ignore[assignment]
    decided_by = serializers.CharField(allow_blank=True)
    is_withdrawn = serializers.BooleanField(help_text="One of its segments is excluded or replaced.")


class HistoryEntry(Marked):
    kind = serializers.CharField(help_text=f"One of {', '.join(Judgment.Action.values)}, ruling, status.")
    created = serializers.DateTimeField()
    by = serializers.CharField(allow_null=True)
    label = serializers.JSONField(allow_null=True)  # type: ignore[assignment]
    comment = serializers.CharField(required=False, allow_blank=True)
    counted = serializers.BooleanField(required=False, help_text="This label counts now.")
    status = serializers.CharField(required=False)
    previous_label = serializers.JSONField(required=False, allow_null=True, help_text="The gold until then.")
    decided_by = serializers.CharField(required=False, allow_blank=True)
    is_withdrawn = serializers.BooleanField(required=False)
    cause = serializers.CharField(required=False, help_text=f"One of {', '.join(PairEvent.Cause.values)}.")
    detail = serializers.CharField(required=False, allow_blank=True)


class PairHistory(StartedPair):
    history = HistoryEntry(many=True)


class GoldChange(HistoryEntry):
    pair = StartedPair()


class PairsView(Endpoint):
    @extend_schema(parameters=[SegmentQuery], responses=paged(StartedPair))
    def get(self, request: Request, name: str) -> Response:
        """The started pairs of one segment."""
        campaign = self.campaign(name, Right.RESEARCH)
        page = history.pairs_of_segment(campaign=campaign, viewer=self.user, **self.query(SegmentQuery))
        return Response(page_body(page, list))


class PairHistoryView(Endpoint):
    @extend_schema(responses=PairHistory)
    def get(self, request: Request, name: str, pk: int) -> Response:
        """Every label, ruling and change of status of one pair, oldest first."""
        campaign = self.campaign(name, Right.RESEARCH)
        return Response(history.of_pair(campaign=campaign, viewer=self.user, pair_id=pk))


class GoldChangesView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(GoldChange))
    def get(self, request: Request, name: str) -> Response:
        """Each time that a gold label was lost or replaced, newest first."""
        campaign = self.campaign(name, Right.RESEARCH)
        page = history.gold_changes(campaign=campaign, viewer=self.user, **self.query(PageQuery))
        return Response(page_body(page, list))
