"""Split, merge, exclude and restore segments; cut documents again and remove them."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from alignment_engine.segmentation.cutting import SEGMENTATIONS
from annotation.access import Right
from annotation.api.base import Endpoint
from annotation.models import Document, Segment
from annotation.services.editing import removal, segment_edits


class SegmentSplit(serializers.Serializer):
    segment = serializers.CharField()
    offsets = serializers.ListField(
        child=serializers.IntegerField(), max_length=1000, help_text="In code points."
    )


class SegmentIds(serializers.Serializer):
    segments = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=1000)


class DocumentCut(serializers.Serializer):
    segment = serializers.ChoiceField(SEGMENTATIONS, default="auto")


class EditedSegment(serializers.Serializer):
    segment_id = serializers.CharField(source="key")
    text = serializers.CharField()
    state = serializers.ChoiceField(Segment.State.values)
    place = serializers.DictField()


class EditedSegments(serializers.Serializer):
    segments = EditedSegment(many=True)


class DocumentRemoval(serializers.Serializer):
    deleted = serializers.BooleanField(help_text="False if its segments were excluded instead.")


def _edited(segments: list[Segment]) -> Response:
    return Response(EditedSegments({"segments": segments}).data)


class SplitSegmentView(Endpoint):
    @extend_schema(request=SegmentSplit, responses=EditedSegments)
    def post(self, request: Request, name: str) -> Response:
        found, body = self.corpus(name, Right.MANAGE), self.body(SegmentSplit)
        [segment] = segment_edits.find(found, [body["segment"]])
        return _edited(segment_edits.split(segment=segment, offsets=body["offsets"], actor=self.user))


class MergeSegmentsView(Endpoint):
    @extend_schema(request=SegmentIds, responses=EditedSegments)
    def post(self, request: Request, name: str) -> Response:
        found = self.corpus(name, Right.MANAGE)
        segments = segment_edits.find(found, self.body(SegmentIds)["segments"])
        return _edited(segment_edits.merge(segments=segments, actor=self.user))


class ExcludeSegmentsView(Endpoint):
    excluded = True

    @extend_schema(request=SegmentIds, responses=EditedSegments)
    def post(self, request: Request, name: str) -> Response:
        found = self.corpus(name, Right.MANAGE)
        segments = segment_edits.find(found, self.body(SegmentIds)["segments"])
        segment_edits.set_excluded(segments=segments, excluded=self.excluded, actor=self.user)
        return _edited(segments)


class RestoreSegmentsView(ExcludeSegmentsView):
    excluded = False


class CutDocumentView(Endpoint):
    @extend_schema(request=DocumentCut, responses=EditedSegments)
    def post(self, request: Request, document: int) -> Response:
        """Cut the document again as it was imported. Labels stay with their old segments."""
        found = self.owned(Document, document, Right.MANAGE)
        how = self.body(DocumentCut)["segment"]
        return _edited(segment_edits.cut_again(document=found, how=how, actor=self.user))


class RemoveDocumentView(Endpoint):
    @extend_schema(responses=DocumentRemoval)
    def post(self, request: Request, document: int) -> Response:
        """Delete the document, or exclude its segments if a run or a campaign may use them."""
        found = self.owned(Document, document, Right.MANAGE)
        return Response({"deleted": removal.remove(document=found, actor=self.user)})


class RestoreDocumentView(Endpoint):
    def post(self, request: Request, document: int) -> Response:
        removal.restore(document=self.owned(Document, document, Right.MANAGE), actor=self.user)
        return Response(status=204)
