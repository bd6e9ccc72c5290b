"""The annotator's API. Nothing here may reveal a score, a band or another person's label."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import RowId
from annotation.api.blocks.serializers import OwnStretch
from annotation.api.labelling.marks import Marked
from annotation.api.labelling.outbox import OutboxEndpoint
from annotation.api.labelling.questions import AsksForNeighbours, SidedPair
from annotation.models import Campaign, Judgment, User
from annotation.services import task_types
from annotation.services.blocks import own_work
from annotation.services.blocks import queue as block_queue
from annotation.services.gold import aliases
from annotation.services.labelling import context, judgments, own_progress, questions, queue
from annotation.services.training import checks, training


class Claim(AsksForNeighbours):
    count = serializers.IntegerField(min_value=1, max_value=1000, default=5)
    brief = serializers.BooleanField(default=False, help_text="Give documents by their ids alone.")


class HeldPair(SidedPair):
    revision = serializers.IntegerField(help_text="Of your own latest judgment; 0 for none.")
    comment = serializers.CharField(allow_blank=True)
    training = serializers.BooleanField()
    suggestion = serializers.CharField(required=False, help_text="A model's label, if an admin shows those.")


class Claimed(serializers.Serializer):
    pairs = HeldPair(many=True)
    documents = OwnStretch(many=True, required=False, help_text="In a campaign that aligns documents.")
    progress = serializers.DictField()
    is_open = serializers.BooleanField()
    is_set_aside = serializers.BooleanField(help_text="An admin set your labels aside, so you get no pair.")
    guidelines_version = serializers.IntegerField()
    training = serializers.DictField(allow_null=True, help_text="Your training round, when you get no pair.")


class NewJudgment(Marked):
    pair = RowId()
    label = serializers.JSONField(required=False, allow_null=True)  # type: ignore[assignment]
    request_id = serializers.UUIDField()
    action = serializers.ChoiceField(Judgment.Action.values, default="label")
    revision = serializers.IntegerField(
        min_value=0, required=False, allow_null=True, help_text="The one replaced."
    )
    comment = serializers.CharField(required=False, allow_blank=True, max_length=10_000)
    seconds = serializers.FloatField(min_value=0, required=False, allow_null=True)
    view = serializers.ChoiceField(["pair", "list", "document", "history"], default="pair")


class StoredJudgment(serializers.Serializer):
    pair = serializers.IntegerField()
    action = serializers.CharField()
    label = serializers.JSONField(allow_null=True)  # type: ignore[assignment]
    revision = serializers.IntegerField()
    extra = serializers.BooleanField(
        help_text="The pair was full: the label is kept, outside kappa and gold."
    )
    feedback = serializers.DictField(allow_null=True, help_text="For a training pair only.")


def claim_body(campaign: Campaign, user: User, count: int, brief: bool = False) -> dict[str, Any]:
    held, documents = [], {}
    if task_types.of(campaign).has_blocks:
        found = block_queue.claim(campaign=campaign, annotator=user, count=count)
        shown = ({"id": one.pk} if brief else own_work.shown(campaign, one, user) for one in found)
        documents = {"documents": list(shown)}
    else:
        held = queue.claim(campaign=campaign, annotator=user, count=count)
    progress = own_progress.of(campaign, user.pk, held)
    return {
        "pairs": questions.of_assignments(campaign, held),
        **documents,
        "is_set_aside": progress.pop("is_set_aside"),
        "progress": progress,
        "is_open": campaign.is_open,
        "guidelines_version": campaign.guidelines_version,
        "training": None
        if held or any(documents.values())
        else training.round_of(campaign, user.pk).summary(),
    }


def stored_body(campaign: Campaign, judgment: Judgment) -> dict[str, Any]:
    assignment = judgment.assignment
    return {
        "pair": aliases.id_of(assignment),
        "action": judgment.action,
        "label": task_types.of(campaign).decode(judgment.label),
        "revision": judgment.revision,
        "extra": judgments.is_extra(assignment),
        "feedback": checks.feedback(campaign, assignment),
    }


class ClaimView(OutboxEndpoint):
    @extend_schema(request=Claim, responses=Claimed)
    def post(self, request: Request, name: str) -> Response:
        """The pairs or documents that you hold, topped up to `count`. This also renews their leases."""
        campaign = self.campaign(name, Right.LABEL)
        asked = self.body(Claim)
        claimed = claim_body(campaign, self.user, asked["count"], asked["brief"])
        if asked["neighbours"]:
            context.add_neighbours(campaign, claimed["pairs"])
        return Response(claimed)


class ReleaseHeldView(OutboxEndpoint):
    def post(self, request: Request, name: str) -> Response:
        """Give back the pairs that you hold, so that others need not wait for the leases to end."""
        queue.give_back(campaign=self.campaign(name, Right.LABEL), annotator=self.user)
        return Response(status=204)


class JudgmentsView(OutboxEndpoint):
    @extend_schema(request=NewJudgment, responses={200: StoredJudgment, 201: StoredJudgment})
    def post(self, request: Request, name: str) -> Response:
        """Label, skip or undo. 200 means stored before; 409, a reused request id or a stale revision.

        A closed campaign refuses to change an answer, unless the header `X-Goldalign-Waited` gives the
        seconds since it was changed, and that was before the closing.
        """
        campaign = self.campaign(name, Right.LABEL)
        body = self.body(NewJudgment)
        judgment, is_new = judgments.submit(
            campaign=campaign, annotator=self.user, pair_id=body.pop("pair"), waited=self.waited, **body
        )
        return Response(stored_body(campaign, judgment), status=201 if is_new else 200)
