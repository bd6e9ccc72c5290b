"""Campaigns of sources or topics. Their questions are claimed and judged like pairs, with a list as label."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, page_body
from annotation.api.campaigns.campaigns import CampaignSerializer, GoldRules, Wording
from annotation.api.labelling.questions import Position, Side
from annotation.services.campaigns import campaigns
from annotation.services.corpora import segments
from annotation.services.db import paging
from annotation.services.labelling import context
from annotation.services.task_types import sources, topics


def _names(**options: object) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(allow_blank=True), max_length=1000, **options)  # type: ignore[arg-type]


class _NewChoiceCampaign(GoldRules, Wording):
    name = serializers.CharField()
    guidelines = serializers.CharField(allow_blank=True, default="", help_text="Markdown. Default: ours.")


class NewSourcesCampaign(_NewChoiceCampaign):
    source = serializers.CharField(
        default=sources.DEFAULT_SOURCE, help_text="The modality that is asked about."
    )  # type: ignore[assignment]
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
    position = Position(allow_null=True)
    likeliest = _names(help_text="The ids of its likeliest sources, best first, in a campaign of sources.")
    descriptions = serializers.DictField(help_text="Of the topics that have one.")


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
        corpus = self.corpus(name, Right.MANAGE)
        body = self.body(NewSourcesCampaign)
        setup = sources.setup(corpus, body.pop("source"), body.pop("targets"))
        campaign = campaigns.create_on_segments(corpus=corpus, setup=setup, actor=self.user, **body)
        return Response(CampaignSerializer(campaign).data, status=201)


class TopicsCampaignsView(Endpoint):
    @extend_schema(request=NewTopicsCampaign, responses={201: CampaignSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Open a campaign in which annotators give each segment its sub-topics."""
        corpus = self.corpus(name, Right.MANAGE)
        body = self.body(NewTopicsCampaign)
        setup = topics.setup(corpus, *map(body.pop, ("topics", "several", "modalities", "group")))
        campaign = campaigns.create_on_segments(corpus=corpus, setup=setup, actor=self.user, **body)
        return Response(CampaignSerializer(campaign).data, status=201)


class TopicsView(Endpoint):
    @extend_schema(responses=Topics)
    def get(self, request: Request, name: str) -> Response:
        """The topics that annotators choose from."""
        campaign = self.campaign(name, Right.ENTER)
        return Response({"topics": topics.listed(campaign)})

    @extend_schema(request=Topics, responses=Topics)
    def post(self, request: Request, name: str) -> Response:
        """Add topics. None can be removed, as labels may use it."""
        campaign = self.campaign(name, Right.MANAGE)
        campaign = topics.add(campaign=campaign, actor=self.user, **self.body(Topics))
        return Response({"topics": topics.listed(campaign)})


class QuestionView(Endpoint):
    @extend_schema(responses=Question)
    def get(self, request: Request, name: str, pair: int) -> Response:
        """What is shown around the segment that a claimed pair asks about."""
        campaign = self.campaign(name, Right.ENTER)
        shown = context.of_segment(campaign=campaign, user=self.user, pair_id=pair)
        descriptions = {label.name: label.description for label in campaign.scheme.described}
        return Response({**shown, "topics": topics.listed(campaign), "descriptions": descriptions})


class OfferedSourcesView(Endpoint):
    @extend_schema(parameters=[SourcesQuery], responses=OfferedSources)
    def get(self, request: Request, name: str) -> Response:
        """The segments of a group that can be chosen as sources, in reading order."""
        campaign, query = self.campaign(name, Right.ENTER), self.query(SourcesQuery)
        after = query["after"]  # an offset, since no row id follows the reading order
        offered = sources.offered(campaign, query["group"]).values_list("pk", flat=True)[after:]
        page = paging.first(offered, paging.MAX_PAGE_SIZE, key=lambda _: after + paging.MAX_PAGE_SIZE)
        return Response(page_body(page, segments.sides_in_order))
