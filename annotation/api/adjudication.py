"""The adjudicator's API: pairs with everyone's labels, and rulings on them."""

from collections import defaultdict
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.access import Right
from annotation.api.base import LARGEST_ID, PageQuery, page_of
from annotation.api.outbox import OutboxEndpoint
from annotation.api.sides import SidedPair, both_sides
from annotation.models import Adjudication, Assignment, Campaign, Pair
from annotation.services.labelling import adjudication, gold, labels


class CaseQuery(PageQuery):
    list = serializers.ChoiceField(adjudication.LISTS, default="disputed")


class Opinion(serializers.Serializer):
    annotator = serializers.CharField()
    label = serializers.JSONField(allow_null=True, help_text="Null for a skip.")  # type: ignore[assignment]
    comment = serializers.CharField(allow_blank=True)
    counted = serializers.BooleanField(help_text="False for a skip, and for an extra or set-aside label.")


class Ruling(serializers.Serializer):
    adjudicator = serializers.CharField()
    label = serializers.JSONField()  # type: ignore[assignment]
    comment = serializers.CharField(allow_blank=True)
    stands = serializers.BooleanField(help_text="False once an annotator has changed a label since.")


class Case(SidedPair):
    judgments = Opinion(many=True)
    ruling = Ruling(allow_null=True)
    basis = serializers.CharField(help_text="Names these labels. Send it with your ruling.")
    revision = serializers.IntegerField(help_text="How many adjudications the pair has had.")


class CasePage(serializers.Serializer):
    results = Case(many=True)
    next = serializers.IntegerField(allow_null=True)
    total = serializers.IntegerField(allow_null=True, help_text="Skipped pairs are not counted.")


class NewAdjudication(serializers.Serializer):
    pair = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)
    label = serializers.JSONField(allow_null=True, help_text="Null withdraws the ruling.")  # type: ignore[assignment]
    request_id = serializers.UUIDField()
    comment = serializers.CharField(default="", allow_blank=True, max_length=10_000)
    basis = serializers.CharField(required=False, help_text="Of the labels that you saw.")
    revision = serializers.IntegerField(min_value=0, required=False, help_text="The one replaced.")


class StoredAdjudication(serializers.Serializer):
    pair = serializers.IntegerField()
    label = serializers.JSONField(allow_null=True)  # type: ignore[assignment]
    status = serializers.ChoiceField(Pair.Status.values, help_text="The pair's, now.")


def _cases(campaign: Campaign, pairs: list[Pair]) -> list[dict[str, Any]]:
    judged: dict[int, list[Assignment]] = defaultdict(list)
    states = [Assignment.State.LABELLED, Assignment.State.SKIPPED]
    assignments = Assignment.objects.filter(pair__in=pairs, state__in=states)
    for assignment in assignments.select_related("annotator").order_by("pk"):
        judged[assignment.pair_id].append(assignment)
    rulings: dict[int, list[Adjudication]] = defaultdict(list)
    for ruling in Adjudication.objects.filter(pair__in=pairs).select_related("adjudicator").order_by("pk"):
        rulings[ruling.pair_id].append(ruling)
    return [
        {**sided, **_case(campaign, judged[sided["id"]], rulings[sided["id"]])}
        for sided in both_sides(campaign, pairs)
    ]


def _case(campaign: Campaign, judged: list[Assignment], rulings: list[Adjudication]) -> dict[str, Any]:
    basis, counted = gold.basis(judged), gold.counted(judged)
    opinions = [
        {
            "annotator": assignment.annotator.username,
            "label": labels.decode(campaign, assignment.label),
            "comment": assignment.comment,
            "counted": assignment in counted,
        }
        for assignment in judged
    ]
    ruling = None
    if rulings and (last := rulings[-1]).label:
        ruling = {
            "adjudicator": last.adjudicator.username,
            "label": labels.decode(campaign, last.label),
            "comment": last.comment,
            "stands": last.basis == basis,
        }
    return {"judgments": opinions, "ruling": ruling, "basis": basis, "revision": len(rulings)}


class AdjudicationsView(OutboxEndpoint):
    @extend_schema(parameters=[CaseQuery], responses=CasePage)
    def get(self, request: Request, name: str) -> Response:
        """Disputed, skipped or settled pairs, with everyone's labels and comments."""
        campaign = access.campaign(self.user, name, Right.ADJUDICATE)
        query = self.query(CaseQuery)

        def show(pairs: list[Pair]) -> list[dict[str, Any]]:
            adjudication.note_shown(campaign=campaign, adjudicator=self.user, shown=pairs)
            return _cases(campaign, pairs)

        page = page_of(adjudication.listed(campaign, query["list"]), query, show)
        return Response({**page, "total": adjudication.total(campaign, query["list"])})

    @extend_schema(request=NewAdjudication, responses={200: StoredAdjudication, 201: StoredAdjudication})
    def post(self, request: Request, name: str) -> Response:
        """Rule on a pair. 200 means stored before; 409, that its labels or its ruling have changed."""
        campaign = access.campaign(self.user, name, Right.ADJUDICATE)
        body = self.body(NewAdjudication)
        ruling, is_new = adjudication.submit(
            campaign=campaign, adjudicator=self.user, pair_id=body.pop("pair"), **body
        )
        label = labels.decode(campaign, ruling.label)
        stored = {"pair": ruling.pair_id, "label": label, "status": ruling.pair.status}
        return Response(stored, status=201 if is_new else 200)


urlpatterns = [path("campaigns/<str:name>/adjudications", AdjudicationsView.as_view(), name="adjudications")]
