"""Open a campaign that aligns whole documents, and change what only such a campaign has."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint
from annotation.api.campaigns.campaigns import CampaignSerializer, GoldRules, NewScale, Wording, scheme_from
from annotation.services.blocks import stretches
from annotation.services.campaigns import campaigns
from annotation.services.task_types import documents


class DocumentRules(serializers.Serializer):
    tags = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        max_length=1000,
        default=list,
        help_text="Tags are only added.",
    )
    suggestion_share = serializers.FloatField(
        min_value=0, max_value=1, default=1.0, help_text="The random share of documents that get suggestions."
    )


class NewDocumentsCampaign(GoldRules, NewScale, Wording, DocumentRules):
    name = serializers.CharField()
    left = serializers.CharField(
        allow_blank=True,
        default="",
        help_text="The modality on the left. Default: earlier documents lead later ones.",
    )
    stretch_size = serializers.IntegerField(
        default=stretches.DEFAULT_SIZE, help_text="The most passages in one claim."
    )
    guidelines = serializers.CharField(allow_blank=True, default="", help_text="Markdown. Default: ours.")


class DocumentsCampaignsView(Endpoint):
    @extend_schema(request=NewDocumentsCampaign, responses={201: CampaignSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Open a campaign in which annotators align whole documents. It needs no run."""
        corpus, body = self.corpus(name, Right.MANAGE), self.body(NewDocumentsCampaign)
        body["scheme"] = scheme_from(body)
        campaign = campaigns.create_on_documents(corpus=corpus, actor=self.user, **body)
        return Response(CampaignSerializer(campaign).data, status=201)


class DocumentRulesView(Endpoint):
    @extend_schema(responses=DocumentRules)
    def get(self, request: Request, name: str) -> Response:
        return Response(DocumentRules(documents.of(self.campaign(name, Right.MANAGE)).options).data)

    @extend_schema(request=DocumentRules, responses=DocumentRules)
    def patch(self, request: Request, name: str) -> Response:
        """Add tags, or turn suggestions on or off."""
        campaign, body = self.campaign(name, Right.MANAGE), self.body(DocumentRules, partial=True)
        return Response(
            DocumentRules(documents.change(campaign=campaign, actor=self.user, **body).task_options).data
        )
