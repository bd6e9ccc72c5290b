"""The adjudicator's API: pairs with everyone's labels, and rulings on them."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import PageQuery, RowId, page_body
from annotation.api.labelling.marks import Marked
from annotation.api.labelling.outbox import OutboxEndpoint
from annotation.api.labelling.questions import AsksForNeighbours, SidedPair
from annotation.models import Pair
from annotation.services import task_types
from annotation.services.labelling import adjudication, cases, context


class CaseQuery(PageQuery, AsksForNeighbours):
    list = serializers.ChoiceField(cases.LISTS, default="disputed")


class Opinion(Marked):
    annotator = serializers.CharField()
    label = serializers.JSONField(allow_null=True, help_text="Null for a skip.")  # type: ignore[assignment]
    comment = serializers.CharField(allow_blank=True)
    counted = serializers.BooleanField(help_text="False for a skip, and for an extra or set-aside label.")


class Ruling(Marked):
    adjudicator = serializers.CharField(allow_null=True)
    label = serializers.JSONField()  # type: ignore[assignment]
    comment = serializers.CharField(allow_blank=True)
    stands = serializers.BooleanField(help_text="False once a later label disagrees with it.")
    is_known = serializers.BooleanField(help_text="It is the right answer of a training or check pair.")


class Case(SidedPair):
    judgments = Opinion(many=True)
    ruling = Ruling(allow_null=True)
    basis = serializers.CharField(help_text="Names these labels. Send it with your ruling.")
    revision = serializers.IntegerField(help_text="How many adjudications the pair has had.")
    is_withdrawn = serializers.BooleanField(help_text="One of its segments is excluded or replaced.")
    review = serializers.CharField(allow_blank=True, help_text="Why it needs a ruling, whatever its labels.")


class CasePage(serializers.Serializer):
    results = Case(many=True)
    next = serializers.IntegerField(allow_null=True)
    total = serializers.IntegerField()


class NewAdjudication(Marked):
    pair = RowId()
    label = serializers.JSONField(allow_null=True, help_text="Null withdraws the ruling.")  # type: ignore[assignment]
    request_id = serializers.UUIDField()
    comment = serializers.CharField(default="", allow_blank=True, max_length=10_000)
    basis = serializers.CharField(required=False, help_text="Of the labels that you saw.")
    revision = serializers.IntegerField(min_value=0, required=False, help_text="The one replaced.")


class StoredAdjudication(serializers.Serializer):
    pair = serializers.IntegerField()
    label = serializers.JSONField(allow_null=True)  # type: ignore[assignment]
    status = serializers.ChoiceField(Pair.Status.values, help_text="The pair's, now.")


class AdjudicationsView(OutboxEndpoint):
    @extend_schema(parameters=[CaseQuery], responses=CasePage)
    def get(self, request: Request, name: str) -> Response:
        """One list of pairs, with everyone's labels and comments."""
        campaign = self.campaign(name, Right.ADJUDICATE)
        query = self.query(CaseQuery)
        which, wants_neighbours = query.pop("list"), query.pop("neighbours")
        page = cases.page(campaign=campaign, viewer=self.user, which=which, **query)
        if wants_neighbours:
            context.add_neighbours(campaign, page.rows)
        return Response({**page_body(page, list), "total": cases.total(campaign, which)})

    @extend_schema(request=NewAdjudication, responses={200: StoredAdjudication, 201: StoredAdjudication})
    def post(self, request: Request, name: str) -> Response:
        """Rule on a pair. 200 means stored before; 409, that its labels or its ruling have changed."""
        campaign = self.campaign(name, Right.ADJUDICATE)
        body = self.body(NewAdjudication)
        pair_id = body.pop("pair")
        ruling, is_new = adjudication.submit(
            campaign=campaign, adjudicator=self.user, pair_id=pair_id, **body
        )
        label = task_types.of(campaign).decode(ruling.label)
        stored = {"pair": pair_id, "label": label, "status": ruling.pair.status}
        return Response(stored, status=201 if is_new else 200)
