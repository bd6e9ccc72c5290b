"""Runs."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from alignment_engine import defaults
from alignment_engine.candidates.scope import SCOPES
from alignment_engine.readers.sources import clean_name
from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, paged
from annotation.models import Run
from annotation.services.runs import runs


class Cut(serializers.Serializer):
    threshold = serializers.FloatField(min_value=0, max_value=1, default=defaults.DEFAULT_THRESHOLD)
    per_segment = serializers.IntegerField(min_value=1, max_value=100_000, allow_null=True, default=None)


class RunScope(Cut):
    scope = serializers.ChoiceField(SCOPES, default=defaults.DEFAULT_SCOPE)
    modalities = serializers.ListField(child=serializers.CharField(allow_blank=True), default=list)
    min_words = serializers.IntegerField(min_value=0, max_value=100_000, default=0)


class RunParameters(RunScope):
    method = serializers.CharField(
        default=defaults.DEFAULT_METHOD,
        allow_blank=True,
        help_text="If it is left out or empty, pairs that cross languages get `embeddings`.",
    )
    weight = serializers.CharField(default=defaults.DEFAULT_WEIGHT)
    metric = serializers.CharField(default=defaults.DEFAULT_METRIC)
    model = serializers.CharField(
        allow_blank=True,
        default="",
        help_text="For `embeddings`: a name or folder, perhaps with `?prefix=...`.",
    )
    seed = serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=0)


class NewRun(RunParameters):
    count_first = serializers.BooleanField(default=False, help_text="Stop at the histogram until confirmed.")


class NewImportedRun(RunScope):
    scores = serializers.FileField(
        allow_empty_file=True, help_text="A table with `segment_a`, `segment_b` and `score`."
    )
    count_first = serializers.BooleanField(default=False, help_text="Stop at the histogram until confirmed.")


class RunSerializer(RunParameters):
    id = serializers.IntegerField()
    state = serializers.ChoiceField(Run.State.values)
    status = serializers.SerializerMethodField(help_text="`state`, or else `failed` or `cancelled`.")
    job = serializers.SerializerMethodField(help_text="Its latest job, for progress and errors.")
    segment_count = serializers.IntegerField()
    pair_count = serializers.IntegerField()
    candidate_count = serializers.IntegerField()
    bands = serializers.DictField(child=serializers.IntegerField())
    survey = serializers.JSONField(
        source="score_histogram", allow_null=True, help_text="Pairs per 0.01 of score, also under caps."
    )
    scores_file = serializers.CharField(allow_blank=True, help_text="Where the method is `imported`.")
    raw_range = serializers.JSONField(
        allow_null=True, help_text="The imported scores that became 0 and 1, if any lay outside."
    )
    notes = serializers.SerializerMethodField(help_text="What was left out or mapped, and advice.")
    created = serializers.DateTimeField()

    def get_notes(self, run: Run) -> list[str]:
        return runs.notes(run)

    def get_status(self, run: Run) -> str:
        return runs.status(run)

    def get_job(self, run: Run) -> int | None:
        return runs.jobs_of(run).order_by("pk").values_list("pk", flat=True).last()


class RunsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(RunSerializer))
    def get(self, request: Request, name: str) -> Response:
        return self.page(self.corpus(name, Right.RESEARCH).runs.defer("inputs"), RunSerializer)

    @extend_schema(request=NewRun, responses={201: RunSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Start scoring the corpus as it is now."""
        corpus = self.corpus(name, Right.MANAGE)
        body = self.body(NewRun)
        count_first = body.pop("count_first")
        if "method" not in request.data:
            del body["method"]
        run = runs.start(run=runs.prepare(corpus=corpus, **body), count_first=count_first, actor=self.user)
        return Response(RunSerializer(run).data, status=201)


class ImportedRunsView(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(request=NewImportedRun, responses={201: RunSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Start a run on your own scores. A fault in a large file is reported by the run's job."""
        corpus = self.corpus(name, Right.MANAGE)
        body = self.body(NewImportedRun)
        count_first, file = body.pop("count_first"), body.pop("scores")
        run = runs.prepare(corpus=corpus, scores_file=clean_name(file.name), **body)
        runs.start(run=run, count_first=count_first, file=file, actor=self.user)
        return Response(RunSerializer(run).data, status=201)


class RunView(Endpoint):
    @extend_schema(responses=RunSerializer)
    def get(self, request: Request, run: int) -> Response:
        return Response(RunSerializer(self.owned(Run, run, Right.RESEARCH)).data)

    def delete(self, request: Request, run: int) -> Response:
        """Stop and remove a run that no campaign uses."""
        runs.remove(run=self.owned(Run, run, Right.MANAGE), actor=self.user)
        return Response(status=204)


class ConfirmRunView(Endpoint):
    @extend_schema(request=Cut, responses=RunSerializer)
    def post(self, request: Request, run: int) -> Response:
        """Write a counted run's candidates. A field that is left out stays as the run has it."""
        found = self.owned(Run, run, Right.MANAGE)
        cut = self.body(Cut, partial=True)
        return Response(RunSerializer(runs.confirm(run=found, actor=self.user, **cut)).data)
