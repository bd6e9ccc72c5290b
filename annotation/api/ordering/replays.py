"""Replay an uploaded gold file under each order."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from alignment_engine import defaults
from alignment_engine.candidates.scope import SCOPES
from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, paged
from annotation.models import Campaign, Replay
from annotation.services.ordering import replays


class NewReplay(serializers.Serializer):
    segments = serializers.FileField()
    gold = serializers.FileField()
    order = serializers.ChoiceField(Campaign.Order.values, required=False, help_text="Both, unless given.")
    language = serializers.CharField(required=False, help_text="The corpus's, unless given.")
    scope = serializers.ChoiceField(SCOPES, default=defaults.DEFAULT_SCOPE)
    error_rate = serializers.FloatField(min_value=0, max_value=0.99, default=0)
    seed = serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=0)


class StoredReplay(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    options = serializers.DictField()
    result = serializers.DictField(allow_null=True, help_text="As `goldalign replay --json` prints it.")
    job = serializers.IntegerField(allow_null=True)


def _replay(replay: Replay) -> dict[str, Any]:
    job = replays.job_of(replay)
    shown = {name: getattr(replay, name) for name in ("id", "name", "options", "result")}
    return {**shown, "job": job.pk if job else None}


class ReplaysView(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(parameters=[PageQuery], responses=paged(StoredReplay))
    def get(self, request: Request, name: str) -> Response:
        """The replays that were uploaded here, with their results."""
        rows = self.corpus(name, Right.RESEARCH).replays.defer("segments", "gold")
        return self.page_with(rows, lambda found: [_replay(row) for row in found])

    @extend_schema(request=NewReplay, responses={202: StoredReplay})
    def post(self, request: Request, name: str) -> Response:
        """Play an uploaded gold file as the annotator, and count the judgments that each order needs."""
        corpus = self.corpus(name, Right.RESEARCH)
        body = self.body(NewReplay)
        segments, gold = (body.pop(part) for part in ("segments", "gold"))
        if order := body.pop("order", None):
            body["orders"] = [order]
        replay = replays.start(
            corpus=corpus,
            name=f"{gold.name} over {segments.name}",
            segments=segments.read(replays.MAX_FILE_BYTES + 1),
            gold=gold.read(replays.MAX_FILE_BYTES + 1),
            **body,
        )
        return Response(_replay(replay), status=202)
