"""Campaigns of sources or topics. Their questions are claimed and judged like pairs, with a list as label."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.access import Right
from annotation.api.base import Endpoint
from annotation.api.campaigns import CampaignSerializer
from annotation.api.sides import Side, sides
from annotation.models import Campaign
from annotation.services.labelling import campaigns, choices

_PAGE = 1000


def _names(**options: object) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(allow_blank=True), max_length=1000, **options)  # type: ignore[arg-type]


class _NewChoiceCampaign(serializers.Serializer):
    name = serializers.CharField()
    guidelines = serializers.CharField(allow_blank=True, default="", help_text="Markdown. Default: ours.")
    overlap = serializers.IntegerField(min_value=1, max_value=campaigns.MOST_OVERLAP, default=2)
    overlap_share = serializers.FloatField(min_value=0, max_value=1, default=1.0)
    policy = serializers.ChoiceField(Campaign.Policy.values, default="unanimous")
    lease_seconds = serializers.IntegerField(min_value=1, default=900)


class NewSourcesCampaign(_NewChoiceCampaign):
    source = serializers.CharField(default="slides", help_text="The modality that is asked about.")  # type: ignore[assignment]
    targets = _names(default=list, help_text="The modalities to choose from. Default: all others.")


class NewTopicsCampaign(_NewChoiceCampaign):
    topics = _names()
    several = serializers.BooleanField(default=True, help_text="Whether a segment may have more than one.")
    modalities = _names(default=list, help_text="Ask only about these. Default: all.")
    group = serializers.CharField(allow_null=True, default=None, help_text="Ask only about this group.")


class Topics(serializers.Serializer):
    topics = _names()


class Question(serializers.Serializer):
    group = serializers.CharField(allow_blank=True)
    surroundings = Side(many=True, help_text="The segment with the rest of its slide, or its neighbours.")
    topics = _names(help_text="Those to choose from, in a campaign of topics.")


class SourcesQuery(serializers.Serializer):
    group = serializers.CharField(allow_blank=True, trim_whitespace=False, default="")
    after = serializers.IntegerField(min_value=0, max_value=2**31, default=0, help_text="The last `next`.")


class OfferedSources(serializers.Serializer):
    results = Side(many=True)
    next = serializers.IntegerField(allow_null=True)


class SourcesCampaignsView(Endpoint):
    @extend_schema(request=NewSourcesCampaign, responses={201: CampaignSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Open a campaign in which annotators choose each slide region's sources."""
        corpus = access.corpus(self.user, name, Right.MANAGE)
        campaign = choices.open_sources(corpus=corpus, actor=self.user, **self.body(NewSourcesCampaign))
        return Response(CampaignSerializer(campaign).data, status=201)


class TopicsCampaignsView(Endpoint):
    @extend_schema(request=NewTopicsCampaign, responses={201: CampaignSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Open a campaign in which annotators give each segment its sub-topics."""
        corpus = access.corpus(self.user, name, Right.MANAGE)
        campaign = choices.open_topics(corpus=corpus, actor=self.user, **self.body(NewTopicsCampaign))
        return Response(CampaignSerializer(campaign).data, status=201)


class TopicsView(Endpoint):
    @extend_schema(responses=Topics)
    def get(self, request: Request, name: str) -> Response:
        """The topics that annotators choose from."""
        campaign = access.campaign(self.user, name, Right.ENTER)
        return Response({"topics": campaign.task_options.get("topics", [])})

    @extend_schema(request=Topics, responses=Topics)
    def post(self, request: Request, name: str) -> Response:
        """Add topics. None can be removed, as labels may use it."""
        campaign = access.campaign(self.user, name, Right.MANAGE)
        campaign = choices.add_topics(campaign=campaign, actor=self.user, **self.body(Topics))
        return Response({"topics": campaign.task_options["topics"]})


class QuestionView(Endpoint):
    @extend_schema(responses=Question)
    def get(self, request: Request, name: str, pair: int) -> Response:
        """What is shown around the segment that a claimed pair asks about."""
        campaign = access.campaign(self.user, name, Right.ENTER)
        segment = choices.asked_segment(campaign, pair)
        row_ids = choices.surroundings(segment)
        return Response(
            {
                "group": segment.document.group,
                "surroundings": list(map(sides(row_ids).get, row_ids)),
                "topics": campaign.task_options.get("topics", []),
            }
        )


class OfferedSourcesView(Endpoint):
    @extend_schema(parameters=[SourcesQuery], responses=OfferedSources)
    def get(self, request: Request, name: str) -> Response:
        """The segments of a group that can be chosen as sources, in reading order."""
        campaign, query = access.campaign(self.user, name, Right.ENTER), self.query(SourcesQuery)
        end = query["after"] + _PAGE
        offered = choices.offered_sources(campaign, query["group"]).values_list("pk", flat=True)
        row_ids = list(offered[query["after"] : end + 1])
        shown = list(map(sides(row_ids).get, row_ids[:_PAGE]))
        return Response({"results": shown, "next": end if len(row_ids) > _PAGE else None})


urlpatterns = [
    path("corpora/<str:name>/sources-campaigns", SourcesCampaignsView.as_view(), name="sources-campaigns"),
    path("corpora/<str:name>/topics-campaigns", TopicsCampaignsView.as_view(), name="topics-campaigns"),
    path("campaigns/<str:name>/topics", TopicsView.as_view(), name="topics"),
    path("campaigns/<str:name>/questions/<int:pair>", QuestionView.as_view(), name="question"),
    path("campaigns/<str:name>/sources", OfferedSourcesView.as_view(), name="offered-sources"),
]
