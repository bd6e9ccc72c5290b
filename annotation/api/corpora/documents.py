"""Browse and search a corpus's documents and segments."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, page_body, paged
from annotation.models import Document, Segment
from annotation.services.corpora import search
from annotation.services.editing import corrections


class SearchQuery(PageQuery):
    q = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=search.MAX_QUERY_LENGTH,
        help_text='Words or "whole phrases" that must all occur, in any letter case.',
    )
    group = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    modality = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)


class ListedDocument(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    group = serializers.CharField(allow_blank=True)
    modality = serializers.CharField(allow_blank=True)
    language = serializers.CharField(allow_blank=True, help_text="Empty for the corpus's.")
    source = serializers.CharField(allow_blank=True)  # type: ignore[assignment]
    metadata = serializers.DictField()
    segment_count = serializers.IntegerField(help_text="Without the excluded and the replaced.")


class DocumentCorrection(serializers.Serializer):
    group = serializers.CharField(allow_blank=True)
    modality = serializers.CharField(allow_blank=True)
    language = serializers.CharField(allow_blank=True, help_text="Empty: the corpus's.")


class CorrectedDocument(ListedDocument):
    warnings = serializers.ListField(child=serializers.CharField())


class ListedSegment(serializers.Serializer):
    segment_id = serializers.CharField(source="key")
    document_id = serializers.IntegerField()
    document = serializers.CharField(source="document.name")
    group = serializers.CharField(source="document.group", allow_blank=True)
    modality = serializers.CharField(source="document.modality", allow_blank=True)
    text = serializers.CharField()
    place = serializers.DictField()
    metadata = serializers.DictField()
    state = serializers.ChoiceField(Segment.State.values)


class FoundSegment(ListedSegment):
    matches = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        read_only=True,
        help_text="[start, end] of each match, in code points.",
    )


def _filters(query: dict[str, Any]) -> dict[str, str]:
    return {key: query[key] for key in ("q", "group", "modality")}


class DocumentsView(Endpoint):
    @extend_schema(parameters=[SearchQuery], responses=paged(ListedDocument))
    def get(self, request: Request, name: str) -> Response:
        """The corpus's documents. `q` searches their names."""
        corpus, query = self.corpus(name, Right.RESEARCH), self.query(SearchQuery)
        found = search.documents(corpus=corpus, **_filters(query))
        return self.page(found, ListedDocument)


class SegmentsView(Endpoint):
    @extend_schema(parameters=[SearchQuery], responses=paged(FoundSegment))
    def get(self, request: Request, name: str) -> Response:
        """The corpus's segments. `q` searches their texts, or is one's id."""
        corpus, query = self.corpus(name, Right.RESEARCH), self.query(SearchQuery)

        def show(rows: list[Segment]) -> list[dict[str, Any]]:
            listed = ListedSegment(rows, many=True).data
            return [{**row, "matches": search.matches(row["text"], query["q"])} for row in listed]

        return self.page_with(search.segments(corpus=corpus, **_filters(query)), show)


class DocumentView(Endpoint):
    @extend_schema(responses=ListedDocument)
    def get(self, request: Request, document: int) -> Response:
        """One document."""
        found = self.owned(Document, document, Right.RESEARCH)
        return Response(ListedDocument(search.described(Document.objects.all()).get(pk=found.pk)).data)

    @extend_schema(request=DocumentCorrection, responses=CorrectedDocument)
    def patch(self, request: Request, document: int) -> Response:
        """Correct its group, modality or language. Started pairs keep their labels."""
        found, body = (
            self.owned(Document, document, Right.MANAGE),
            self.body(DocumentCorrection, partial=True),
        )
        warnings = corrections.correct(document=found, actor=self.user, **body)
        return Response({**self.get(request, document).data, "warnings": warnings})


class DocumentSegmentsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(ListedSegment))
    def get(self, request: Request, document: int) -> Response:
        """The document's segments in reading order, the excluded ones included."""
        found, query = self.owned(Document, document, Right.RESEARCH), self.query(PageQuery)
        page = search.page_of_document(found, **query)
        return Response(page_body(page, lambda shown: ListedSegment(shown, many=True).data))
