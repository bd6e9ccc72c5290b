"""An annotator's own labels and skips. A hidden check pair looks like any other here."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.access import Right
from annotation.api.base import LARGEST_ID, PageQuery, paged
from annotation.api.labelling import HeldPair, shown
from annotation.api.outbox import OutboxEndpoint
from annotation.models import Assignment, Pair
from annotation.services.labelling import labels

State = Assignment.State


class HistoryQuery(PageQuery):
    label = serializers.CharField(required=False, help_text="Only pairs with this label.")  # type: ignore[assignment]
    only = serializers.ChoiceField(["skipped", "commented"], required=False)


class OwnPair(HeldPair):
    label = serializers.JSONField(allow_null=True, help_text="Null for a skip.")  # type: ignore[assignment]


class HistoryView(OutboxEndpoint):
    @extend_schema(parameters=[HistoryQuery], responses=paged(OwnPair))
    def get(self, request: Request, name: str) -> Response:
        """The pairs that you labelled or skipped, newest first. To revise one, send another judgment."""
        campaign = access.campaign(self.user, name, Right.LABEL)
        query = self.query(HistoryQuery)
        rows = campaign.assignments.filter(
            annotator=self.user,
            state__in=[State.SKIPPED] if query.get("only") == "skipped" else [State.LABELLED, State.SKIPPED],
            pk__lt=query["after"] or LARGEST_ID,
        ).exclude(pair__purpose=Pair.Purpose.TRAINING)
        if "label" in query:
            rows = rows.filter(label=query["label"])
        if query.get("only") == "commented":
            rows = rows.exclude(comment="")
        found = list(rows.select_related("pair").order_by("-pk")[: query["limit"] + 1])
        page = found[: query["limit"]]
        results: list[dict[str, Any]] = [
            {**pair, "label": labels.decode(campaign, assignment.label)}
            for assignment, pair in zip(page, shown(campaign, page), strict=True)
        ]
        return Response({"results": results, "next": page[-1].pk if len(found) > len(page) else None})


urlpatterns = [path("campaigns/<str:name>/history", HistoryView.as_view(), name="history")]
