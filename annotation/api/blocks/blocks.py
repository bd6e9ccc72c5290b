"""The annotator's API for documents. Nothing here may reveal another person's blocks."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.blocks.serializers import NewBlocks, OwnStretch, StretchList, texts
from annotation.api.labelling.outbox import OutboxEndpoint
from annotation.services.blocks import own_work, posts, stretches, suggestions


class NewOwnBlocks(NewBlocks):
    finished = serializers.BooleanField(
        default=False, help_text="Refused while a left segment is in no block."
    )
    seconds = serializers.FloatField(min_value=0, required=False, allow_null=True)


class StoredBlocks(serializers.Serializer):
    document = serializers.IntegerField()
    revision = serializers.IntegerField()
    finished = serializers.BooleanField()
    extra = serializers.IntegerField(
        help_text="How many of its passages were full: kept, outside kappa and gold."
    )
    feedback = serializers.ListField(child=serializers.DictField(), help_text="For training passages only.")


class SuggestionsQuery(serializers.Serializer):
    start = serializers.CharField(
        default="", allow_blank=True, trim_whitespace=False, help_text="A left segment's id."
    )


class Suggestion(serializers.Serializer):
    segment_id = serializers.CharField()
    counterparts = texts()
    shortlist = texts(help_text="The likeliest first.")


class Suggestions(serializers.Serializer):
    is_on = serializers.BooleanField(help_text="An admin may turn them off, for all documents or some.")
    results = Suggestion(many=True, help_text=f"For up to {suggestions.AHEAD} passages, from around `start`.")


class BlocksView(OutboxEndpoint):
    @extend_schema(request=NewOwnBlocks, responses={200: StoredBlocks, 201: StoredBlocks})
    def post(self, request: Request, name: str) -> Response:
        """Store blocks in place of your answers on their left segments. Resends are as for judgments."""
        campaign, body = self.campaign(name, Right.LABEL), self.body(NewOwnBlocks)
        post, is_new = posts.submit(
            campaign=campaign,
            annotator=self.user,
            stretch_id=body.pop("document"),
            waited=self.waited,
            **body,
        )
        return Response(posts.receipt(campaign, post), status=201 if is_new else 200)


class OwnStretchesView(OutboxEndpoint):
    @extend_schema(responses=StretchList, operation_id="own_documents_list")
    def get(self, request: Request, name: str) -> Response:
        """The documents that you have worked on, the latest first."""
        found = own_work.listed(self.campaign(name, Right.LABEL), self.user)
        return Response({"results": [{"id": one.pk, "title": stretches.title(one)} for one in found]})


class OwnStretchView(OutboxEndpoint):
    @extend_schema(responses=OwnStretch)
    def get(self, request: Request, name: str, pk: int) -> Response:
        """A document that you were given, with your blocks."""
        campaign = self.campaign(name, Right.LABEL)
        return Response(own_work.shown(campaign, stretches.numbered(campaign, pk), self.user))


class SuggestionsView(OutboxEndpoint):
    @extend_schema(parameters=[SuggestionsQuery], responses=Suggestions)
    def get(self, request: Request, name: str, pk: int) -> Response:
        """Suggestions for a document that you were given. They learn from your own blocks alone."""
        campaign = self.campaign(name, Right.LABEL)
        stretch = stretches.numbered(campaign, pk)
        return Response(
            suggestions.for_annotator(campaign, stretch, self.user, **self.query(SuggestionsQuery))
        )
