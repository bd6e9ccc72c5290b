"""Agreement reports, of a campaign or of an uploaded ratings file."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint
from annotation.services.agreement import agreement


class Statistic(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% interval.")
    high = serializers.FloatField(allow_null=True)
    n = serializers.IntegerField()
    reason = serializers.CharField(allow_null=True, help_text="Why there is no value.")


class AnnotatorPairAgreement(serializers.Serializer):
    annotators = serializers.ListField(child=serializers.CharField())
    kappa = Statistic()
    kappa_linear = Statistic()
    kappa_quadratic = Statistic()
    link_f1 = Statistic(required=False, help_text="This and the following: where answers name segments.")
    block_f1 = Statistic(required=False)
    lax_block_f1 = Statistic(required=False)
    counterpart_kappa = Statistic(required=False)
    grade_kappa = Statistic(required=False)


class Agreement(serializers.Serializer):
    pairs = AnnotatorPairAgreement(many=True)
    fleiss_kappa = Statistic()
    alpha_nominal = Statistic()
    alpha_ordinal = Statistic()
    binary = serializers.DictField(allow_null=True, help_text="The same on aligned / not aligned.")


class RatingsAgreement(Agreement):
    warnings = serializers.ListField(child=serializers.CharField())


class ModelAgreement(serializers.Serializer):
    model = serializers.CharField()
    annotator = serializers.CharField()
    kappa = Statistic()
    kappa_aligned = Statistic()
    people_kappa = Statistic(help_text="This annotator with another person, on the same pairs.")
    people_kappa_aligned = Statistic()


class CampaignAgreement(Agreement):
    models = ModelAgreement(many=True)
    model_tests = serializers.ListField(
        child=serializers.DictField(), help_text="Alternative annotator tests."
    )
    assisted = serializers.ListField(child=serializers.DictField(), help_text="Labels that had a suggestion.")
    bands = serializers.ListField(child=serializers.DictField(), help_text="The same for each band.")
    computed = serializers.DateTimeField()
    is_current = serializers.BooleanField(help_text="False if labels have arrived since.")
    job = serializers.IntegerField(allow_null=True, help_text="The job that makes a newer report.")


class AwaitedAgreement(serializers.Serializer):
    job = serializers.IntegerField(help_text="Ask again when it is done.")


class RatingsFile(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    scale = serializers.CharField(default="", allow_blank=True, help_text="lowest,...,highest")
    item = serializers.CharField(default="", allow_blank=True, help_text="The header of that column.")
    annotator = serializers.CharField(default="", allow_blank=True)
    label = serializers.CharField(default="", allow_blank=True)  # type: ignore[assignment]
    raters = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="The headers, where each rater has a column."
    )


_RESPONSES = {200: CampaignAgreement, 202: AwaitedAgreement}


def _response(latest: agreement.Latest) -> Response:
    job = latest.job.pk if latest.job else None
    if latest.stored is None:
        return Response({"job": job}, status=202)
    state = {"computed": latest.stored.created, "is_current": latest.is_current, "job": job}
    return Response({**latest.stored.report, **state})


class AgreementView(Endpoint):
    @extend_schema(responses=_RESPONSES)
    def get(self, request: Request, name: str) -> Response:
        """The report. A large campaign's is made by a job, at most every ten minutes; 202 until its first."""
        return _response(agreement.latest(campaign=self.campaign(name, Right.RESEARCH)))

    @extend_schema(responses=_RESPONSES)
    def post(self, request: Request, name: str) -> Response:
        """Start renewing the report now, if labels have arrived since it was made."""
        campaign = self.campaign(name, Right.RESEARCH)
        return _response(agreement.latest(campaign=campaign, at_once=True))


class RatingsView(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(request=RatingsFile, responses=RatingsAgreement)
    def post(self, request: Request) -> Response:
        """The report of a ratings file. Nothing is stored."""
        body = self.body(RatingsFile)
        columns = {column: body[column] for column in ("item", "annotator", "label")}
        report = agreement.upload_report(
            file=body["file"], scale=body["scale"], columns=columns, raters=body["raters"]
        )
        return Response(report)
