"""Two documents with their links. The annotator's routes reveal nothing about anyone else's work."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint
from annotation.api.labelling.outbox import OutboxEndpoint
from annotation.api.labelling.questions import Side
from annotation.services.corpora.segments import sides
from annotation.services.labelling import judgments, links, side_by_side


class DocumentsQuery(serializers.Serializer):
    left = serializers.CharField(
        default="", allow_blank=True, trim_whitespace=False, help_text="The id of a segment in the document."
    )
    right = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)


class ShownDocument(serializers.Serializer):
    segment_id = serializers.CharField(help_text="The one that was asked for, or chosen.")
    document = serializers.CharField()
    modality = serializers.CharField(allow_blank=True)
    segments = Side(many=True, help_text=f"Up to {side_by_side.WINDOW_SIZE} around it.")
    earlier = serializers.CharField(allow_null=True, help_text="Ask for this id to read on backwards.")
    later = serializers.CharField(allow_null=True)


class Link(serializers.Serializer):
    segment_a = serializers.CharField()
    segment_b = serializers.CharField()
    label = serializers.CharField(allow_null=True, help_text="Null after a skip or an undo.")  # type: ignore[assignment]
    revision = serializers.IntegerField(help_text="Of your own judgment; 0 for gold.")


class LinkedDocuments(serializers.Serializer):
    left = ShownDocument()
    right = ShownDocument()
    links = Link(many=True, help_text="All that touch either document.")
    others = Side(many=True, help_text="The aligned segments that lie outside the two.")


def _segment_ids() -> serializers.ListField:
    child = serializers.CharField(trim_whitespace=False)
    return serializers.ListField(child=child, min_length=1, max_length=links.MAX_PAIRS)


class NewLinks(serializers.Serializer):
    left = _segment_ids()
    right = _segment_ids()
    label = serializers.CharField(required=False)  # type: ignore[assignment]
    labels = serializers.ListField(
        child=serializers.CharField(allow_null=True),
        required=False,
        max_length=links.MAX_PAIRS,
        help_text="In place of `label`: one for each pair, by left segment. Null takes yours back.",
    )
    request_id = serializers.UUIDField()
    revision = serializers.IntegerField(
        min_value=0, required=False, allow_null=True, help_text="The sum of the revisions replaced."
    )
    seconds = serializers.FloatField(min_value=0, required=False, allow_null=True)


class StoredLink(Link):
    extra = serializers.BooleanField(help_text="Kept, but outside kappa and gold.")


class StoredLinks(serializers.Serializer):
    links = StoredLink(many=True)


def shown(view: side_by_side.View, aligned_labels: list[str]) -> dict[str, Any]:
    inside = {*view.left.row_ids, *view.right.row_ids}
    segments = sides(inside | {pk for link in view.links for pk in link[:2]})
    outside = {pk for link in view.links if link.label in aligned_labels for pk in link[:2]} - inside

    def document(window: side_by_side.Window) -> dict[str, Any]:
        return {
            "segment_id": window.anchor.key,
            "document": window.anchor.document.name,
            "modality": window.anchor.document.modality,
            "segments": [segments[pk] for pk in window.row_ids],
            "earlier": window.earlier,
            "later": window.later,
        }

    return {
        "left": document(view.left),
        "right": document(view.right),
        # Sorted by place, because the order of the rows would tell which pairs existed before.
        "links": [
            _link(segments[a]["segment_id"], segments[b]["segment_id"], label, revision)
            for a, b, label, revision in sorted(view.links)
        ],
        "others": [segments[pk] for pk in sorted(outside)],
    }


def _link(a: str, b: str, label: str, revision: int) -> dict[str, Any]:
    return {"segment_a": a, "segment_b": b, "label": label or None, "revision": revision}


class LinksView(OutboxEndpoint):
    @extend_schema(parameters=[DocumentsQuery], responses=LinkedDocuments)
    def get(self, request: Request, name: str) -> Response:
        """Two documents of one group, with your own labels."""
        campaign = self.campaign(name, Right.LABEL)
        view = side_by_side.own(campaign=campaign, annotator=self.user, **self.query(DocumentsQuery))
        return Response(shown(view, campaign.aligned_labels))

    @extend_schema(request=NewLinks, responses={200: StoredLinks, 201: StoredLinks})
    def post(self, request: Request, name: str) -> Response:
        """Label each left segment with each right one. 200 means stored before; 409, as for judgments."""
        campaign = self.campaign(name, Right.LABEL)
        added = links.add(campaign=campaign, annotator=self.user, waited=self.waited, **self.body(NewLinks))
        stored = [
            {
                **_link(a.key, b.key, judgment.label, judgment.revision),
                "extra": judgments.is_extra(judgment.assignment),
            }
            for a, b, judgment in added.links
        ]
        return Response({"links": stored}, status=201 if added.is_new else 200)


class GoldLinksView(Endpoint):
    @extend_schema(parameters=[DocumentsQuery], responses=LinkedDocuments)
    def get(self, request: Request, name: str) -> Response:
        """Two documents of one group, with their aligned gold."""
        campaign = self.campaign(name, Right.RESEARCH)
        view = side_by_side.gold(campaign=campaign, user=self.user, **self.query(DocumentsQuery))
        return Response(shown(view, campaign.aligned_labels))
