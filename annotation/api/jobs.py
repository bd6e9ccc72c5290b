"""Follow, cancel and retry jobs."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint
from annotation.models import Job
from annotation.services.jobs import jobs, workers


class JobStatus(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    state = serializers.ChoiceField(Job.State.values)
    progress = serializers.FloatField()
    error = serializers.CharField(allow_blank=True)
    warning = serializers.CharField(allow_blank=True, help_text="Set while no worker is running.")
    result = serializers.JSONField(allow_null=True)


class JobView(Endpoint):
    @extend_schema(responses=JobStatus)
    def get(self, request: Request, job: int) -> Response:
        return Response(workers.status(self.owned(Job, job, Right.RESEARCH)))


class CancelJobView(Endpoint):
    @extend_schema(responses=JobStatus)
    def post(self, request: Request, job: int) -> Response:
        row = self.owned(Job, job, Right.MANAGE)
        jobs.cancel(row=row, actor=self.user)
        return Response(workers.status(row))


class RetryJobView(Endpoint):
    @extend_schema(responses=JobStatus)
    def post(self, request: Request, job: int) -> Response:
        row = self.owned(Job, job, Right.MANAGE)
        jobs.retry(row=row, actor=self.user)
        return Response(workers.status(row))
