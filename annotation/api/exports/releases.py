"""Make, list and compare releases."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint
from annotation.api.jobs import JobStatus
from annotation.services.exports import campaign_facts, release_diff, releases
from annotation.services.jobs import workers


class NewRelease(serializers.Serializer):
    campaign = serializers.CharField(required=False, help_text="Needed when the corpus has several.")
    notes = serializers.CharField(required=False, allow_blank=True, max_length=10_000)
    licence = serializers.CharField(required=False, allow_blank=True, max_length=1000)
    citation = serializers.CharField(required=False, allow_blank=True, max_length=10_000)
    names = serializers.BooleanField(default=False, help_text="User names and comments, not pseudonyms.")


class ReleaseSummary(NewRelease):
    number = serializers.IntegerField()
    created = serializers.DateTimeField()
    gold = serializers.IntegerField()
    aligned = serializers.IntegerField()
    checksum = serializers.CharField(help_text="The SHA-256 of its SHA256SUMS file.")
    checksums = serializers.DictField(child=serializers.CharField())


class ReleaseList(serializers.Serializer):
    results = ReleaseSummary(many=True)


class DiffQuery(serializers.Serializer):
    limit = serializers.IntegerField(min_value=0, required=False, help_text="The most pairs in each list.")


class ReleaseDiff(serializers.Serializer):
    old = serializers.IntegerField()
    new = serializers.IntegerField()
    sides = serializers.IntegerField(
        help_text="1 where a label is about one segment, which both sides repeat."
    )
    warning = serializers.CharField(allow_blank=True)
    counts = serializers.DictField(child=serializers.IntegerField())
    added = serializers.ListField(child=serializers.DictField())
    removed = serializers.ListField(child=serializers.DictField())
    changed = serializers.ListField(child=serializers.DictField())


class ReleasesView(Endpoint):
    @extend_schema(responses=ReleaseList)
    def get(self, request: Request, name: str) -> Response:
        """List the releases, latest first."""
        corpus = self.corpus(name, Right.RESEARCH)
        return Response({"results": [releases.summary(release) for release in releases.listed(corpus)]})

    @extend_schema(request=NewRelease, responses={202: JobStatus})
    def post(self, request: Request, name: str) -> Response:
        """Start a job. When it is done, its result holds the release's number."""
        corpus = self.corpus(name, Right.RESEARCH)
        about = self.body(NewRelease)
        campaign = campaign_facts.only_campaign(corpus, about.pop("campaign", ""))
        job = releases.start(campaign=campaign, actor=self.user, **about)
        return Response(workers.status(job), status=202)


class ReleaseView(Endpoint):
    @extend_schema(responses=ReleaseSummary)
    def get(self, request: Request, name: str, number: int) -> Response:
        """A release and its checksums."""
        corpus = self.corpus(name, Right.RESEARCH)
        return Response(releases.summary(releases.numbered(corpus, number)))


class ReleaseDiffView(Endpoint):
    @extend_schema(parameters=[DiffQuery], responses=ReleaseDiff)
    def get(self, request: Request, name: str, number: int, other: int) -> Response:
        """The gold pairs that were added, removed or relabelled from one release to another."""
        corpus = self.corpus(name, Right.RESEARCH)
        old, new = releases.numbered(corpus, number), releases.numbered(corpus, other)
        return Response(release_diff.diff(old, new, viewer=self.user, **self.query(DiffQuery)))
