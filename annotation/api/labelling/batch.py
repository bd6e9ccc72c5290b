"""Many judgments and a claim in one request."""

from typing import Any

from django.db import InterfaceError, OperationalError
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import error_responses
from annotation.access import Right
from annotation.api.base import validated
from annotation.api.labelling.judgments import HeldPair, NewJudgment, claim_body, stored_body
from annotation.api.labelling.outbox import OutboxEndpoint
from annotation.api.parsing import BatchParser, checked_body
from annotation.errors import Refused
from annotation.services.labelling import judgments
from annotation.services.labelling.judgments import MAX_BATCH_SIZE, Stored, Submission


class Wait(serializers.Serializer):
    waited = serializers.FloatField(
        min_value=0, required=False, help_text="Seconds, in place of the header `X-Goldalign-Waited`."
    )


class BatchedJudgment(NewJudgment, Wait):
    pass


class Unchecked(serializers.ListField):
    """A list whose items the view checks one by one. Its child only describes them."""

    def run_child_validation(self, data: Any) -> Any:
        return data


class JudgmentBatch(serializers.Serializer):
    judgments = Unchecked(child=BatchedJudgment(), max_length=MAX_BATCH_SIZE)
    count = serializers.IntegerField(min_value=0, max_value=1000, default=0, help_text="0 claims nothing.")


class BatchResults(serializers.Serializer):
    results = serializers.ListField(
        child=serializers.DictField(), help_text="For each judgment, `status` and the fields of its answer."
    )
    pairs = HeldPair(many=True)
    claim_error = serializers.DictField(required=False, help_text="Why the claim failed, if it did.")


class JudgmentBatchView(OutboxEndpoint):
    parser_classes = (BatchParser,)

    @extend_schema(request=JudgmentBatch, responses=BatchResults)
    def post(self, request: Request, name: str) -> Response:
        """Store up to 100 judgments in order, and then claim `count` pairs.

        Each result has the `status` and the fields that the judgment would get if it were sent alone. A
        refusal stops no other judgment, not even a later one on its pair. With a `count`, the answer has
        all the fields of a claim.
        """
        campaign = self.campaign(name, Right.LABEL)
        body, waited = self.body(JudgmentBatch), self.waited

        def describe(stored: Stored) -> dict[str, Any]:
            return {"status": 201 if stored.is_new else 200, **stored_body(campaign, stored.judgment)}

        read = [_submission(item, waited) for item in body["judgments"]]
        valid = [one for one in read if isinstance(one, Submission)]
        taken = iter(judgments.submit_all(campaign, self.user, valid, describe))
        results = [next(taken) if isinstance(one, Submission) else one for one in read]
        answer: dict[str, Any] = {
            "results": [_refusal(one) if isinstance(one, Exception) else one for one in results],
            "pairs": [],
        }
        if body["count"]:
            try:
                answer |= claim_body(campaign, self.user, body["count"])
            except (Refused, OperationalError, InterfaceError) as error:  # the judgments are stored by now
                answer["claim_error"] = _refusal(error)
        return Response(answer)


def _submission(item: Any, waited: float) -> Submission | Exception:
    try:
        fields = dict(checked_body(item))
        if "waited" in fields:
            waited = validated(Wait, {"waited": fields.pop("waited")})["waited"]
        fields = validated(NewJudgment, fields)
    except exceptions.APIException as error:
        return error
    return Submission(pair_id=fields.pop("pair"), waited=waited, **fields)


def _refusal(error: Exception) -> dict[str, Any]:
    refusal = error_responses.as_refusal(error)
    if refusal is None:
        raise error
    return {"status": refusal.status, **error_responses.body_of(refusal)}
