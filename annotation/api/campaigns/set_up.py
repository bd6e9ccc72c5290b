"""Open a campaign from a preset: see its hours, have the texts scored, and commit."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint
from annotation.api.campaigns.campaigns import CampaignSerializer
from annotation.api.runs import RunSerializer
from annotation.models import Campaign
from annotation.services.campaigns import campaigns, presets, set_up


class PresetChoice(serializers.Serializer):
    preset = serializers.ChoiceField(list(presets.PRESETS), default=presets.DEFAULT)


class PlanQuery(PresetChoice):
    left = serializers.CharField(required=False, help_text="The modality on the left.")
    overlap = serializers.IntegerField(min_value=1, max_value=campaigns.MAX_OVERLAP, required=False)


class NewPresetCampaign(PlanQuery):
    name = serializers.CharField()
    order = serializers.ChoiceField(Campaign.Order.values, required=False)
    question = serializers.CharField(required=False, allow_blank=True)
    guidelines = serializers.CharField(required=False, allow_blank=True, help_text="Markdown.")


class PlanSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="A campaign's name that is free.")
    problem = serializers.CharField(allow_blank=True, help_text="Why the corpus does not fit the preset.")
    notes = serializers.ListField(child=serializers.CharField())
    items = serializers.IntegerField(allow_null=True, help_text="Pairs or left passages. Null until scored.")
    overlap = serializers.IntegerField()
    seconds_per_judgment = serializers.FloatField(source="pace.seconds")
    hours = serializers.FloatField(allow_null=True, help_text="Of all annotators together.")
    left = serializers.CharField(allow_blank=True)
    order = serializers.CharField()


class SetUpView(Endpoint):
    @extend_schema(parameters=[PlanQuery], responses=PlanSerializer)
    def get(self, request: Request, name: str) -> Response:
        """What a preset would open on this corpus, and the hours that it would take."""
        corpus, query = self.corpus(name, Right.MANAGE), self.query(PlanQuery)
        return Response(PlanSerializer(set_up.plan(corpus, presets.named(query.pop("preset")), **query)).data)

    @extend_schema(request=NewPresetCampaign, responses={201: CampaignSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Open a campaign. The preset fills in whatever is left out."""
        corpus, body = self.corpus(name, Right.MANAGE), self.body(NewPresetCampaign)
        preset = presets.named(body.pop("preset"))
        campaign = set_up.open_campaign(corpus=corpus, preset=preset, actor=self.user, **body)
        return Response(CampaignSerializer(campaign).data, status=201)


class SetUpScoringView(Endpoint):
    @extend_schema(request=PresetChoice, responses=RunSerializer)
    def post(self, request: Request, name: str) -> Response:
        """The run that the preset needs. It is started only if the corpus, as it is now, lacks it."""
        corpus, body = self.corpus(name, Right.MANAGE), self.body(PresetChoice)
        run = set_up.score(corpus=corpus, preset=presets.named(body["preset"]), actor=self.user)
        return Response(RunSerializer(run).data)
