"""An annotator's own labels and skips."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import PageQuery, page_body, paged
from annotation.api.labelling.judgments import HeldPair
from annotation.api.labelling.marks import Marked
from annotation.api.labelling.outbox import OutboxEndpoint
from annotation.services.labelling import history


class HistoryQuery(PageQuery):
    label = serializers.CharField(required=False, help_text="Only pairs with this label.")  # type: ignore[assignment]
    only = serializers.ChoiceField(["skipped", "commented"], required=False)


class OwnPair(HeldPair, Marked):
    label = serializers.JSONField(allow_null=True, help_text="Null for a skip.")  # type: ignore[assignment]
    extra = serializers.BooleanField(help_text="Kept, but outside kappa and gold.")


class HistoryView(OutboxEndpoint):
    @extend_schema(parameters=[HistoryQuery], responses=paged(OwnPair))
    def get(self, request: Request, name: str) -> Response:
        """The pairs that you labelled or skipped, newest first. To revise one, send another judgment."""
        campaign = self.campaign(name, Right.LABEL)
        page = history.page(campaign=campaign, annotator=self.user, **self.query(HistoryQuery))
        return Response(page_body(page, list))
