"""Align automatically, rank methods against gold, compare slide aligners, and cluster."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from alignment_engine import defaults
from alignment_engine.candidates.scope import SCOPES
from alignment_engine.evaluation.kinds import flat
from alignment_engine.evaluation.uploads import NamedFile
from alignment_engine.writers.tables import TABLE_FORMATS, write_table
from annotation import access
from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, paged
from annotation.api.jobs import JobStatus
from annotation.api.parsing import StrictJSONParser
from annotation.downloads import download
from annotation.errors import Conflict, Refused
from annotation.models import Evaluation
from annotation.services.evaluations import evaluations
from annotation.services.jobs import workers

MAX_FILE_BYTES = 200 * 2**20


class _FormList(serializers.ListField):
    """A form sends an empty value for "none", and for a file input that was left alone."""

    def to_internal_value(self, data: Any) -> list[Any]:
        return super().to_internal_value([x for x in data if x != ""] if isinstance(data, list) else data)


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(required=False, help_text=help_text)


def _names(help_text: str) -> _FormList:
    return _FormList(child=serializers.CharField(), required=False, max_length=50, help_text=help_text)


def _scores() -> _FormList:
    help_text = "Your systems: tables of segment_a, segment_b and score."
    return _FormList(child=serializers.FileField(), required=False, max_length=20, help_text=help_text)


def _seed() -> serializers.IntegerField:
    return serializers.IntegerField(required=False, min_value=0, max_value=2**32 - 1)


class _WithGold(serializers.Serializer):
    campaign = _text("Score against this campaign's gold.")
    gold = serializers.FileField(required=False, help_text="Or against this table; send multipart form data.")


class _WithPairGold(_WithGold):
    unlisted = serializers.ChoiceField(
        ["not-aligned", "unknown"],
        required=False,
        help_text="What the gold does not list. Default: unknown for a campaign or its export only.",
    )
    scale = _text("The gold file's own labels, as lowest,...,highest.")


class NewAlignment(_WithPairGold):
    method = _text("best (the default), a scoring method, or slides-a to slides-d.")
    scope = serializers.ChoiceField(SCOPES, required=False)
    threshold = serializers.FloatField(required=False, allow_null=True)
    source = _text("A modality, each of whose segments gets at most one link.")  # type: ignore[assignment]
    weight = _text(f"Default {defaults.DEFAULT_WEIGHT}.")
    metric = _text(f"Default {defaults.DEFAULT_METRIC}.")
    model = _text("For the method embeddings.")


class NewSweep(_WithPairGold):
    methods = _names("Default svsm, vsm, lsa, pca and ica.")
    weights = _names("Default: all 15.")
    metrics = _names("Default cosine, chord and jaccard.")
    scope = serializers.ChoiceField(SCOPES, required=False)
    seed = _seed()
    scores = _scores()


class NewSlideEvaluation(_WithPairGold):
    source = _text("The modality whose segments get a link. Default slides.")  # type: ignore[assignment]
    aligners = _names("Default slides-a to slides-d, and best.")
    scores = _scores()


class NewClustering(_WithGold):
    algorithm = _text("c-means (the default), fanny, spectral, single, complete or average.")
    k = serializers.IntegerField(
        required=False, allow_null=True, help_text="Default: as many as gold topics."
    )
    method = _text("Default lsa.")
    weight = _text("Default tf*idf.")
    metric = _text(f"Default {defaults.DEFAULT_METRIC}.")
    group = _text("Only this group's segments.")
    sigma = serializers.FloatField(required=False)
    exponent = serializers.FloatField(required=False, allow_null=True)
    delta = serializers.FloatField(required=False, allow_null=True)
    seed = _seed()


class EvaluationStatus(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(Evaluation.Kind.values)
    title = serializers.CharField()
    options = serializers.DictField()
    gold = serializers.CharField(allow_blank=True, help_text="The campaign's or the file's name.")
    summary = serializers.CharField(allow_blank=True)
    created = serializers.DateTimeField()
    job = JobStatus(allow_null=True)


class EvaluationResult(EvaluationStatus):
    result = serializers.DictField(allow_null=True, help_text="What the command prints with --json.")


class EvaluationTableQuery(serializers.Serializer):
    format = serializers.ChoiceField(list(TABLE_FORMATS), default="csv")


def _status(evaluation: Evaluation) -> dict[str, Any]:
    job = evaluations.jobs_of(evaluation).last()
    own = {
        name: getattr(evaluation, name) for name in ("id", "kind", "title", "options", "summary", "created")
    }
    return {**own, "gold": evaluation.gold_name, "job": workers.status(job) if job else None}


def _read(file: UploadedFile) -> NamedFile:
    if (file.size or 0) > MAX_FILE_BYTES:
        raise Refused(
            f"{file.name} is over {MAX_FILE_BYTES // 2**20} MiB. Compress it with gzip, or keep fewer rows."
        )
    return NamedFile(file.name or "The table", file.read())


class _StartView(Endpoint):
    parser_classes = (StrictJSONParser, MultiPartParser)

    def start(self, name: str, kind: str, serializer: type[serializers.Serializer]) -> Response:
        corpus = self.corpus(name, Right.RESEARCH)
        body = self.body(serializer)
        campaign, gold, scale = body.pop("campaign", None), body.pop("gold", None), body.pop("scale", "")
        evaluation = evaluations.start(
            corpus=corpus,
            kind=kind,
            campaign=self.campaign(campaign, Right.RESEARCH) if campaign else None,
            gold=_read(gold) if gold else None,
            scores=[_read(file) for file in body.pop("scores", ())],
            unlisted=body.pop("unlisted", None),
            scale=[label.strip() for label in scale.split(",")] if scale else (),
            options=body,
            actor=self.user,
        )
        return Response(_status(evaluation), status=202)


class AlignmentsView(_StartView):
    @extend_schema(request=NewAlignment, responses={202: EvaluationStatus})
    def post(self, request: Request, name: str) -> Response:
        """Start linking the corpus's segments automatically."""
        return self.start(name, Evaluation.Kind.ALIGNMENT, NewAlignment)


class SweepsView(_StartView):
    @extend_schema(request=NewSweep, responses={202: EvaluationStatus})
    def post(self, request: Request, name: str) -> Response:
        """Start ranking scoring methods, and your own scores, against gold."""
        return self.start(name, Evaluation.Kind.SWEEP, NewSweep)


class SlideEvaluationsView(_StartView):
    @extend_schema(request=NewSlideEvaluation, responses={202: EvaluationStatus})
    def post(self, request: Request, name: str) -> Response:
        """Start comparing slide aligners against gold."""
        return self.start(name, Evaluation.Kind.SLIDES, NewSlideEvaluation)


class ClusteringsView(_StartView):
    @extend_schema(request=NewClustering, responses={202: EvaluationStatus})
    def post(self, request: Request, name: str) -> Response:
        """Start sorting the corpus's segments into sub-topics."""
        return self.start(name, Evaluation.Kind.CLUSTERING, NewClustering)


class EvaluationsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(EvaluationStatus))
    def get(self, request: Request, name: str) -> Response:
        """The corpus's alignments, sweeps, slide evaluations and clusterings."""
        rows = self.corpus(name, Right.RESEARCH).evaluations.defer("result")
        return self.page_with(rows, lambda found: list(map(_status, found)))


class EvaluationView(Endpoint):
    @extend_schema(responses=EvaluationResult)
    def get(self, request: Request, evaluation: int) -> Response:
        """One of them, with its result once the job is done."""
        found = self.owned(Evaluation, evaluation, Right.RESEARCH)
        return Response({**_status(found), "result": evaluations.result_for(found, self.user)})

    def delete(self, request: Request, evaluation: int) -> Response:
        """Remove one that you started, and stop its job. An admin may remove any."""
        found = self.owned(Evaluation, evaluation, Right.RESEARCH)
        is_admin = access.rights(self.user, found.corpus_id)["manage"]
        evaluations.remove(evaluation=found, actor=self.user, is_admin=is_admin)
        return Response(status=204)


class SuggestedTo(serializers.Serializer):
    campaign = serializers.CharField(help_text="One that aligns documents.")


class SuggestedLinks(serializers.Serializer):
    added = serializers.IntegerField()
    replaced = serializers.IntegerField(help_text="Earlier links of the same left passages.")
    present = serializers.IntegerField()
    left_out = serializers.IntegerField(help_text="Links between documents that do not face each other.")
    message = serializers.CharField()


class EvaluationSuggestionsView(Endpoint):
    @extend_schema(request=SuggestedTo, responses=SuggestedLinks)
    def post(self, request: Request, evaluation: int) -> Response:
        """Let a campaign's suggestions start from an alignment's links."""
        found = self.owned(Evaluation, evaluation, Right.MANAGE)
        campaign = self.campaign(self.body(SuggestedTo)["campaign"], Right.MANAGE)
        plan = evaluations.use_as_suggestions(evaluation=found, campaign=campaign, actor=self.user)
        counts = {"added": len(plan.new), "replaced": len(plan.dropped), "present": plan.present}
        counts["left_out"] = plan.unusable
        message = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
        return Response({**counts, "message": f"Links: {message}."})


class EvaluationTableView(Endpoint):
    @extend_schema(parameters=[EvaluationTableQuery], responses={(200, "text/csv"): str})
    def get(self, request: Request, evaluation: int, table: str) -> StreamingHttpResponse:
        """A table of the result, such as links, ranking, thresholds, curves, accuracy or clusters."""
        found = self.owned(Evaluation, evaluation, Right.RESEARCH)
        name = self.query(EvaluationTableQuery)["format"]
        if (result := evaluations.result_for(found, self.user)) is None:
            raise Conflict("There is no result yet. Wait until the job is done.")
        file_name = f"{found.corpus.name}-{found.kind}-{found.pk}-{table}.{TABLE_FORMATS[name].extension}"
        chunks = write_table(name, *flat(found.kind, table, result))
        return download(chunks, file_name, TABLE_FORMATS[name].content_type)
