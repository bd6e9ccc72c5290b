"""Recall, audits and re-ranking."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, paged
from annotation.api.jobs import JobStatus
from annotation.errors import NotFound
from annotation.models import AuditPair
from annotation.services import task_types
from annotation.services.jobs import workers
from annotation.services.ordering import adaptive, audits, estimates, recall


class AuditScope(serializers.Serializer):
    run = serializers.IntegerField()
    pairs = serializers.CharField(help_text="The run's scope, such as `cross-document`.")
    segments = serializers.IntegerField()
    is_current = serializers.BooleanField(help_text="False once the campaign covers other pairs.")


class AuditStatus(serializers.Serializer):
    scope = AuditScope()
    audit = serializers.IntegerField()
    drawn = serializers.DateTimeField()
    seed = serializers.IntegerField()
    size = serializers.IntegerField()
    population = serializers.IntegerField(help_text="The pairs that it was drawn from.")
    queued = serializers.IntegerField()
    judged = serializers.IntegerField()
    aligned = serializers.IntegerField()
    waiting = serializers.IntegerField(help_text="Handed out, and still to get a first label.")
    left_out = serializers.IntegerField(help_text="Skipped, or on a segment that is no longer in use.")
    is_stopped = serializers.BooleanField()
    is_complete = serializers.BooleanField()


class RecallEstimate(AuditStatus):
    recall = serializers.FloatField(help_text="The share of all aligned pairs found before the audit.")
    low = serializers.FloatField()
    high = serializers.FloatField()
    found = serializers.IntegerField(help_text="Before the audit.")
    missed = serializers.IntegerField()
    missed_low = serializers.IntegerField()
    missed_high = serializers.IntegerField()
    found_since = serializers.IntegerField()
    left = serializers.IntegerField(help_text="`missed` less `found_since`.")
    left_low = serializers.IntegerField()
    left_high = serializers.IntegerField()
    assumption = serializers.CharField()
    caution = serializers.CharField(allow_blank=True)


class AuditFigures(AuditStatus):
    estimate = RecallEstimate(allow_null=True)
    reason = serializers.CharField(allow_null=True, help_text="Why it has no estimate.")
    is_quoted = serializers.BooleanField(help_text="Its estimate is the best-founded.")


class RecallFigures(serializers.Serializer):
    estimate = RecallEstimate(allow_null=True, help_text="The best-founded audit's.")
    audits = AuditFigures(many=True)
    pairs = serializers.IntegerField()
    judgments = serializers.IntegerField()
    found = serializers.IntegerField()
    curve = serializers.ListField(help_text="[judgments spent, aligned pairs found]")
    yields = serializers.ListField(help_text="[judgments spent, share aligned in the stretch before]")
    recent_pairs = serializers.IntegerField()
    recent_found = serializers.IntegerField()
    recent_yield = serializers.FloatField(allow_null=True)
    seconds_per_judgment = serializers.FloatField()
    pace_is_measured = serializers.BooleanField()
    hours_spent = serializers.FloatField()
    hours_per_find = serializers.FloatField(allow_null=True)
    as_of = serializers.DateTimeField(allow_null=True)
    is_current = serializers.BooleanField(help_text="False while a job counts a large campaign again.")


class NewAudit(serializers.Serializer):
    size = serializers.IntegerField(default=audits.DEFAULT_SIZE)
    seed = serializers.IntegerField(required=False)


class SampledPair(serializers.Serializer):
    segment_a = serializers.CharField(source="segment_a.key")
    segment_b = serializers.CharField(source="segment_b.key")
    stratum = serializers.IntegerField()
    probability = serializers.FloatField(help_text="Its chance of being drawn.")


class RecallView(Endpoint):
    @extend_schema(responses=RecallFigures)
    def get(self, request: Request, name: str) -> Response:
        """Pairs found against judgments spent, the recent yield, hours, and the audits' estimates."""
        campaign = self.campaign(name, Right.RESEARCH)
        task_types.of(campaign).require(task_types.Feature.ORDERING)
        return Response(recall.report(campaign))


class AuditsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(AuditFigures))
    def get(self, request: Request, name: str) -> Response:
        """The campaign's audits, with how far each has come and its estimate."""
        campaign = self.campaign(name, Right.RESEARCH)
        rows = campaign.audits.all()
        # Which one is quoted depends on all of them.
        figures = {audit["audit"]: audit for audit in estimates.of_all(campaign)}
        return self.page_with(rows.filter(pk__in=figures), lambda found: [figures[a.pk] for a in found])

    @extend_schema(request=NewAudit, responses={202: JobStatus})
    def post(self, request: Request, name: str) -> Response:
        """Add a random sample of the unjudged pairs to the queue. A job draws it."""
        campaign = self.campaign(name, Right.MANAGE)
        job = audits.start(campaign=campaign, actor=self.user, **self.body(NewAudit))
        return Response(workers.status(job), status=202)


class StopAuditView(Endpoint):
    def post(self, request: Request, name: str) -> Response:
        """Take the rest of the audit out of the queue. Its labels so far still count."""
        audits.stop(campaign=self.campaign(name, Right.MANAGE), actor=self.user)
        return Response(status=204)


class AuditPairsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(SampledPair))
    def get(self, request: Request, name: str, audit: int) -> Response:
        """An audit's pairs, each with its selection probability."""
        campaign = self.campaign(name, Right.RESEARCH)
        if not campaign.audits.filter(pk=audit).exists():
            raise NotFound(f"The campaign {name} has no audit {audit}.")
        rows = AuditPair.objects.filter(audit_id=audit).select_related("segment_a", "segment_b")
        return self.page(rows, SampledPair)


class RerankView(Endpoint):
    @extend_schema(responses={202: JobStatus})
    def post(self, request: Request, name: str) -> Response:
        """Rank an adaptive campaign's remaining pairs now, rather than after the next labels."""
        job = adaptive.rerank_now(campaign=self.campaign(name, Right.MANAGE))
        return Response(workers.status(job), status=202)
