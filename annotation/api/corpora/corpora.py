"""Corpora."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from alignment_engine.defaults import DEFAULT_LANGUAGE
from annotation import access
from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, paged
from annotation.services.corpora import corpora


class CorpusDescription(serializers.Serializer):
    description = serializers.CharField(allow_blank=True, max_length=10_000)


class CorpusSerializer(serializers.Serializer):
    name = serializers.CharField()
    language = serializers.CharField(default=DEFAULT_LANGUAGE)
    description = serializers.CharField(allow_blank=True, max_length=10_000, default="")
    created = serializers.DateTimeField(read_only=True)


class CorporaView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(CorpusSerializer))
    def get(self, request: Request) -> Response:
        """The corpora in which you have a role."""
        return self.page(access.corpora(self.user), CorpusSerializer)

    @extend_schema(request=CorpusSerializer, responses={201: CorpusSerializer})
    def post(self, request: Request) -> Response:
        """Create an empty corpus. For server admins."""
        access.server_admin(self.user)
        corpus = corpora.create(actor=self.user, **self.body(CorpusSerializer))
        return Response(CorpusSerializer(corpus).data, status=201)


class CorpusView(Endpoint):
    @extend_schema(responses=CorpusSerializer)
    def get(self, request: Request, name: str) -> Response:
        return Response(CorpusSerializer(self.corpus(name, Right.ENTER)).data)

    @extend_schema(request=CorpusDescription, responses=CorpusSerializer)
    def patch(self, request: Request, name: str) -> Response:
        corpus = self.corpus(name, Right.MANAGE)
        corpora.describe(corpus=corpus, actor=self.user, **self.body(CorpusDescription))
        return Response(CorpusSerializer(corpus).data)

    def delete(self, request: Request, name: str) -> Response:
        """Remove a corpus that has no campaign."""
        corpora.remove(corpus=self.corpus(name, Right.MANAGE), actor=self.user)
        return Response(status=204)
