"""Documents with their gold blocks, for researchers, and with everyone's answers, for adjudicators."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.blocks.serializers import NewBlocks, Passage, ShownStretch, StretchList
from annotation.api.labelling.adjudication import Opinion, Ruling
from annotation.api.labelling.outbox import OutboxEndpoint
from annotation.models import Campaign
from annotation.services.blocks import review, rulings, stretches
from annotation.services.labelling import cases


class ListQuery(serializers.Serializer):
    list = serializers.ChoiceField(cases.LISTS, default="disputed")


class PassageCase(Passage):
    judgments = Opinion(many=True)
    ruling = Ruling(allow_null=True)
    basis = serializers.CharField()
    revision = serializers.IntegerField(help_text="How many adjudications the passage has had.")
    status = serializers.CharField()
    is_withdrawn = serializers.BooleanField()
    review = serializers.CharField(allow_blank=True, help_text="Why it needs a ruling, whatever its labels.")
    is_listed = serializers.BooleanField(help_text="Whether it is in the list that was asked for.")


class StretchCase(ShownStretch):
    left = PassageCase(many=True)


class StoredBlockRulings(serializers.Serializer):
    document = serializers.IntegerField()


def _listed(campaign: Campaign, which: str) -> dict[str, Any]:
    found = review.listed(campaign, which)
    return {
        "results": [{"id": one.pk, "title": stretches.title(one), "count": count} for one, count in found]
    }


class CasesView(OutboxEndpoint):
    @extend_schema(parameters=[ListQuery], responses=StretchList, operation_id="document_cases_list")
    def get(self, request: Request, name: str) -> Response:
        """The documents that have passages in one of the adjudicator's lists."""
        return Response(_listed(self.campaign(name, Right.ADJUDICATE), self.query(ListQuery)["list"]))


class CaseView(OutboxEndpoint):
    @extend_schema(parameters=[ListQuery], responses=StretchCase)
    def get(self, request: Request, name: str, pk: int) -> Response:
        """A document with its gold blocks, and everyone's answer to each passage."""
        campaign, which = self.campaign(name, Right.ADJUDICATE), self.query(ListQuery)["list"]
        return Response(review.for_adjudicator(campaign, stretches.numbered(campaign, pk), self.user, which))


class BlockRulingsView(OutboxEndpoint):
    @extend_schema(request=NewBlocks, responses={200: StoredBlockRulings, 201: StoredBlockRulings})
    def post(self, request: Request, name: str) -> Response:
        """Rule on the left segments of these blocks, all or none. The action `undo` withdraws rulings."""
        campaign, body = self.campaign(name, Right.ADJUDICATE), self.body(NewBlocks)
        document, overrides = body.pop("document"), body.pop("revision", None) is not None
        is_new = rulings.submit(
            campaign=campaign, adjudicator=self.user, stretch_id=document, overrides=overrides, **body
        )
        return Response({"document": document}, status=201 if is_new else 200)


class GoldStretchesView(OutboxEndpoint):
    @extend_schema(responses=StretchList, operation_id="gold_documents_list")
    def get(self, request: Request, name: str) -> Response:
        """The documents that have gold."""
        return Response(_listed(self.campaign(name, Right.RESEARCH), "gold"))


class GoldStretchView(OutboxEndpoint):
    @extend_schema(responses=ShownStretch)
    def get(self, request: Request, name: str, pk: int) -> Response:
        """A document with its gold blocks."""
        campaign = self.campaign(name, Right.RESEARCH)
        return Response(review.gold(campaign, stretches.numbered(campaign, pk), self.user))
