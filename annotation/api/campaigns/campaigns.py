"""Campaigns: open them, change their rules, and follow their progress."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, RowId, paged
from annotation.errors import Refused
from annotation.models import Campaign, Scheme
from annotation.models.campaigns import DEFAULT_LEASE_SECONDS, DEFAULT_OVERLAP
from annotation.models.schemes import NAMED_SCALES
from annotation.services import task_types
from annotation.services.campaigns import campaigns, progress, team
from annotation.services.runs import runs


class GoldRules(serializers.Serializer):
    overlap = serializers.IntegerField(min_value=1, max_value=campaigns.MAX_OVERLAP, default=DEFAULT_OVERLAP)
    overlap_share = serializers.FloatField(min_value=0, max_value=1, default=1.0)
    policy = serializers.ChoiceField(Campaign.Policy.values, default="unanimous")
    lease_seconds = serializers.IntegerField(min_value=1, default=DEFAULT_LEASE_SECONDS)


class Rules(GoldRules):
    order = serializers.ChoiceField(Campaign.Order.values, default="bands")
    embeddings = serializers.CharField(
        allow_blank=True, default="", help_text="A model for the adaptive order."
    )
    highlight = serializers.BooleanField(default=False)
    neighbours = serializers.BooleanField(default=True, help_text="Show the passages around what is judged.")
    is_open = serializers.BooleanField(default=True)


def _texts(**options: Any) -> serializers.DictField:
    return serializers.DictField(child=serializers.CharField(allow_blank=True), required=False, **options)


class Wording(serializers.Serializer):
    question = serializers.CharField(required=False, allow_blank=True, help_text="Empty: the task's own.")
    descriptions = _texts(help_text="What each label means, by its name.")
    side_names = _texts(help_text="`left` and `right`, where the sides are fixed.")
    no_source = serializers.CharField(
        required=False, allow_blank=True, help_text="The words for the empty answer in a campaign of sources."
    )


class NewScale(serializers.Serializer):
    scheme = serializers.ChoiceField(
        list(NAMED_SCALES), default="graded", help_text="Unless `scale` is given."
    )
    scale = serializers.ListField(child=serializers.CharField(), required=False, help_text="Lowest first.")
    aligned_from = serializers.IntegerField(default=1, help_text="The lowest grade that counts as aligned.")


def scheme_from(body: dict[str, Any]) -> Scheme:
    """Take the fields of `NewScale` out of a validated body."""
    named, scale, cut = NAMED_SCALES[body.pop("scheme")], body.pop("scale", None), body.pop("aligned_from")
    labels, aligned = body.pop("labels", None), body.pop("aligned", ())
    if labels is None and not aligned:
        return Scheme.of_scale(named if scale is None else scale, cut)
    if labels is None or scale is not None or cut != 1:
        raise Refused("Give either `scale` with `aligned_from`, or unordered `labels` with `aligned`.")
    return Scheme.of_labels(labels, aligned)


def _names(**options: Any) -> serializers.ListField:
    child = serializers.CharField(allow_blank=True)
    return serializers.ListField(child=child, max_length=1000, required=False, **options)


class MarkRules(serializers.Serializer):
    tags = _names(help_text="That a label may have. They are only added.")
    spans = serializers.BooleanField(required=False, help_text="Whether a label may have evidence spans.")


class NewCampaign(Rules, NewScale, Wording, MarkRules):
    labels = _names(help_text="Labels that have no order, in place of a scale.")
    aligned = _names(help_text="Those of `labels` that count as aligned. Default: none.")
    left = serializers.CharField(
        allow_blank=True, default="", help_text="Fix the sides, with this modality on the left."
    )
    fixed_sides = serializers.BooleanField(default=False, help_text="With the earlier document on the left.")
    name = serializers.CharField()
    run = RowId(required=False, help_text="Default: the latest.")
    guidelines = serializers.CharField(allow_blank=True, default="", help_text="Markdown.")


class RuleChanges(Rules, Wording, MarkRules):
    aligned = _names(help_text="The labels that count as aligned, where they have no order.")
    aligned_from = serializers.IntegerField(help_text="The lowest grade that counts as aligned.")


class LabelSerializer(serializers.Serializer):
    name = serializers.CharField()
    description = serializers.CharField(allow_blank=True)
    aligned = serializers.BooleanField(source="is_aligned")


class CampaignSerializer(Rules):
    name = serializers.CharField()
    corpus = serializers.CharField()
    task = serializers.ChoiceField(list(task_types.TASK_TYPES))
    scale = serializers.SerializerMethodField(help_text="Under which gold is counted. Empty if unordered.")
    aligned_from = serializers.SerializerMethodField()
    question = serializers.SerializerMethodField()
    labels = LabelSerializer(many=True, source="scheme.labels", help_text="Those to choose from.")
    fixed_sides = serializers.SerializerMethodField()
    side_names = serializers.SerializerMethodField()
    tags = serializers.ListField(child=serializers.CharField(), source="task_options.tags", default=list)
    spans = serializers.BooleanField(source="task_options.spans", default=False)
    guidelines_version = serializers.IntegerField()
    created = serializers.DateTimeField()

    def get_question(self, campaign: Campaign) -> str:
        return task_types.of(campaign).question

    def get_scale(self, campaign: Campaign) -> list[str]:
        return task_types.of(campaign).summary_scheme.scale

    def get_aligned_from(self, campaign: Campaign) -> int | None:
        return task_types.of(campaign).summary_scheme.aligned_from or None

    def get_fixed_sides(self, campaign: Campaign) -> bool:
        return task_types.of(campaign).has_fixed_sides

    def get_side_names(self, campaign: Campaign) -> dict[str, str]:
        return {"left": campaign.scheme.left_name, "right": campaign.scheme.right_name}


class CampaignsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(CampaignSerializer))
    def get(self, request: Request, name: str) -> Response:
        return self.page(self.corpus(name, Right.ENTER).campaigns.all(), CampaignSerializer)

    @extend_schema(request=NewCampaign, responses={201: CampaignSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Open a campaign on a run's candidates."""
        corpus = self.corpus(name, Right.MANAGE)
        body: dict[str, Any] = self.body(NewCampaign)
        body["scheme"] = scheme_from(body)
        run = runs.numbered_or_latest(corpus, body.pop("run", None))
        campaign = campaigns.create(corpus=corpus, run=run, actor=self.user, **body)
        return Response(CampaignSerializer(campaign).data, status=201)


class CampaignView(Endpoint):
    @extend_schema(responses=CampaignSerializer)
    def get(self, request: Request, name: str) -> Response:
        return Response(CampaignSerializer(self.campaign(name, Right.ENTER)).data)

    @extend_schema(request=RuleChanges, responses=CampaignSerializer)
    def patch(self, request: Request, name: str) -> Response:
        """Change rules. A higher overlap reopens finished pairs, and a new policy decides the gold anew."""
        campaign = self.campaign(name, Right.MANAGE)
        changed = campaigns.change(campaign=campaign, actor=self.user, **self.body(RuleChanges, partial=True))
        return Response(CampaignSerializer(changed).data)

    def delete(self, request: Request, name: str) -> Response:
        """Remove a campaign that holds no label."""
        campaigns.remove(campaign=self.campaign(name, Right.MANAGE), actor=self.user)
        return Response(status=204)


class ProgressView(Endpoint):
    @extend_schema(responses={200: dict})
    def get(self, request: Request, name: str) -> Response:
        """Counts of judgments, gold and disputes, overall and per band, with the team's pace."""
        campaign = self.campaign(name, Right.RESEARCH)
        return Response({**progress.summary(campaign), "warning": team.warning(campaign)})
