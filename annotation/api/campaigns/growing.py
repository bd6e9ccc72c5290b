"""Extend a campaign, or merge it into another."""

from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, RowId
from annotation.api.jobs import JobStatus
from annotation.services.campaigns import extending, lacks, merging
from annotation.services.jobs import workers
from annotation.services.runs import runs


class CampaignLack(serializers.Serializer):
    segments = serializers.IntegerField()
    groups = serializers.IntegerField(help_text="That gained segments, or were edited or corrected.")
    needs_scores = serializers.BooleanField(help_text="Import your own scores again first.")
    message = serializers.CharField(allow_blank=True, help_text="Empty if it lacks nothing.")
    outdated = serializers.IntegerField(help_text="Gold answers from before their group gained text.")
    warning = serializers.CharField(allow_blank=True)
    unmerged = serializers.ListField(child=serializers.CharField(), help_text="Campaigns to merge again.")


class Merge(serializers.Serializer):
    target = serializers.CharField(help_text="The campaign that gets a copy of this one's work.")


class Extension(serializers.Serializer):
    run = RowId(required=False, help_text="Move to this run.")
    review = serializers.BooleanField(default=False, help_text="Send the outdated answers to adjudication.")


class ExtendView(Endpoint):
    @extend_schema(responses=CampaignLack)
    def get(self, request: Request, name: str) -> Response:
        """What the corpus has gained, and the campaign has not taken in."""
        return Response(asdict(lacks.of(self.campaign(name, Right.RESEARCH))))

    @extend_schema(request=Extension, responses={202: JobStatus})
    def post(self, request: Request, name: str) -> Response:
        """Take that in, or move to another run. People go on labelling, and no pair comes twice."""
        campaign, body = self.campaign(name, Right.MANAGE), self.body(Extension)
        run = runs.numbered_or_latest(campaign.corpus, body["run"]) if "run" in body else None
        job = extending.start(campaign=campaign, run=run, review=body["review"], actor=self.user)
        return Response(workers.status(job), status=202)


class MergeView(Endpoint):
    @extend_schema(request=Merge, responses={202: JobStatus})
    def post(self, request: Request, name: str) -> Response:
        """Close this campaign and merge it into another. Conflicts go to adjudication there."""
        source = self.campaign(name, Right.MANAGE)
        target = self.campaign(self.body(Merge)["target"], Right.MANAGE)
        return Response(
            workers.status(merging.start(source=source, target=target, actor=self.user)), status=202
        )
