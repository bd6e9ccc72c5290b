"""Download an export, or page through a table."""

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, RowId
from annotation.downloads import download
from annotation.services.exports import exports


class SourceQuery(serializers.Serializer):
    campaign = serializers.CharField(required=False, help_text="Without it, every campaign of the corpus.")
    run = RowId(required=False, help_text="For candidates.")


class ExportQuery(SourceQuery):
    table = serializers.ChoiceField(exports.TABLES, default="gold")
    format = serializers.ChoiceField(exports.FORMATS, default="jsonl", help_text="A folder comes as a ZIP.")
    release = serializers.IntegerField(required=False, min_value=1, help_text="Without it, the live data.")
    standoff = serializers.BooleanField(default=False, help_text="Ids and offsets, but no text.")
    pseudonyms = serializers.BooleanField(default=False, help_text="No user names or comments.")
    both_ways = serializers.BooleanField(default=False, help_text="For qrels and beir.")
    creator = serializers.CharField(
        required=False, allow_blank=True, help_text="For huggingface: who made it."
    )
    url = serializers.CharField(required=False, allow_blank=True, help_text="For huggingface: its web page.")


class RowsQuery(SourceQuery, PageQuery):
    after = serializers.CharField(required=False, help_text="The last `next`.")  # type: ignore[assignment]


class RowsPage(serializers.Serializer):
    results = serializers.ListField(child=serializers.DictField())
    next = serializers.CharField(allow_null=True)


class ExportView(Endpoint):
    @extend_schema(parameters=[ExportQuery], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, name: str) -> StreamingHttpResponse:
        """Download a table, a data set or the report."""
        corpus = self.corpus(name, Right.RESEARCH)
        export = exports.prepare(corpus=corpus, actor=self.user, **self.query(ExportQuery))
        return download(export.stream(), export.file_name, export.content_type)


class TableRowsView(Endpoint):
    @extend_schema(
        parameters=[RowsQuery, OpenApiParameter("table", location="path", enum=exports.TABLES)],
        responses=RowsPage,
    )
    def get(self, request: Request, name: str, table: str) -> Response:
        """Page through a table. No row comes twice while labels arrive."""
        corpus = self.corpus(name, Right.RESEARCH)
        return Response(exports.page(corpus=corpus, table=table, actor=self.user, **self.query(RowsQuery)))
