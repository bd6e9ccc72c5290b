"""Training and check pairs, and their rules. An annotator may read only their own training round."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, paged
from annotation.api.labelling.questions import Side
from annotation.models import Pair
from annotation.services.training import known_answers, training

PURPOSES = [Pair.Purpose.TRAINING.value, Pair.Purpose.CHECK.value]


class QualityRules(serializers.Serializer):
    pass_mark = serializers.FloatField(
        allow_null=True, help_text="The share of training pairs to get right; null for no training."
    )
    check_rate = serializers.FloatField(help_text="Hidden check pairs per pair of work.")


class TrainingRound(serializers.Serializer):
    state = serializers.CharField(help_text="not_required, training, failed, passed or waived.")
    round = serializers.IntegerField()
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    correct = serializers.IntegerField()
    pass_mark = serializers.FloatField(allow_null=True)


class RightAnswer(serializers.Serializer):
    label = serializers.JSONField()  # type: ignore[assignment]
    explanation = serializers.CharField(required=False, allow_blank=True, max_length=10_000)


class NewKnownPair(RightAnswer):
    purpose = serializers.ChoiceField(PURPOSES)
    segment_a = serializers.CharField()
    segment_b = serializers.CharField(required=False, help_text="Only where the task is about two segments.")


class KnownPair(RightAnswer):
    id = serializers.IntegerField()
    is_withdrawn = serializers.BooleanField(help_text="One of its segments is excluded or replaced.")
    purpose = serializers.ChoiceField(PURPOSES)
    left = Side()
    right = Side()


class PickFromGold(serializers.Serializer):
    purpose = serializers.ChoiceField(PURPOSES)
    count = serializers.IntegerField(min_value=1, max_value=known_answers.MAX_PER_PURPOSE, default=10)
    campaign = serializers.CharField(required=False, help_text="Whose gold; this campaign's unless given.")


class QualityRulesView(Endpoint):
    @extend_schema(responses=QualityRules)
    def get(self, request: Request, name: str) -> Response:
        """The pass mark and the check rate."""
        return Response(QualityRules(self.campaign(name, Right.MANAGE)).data)

    @extend_schema(request=QualityRules, responses=QualityRules)
    def patch(self, request: Request, name: str) -> Response:
        """Set the pass mark or the check rate."""
        campaign = self.campaign(name, Right.MANAGE)
        rules = self.body(QualityRules, partial=True)
        changed = known_answers.set_rules(campaign=campaign, actor=self.user, **rules)
        return Response(QualityRules(changed).data)


class OwnTrainingView(Endpoint):
    @extend_schema(responses=TrainingRound)
    def get(self, request: Request, name: str) -> Response:
        """Where you are in the training round. After `failed`, claims are empty until an admin decides."""
        campaign = self.campaign(name, Right.LABEL)
        return Response(training.round_of(campaign, self.user.pk).summary())


class KnownPairsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(KnownPair), operation_id="list_known_pairs")
    def get(self, request: Request, name: str) -> Response:
        """The training and check pairs, with their answers."""
        campaign = self.campaign(name, Right.MANAGE)
        rows = campaign.known_answers.filter(is_active=True).select_related("pair")
        return self.page_with(rows, lambda found: known_answers.shown(campaign, found, self.user))

    @extend_schema(request=NewKnownPair, responses={201: KnownPair})
    def post(self, request: Request, name: str) -> Response:
        """Add a training or check pair by its segments' ids."""
        campaign = self.campaign(name, Right.MANAGE)
        known = known_answers.add(campaign=campaign, actor=self.user, **self.body(NewKnownPair))
        return Response(known_answers.shown(campaign, [known], self.user)[0], status=201)


class PickKnownPairsView(Endpoint):
    @extend_schema(request=PickFromGold, responses={201: paged(KnownPair)})
    def post(self, request: Request, name: str) -> Response:
        """Pick training or check pairs at random from gold, with each label in turn."""
        campaign = self.campaign(name, Right.MANAGE)
        body = self.body(PickFromGold)
        source = self.campaign(body.pop("campaign", name), Right.MANAGE)
        picked = known_answers.pick(campaign=campaign, source=source, actor=self.user, **body)
        shown = known_answers.shown(campaign, picked, self.user)
        return Response({"results": shown, "next": None}, status=201)


class KnownPairView(Endpoint):
    @extend_schema(request=RightAnswer, responses=KnownPair)
    def patch(self, request: Request, name: str, known: int) -> Response:
        """Correct a training or check pair's label or explanation."""
        campaign = self.campaign(name, Right.MANAGE)
        values = self.body(RightAnswer, partial=True)
        changed = known_answers.change(campaign=campaign, known_id=known, actor=self.user, **values)
        return Response(known_answers.shown(campaign, [changed], self.user)[0])

    def delete(self, request: Request, name: str, known: int) -> Response:
        """Withdraw a training or check pair. Answers to it stay stored, and are no longer scored."""
        campaign = self.campaign(name, Right.MANAGE)
        known_answers.withdraw(campaign=campaign, known_id=known, actor=self.user)
        return Response(status=204)
