"""Campaigns: open them, change their rules, and follow their progress."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.access import Right
from annotation.api.base import LARGEST_ID, Endpoint, PageQuery, paged
from annotation.errors import NotFound
from annotation.models import Campaign
from annotation.services.labelling import campaigns, labels, progress
from annotation.services.scores import runs


class Rules(serializers.Serializer):
    order = serializers.ChoiceField(Campaign.Order.values, default="bands")
    embeddings = serializers.CharField(
        allow_blank=True, default="", help_text="A model for the adaptive order."
    )
    overlap = serializers.IntegerField(min_value=1, max_value=campaigns.MOST_OVERLAP, default=2)
    overlap_share = serializers.FloatField(min_value=0, max_value=1, default=1.0)
    policy = serializers.ChoiceField(Campaign.Policy.values, default="unanimous")
    lease_seconds = serializers.IntegerField(min_value=1, default=900)
    highlight = serializers.BooleanField(default=False)
    is_open = serializers.BooleanField(default=True)


class NewCampaign(Rules):
    name = serializers.CharField()
    run = serializers.IntegerField(
        min_value=1, max_value=LARGEST_ID, required=False, help_text="Default: the latest."
    )
    scheme = serializers.ChoiceField(
        list(labels.SCHEMES), default="graded", help_text="Unless `scale` is given."
    )
    scale = serializers.ListField(child=serializers.CharField(), required=False, help_text="Lowest first.")
    aligned_from = serializers.IntegerField(default=1, help_text="The lowest grade that counts as aligned.")
    guidelines = serializers.CharField(allow_blank=True, default="", help_text="Markdown.")


class CampaignSerializer(Rules):
    name = serializers.CharField()
    corpus = serializers.CharField()
    task = serializers.ChoiceField(Campaign.Task.values)
    scale = serializers.ListField(child=serializers.CharField())
    aligned_from = serializers.IntegerField()
    guidelines_version = serializers.IntegerField()
    created = serializers.DateTimeField()


class CampaignsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(CampaignSerializer))
    def get(self, request: Request, name: str) -> Response:
        return self.page(access.corpus(self.user, name, Right.ENTER).campaigns.all(), CampaignSerializer)

    @extend_schema(request=NewCampaign, responses={201: CampaignSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Open a campaign on a run's candidates."""
        corpus = access.corpus(self.user, name, Right.MANAGE)
        body: dict[str, Any] = self.body(NewCampaign)
        body.setdefault("scale", labels.SCHEMES[body.pop("scheme")])
        run_id = body.pop("run", None)
        run = corpus.runs.filter(pk=run_id).first() if run_id else runs.latest(corpus)
        if run is None:
            raise NotFound(f"The corpus {corpus.name} has no run {run_id}.")
        campaign = campaigns.create(corpus=corpus, run=run, actor=self.user, **body)
        return Response(CampaignSerializer(campaign).data, status=201)


class CampaignView(Endpoint):
    @extend_schema(responses=CampaignSerializer)
    def get(self, request: Request, name: str) -> Response:
        return Response(CampaignSerializer(access.campaign(self.user, name, Right.ENTER)).data)

    @extend_schema(request=Rules, responses=CampaignSerializer)
    def patch(self, request: Request, name: str) -> Response:
        """Change rules. A higher overlap reopens finished pairs, and a new policy decides the gold anew."""
        campaign = access.campaign(self.user, name, Right.MANAGE)
        changed = campaigns.change(campaign=campaign, actor=self.user, **self.body(Rules, partial=True))
        return Response(CampaignSerializer(changed).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        """Remove a campaign that holds no label."""
        campaigns.remove(campaign=access.campaign(self.user, name, Right.MANAGE), actor=self.user)
        return Response(status=204)


class ProgressView(Endpoint):
    @extend_schema(responses={200: dict})
    def get(self, request: Request, name: str) -> Response:
        """Counts of judgments, gold and disputes, overall and per band, with the team's pace."""
        campaign = access.campaign(self.user, name, Right.RESEARCH)
        return Response({**progress.summary(campaign), "warning": campaigns.team_warning(campaign)})


urlpatterns = [
    path("corpora/<str:name>/campaigns", CampaignsView.as_view(), name="campaigns"),
    path("campaigns/<str:name>", CampaignView.as_view(), name="campaign"),
    path("campaigns/<str:name>/progress", ProgressView.as_view(), name="progress"),
]
