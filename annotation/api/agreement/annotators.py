"""How each annotator is doing, and what an admin can do about it."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, paged
from annotation.api.training import TrainingRound
from annotation.services.agreement import annotators
from annotation.services.campaigns import team
from annotation.services.training import training


class AnnotatorSummary(serializers.Serializer):
    annotator = serializers.CharField()
    is_model = serializers.BooleanField()
    is_set_aside = serializers.BooleanField()
    labelled = serializers.IntegerField()
    skipped = serializers.IntegerField()
    seconds_per_judgment = serializers.FloatField(allow_null=True)
    training = TrainingRound()
    checks = serializers.DictField(help_text="answered, correct, accuracy, unseen.")
    agreement = serializers.DictField(help_text="With the others, pooled: n, raw, kappa, kappa_linear.")


class AnnotatorProfile(AnnotatorSummary):
    mix = serializers.ListField(child=serializers.DictField())
    matrix = serializers.DictField(allow_null=True, help_text="Their labels in rows, the others' in columns.")
    drift = serializers.ListField(child=serializers.DictField(), help_text="Per stretch of their work.")
    missed_checks = serializers.ListField(child=serializers.DictField())


class SetAside(serializers.Serializer):
    is_set_aside = serializers.BooleanField()


class TrainingDecision(serializers.Serializer):
    decision = serializers.ChoiceField(["retry", "pass"])


class AnnotatorsView(Endpoint):
    @extend_schema(responses=paged(AnnotatorSummary), operation_id="list_annotators")
    def get(self, request: Request, name: str) -> Response:
        """Each annotator's pace, training, check accuracy and recent agreement with the others."""
        campaign = self.campaign(name, Right.MANAGE)
        return Response({"results": annotators.summaries(campaign), "next": None})


class AnnotatorView(Endpoint):
    @extend_schema(responses=AnnotatorProfile)
    def get(self, request: Request, name: str, username: str) -> Response:
        """One annotator, with their label mix and their drift over time."""
        campaign = self.campaign(name, Right.MANAGE)
        return Response(annotators.profile(campaign, team.named(campaign, username)))

    @extend_schema(request=SetAside, responses=SetAside)
    def patch(self, request: Request, name: str, username: str) -> Response:
        """Set their labels aside, which reopens their pairs, or bring the labels back."""
        campaign = self.campaign(name, Right.MANAGE)
        body = self.body(SetAside)
        annotator = team.named(campaign, username)
        team.set_aside(campaign=campaign, annotator=annotator, aside=body["is_set_aside"], actor=self.user)
        return Response(body)


class TrainingDecisionView(Endpoint):
    @extend_schema(request=TrainingDecision, responses=TrainingRound)
    def post(self, request: Request, name: str, username: str) -> Response:
        """Let them take the training round again, or let them pass without it."""
        campaign = self.campaign(name, Right.MANAGE)
        annotator = team.named(campaign, username)
        decide = training.retry if self.body(TrainingDecision)["decision"] == "retry" else training.waive
        decide(campaign=campaign, annotator=annotator, actor=self.user)
        return Response(training.round_of(campaign, annotator.pk).summary())
