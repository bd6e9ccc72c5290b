"""Feed one campaign's aligned pairs to another."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint
from annotation.services.campaigns import feeding


class Feed(serializers.Serializer):
    target = serializers.CharField(help_text="A campaign's name. A new one is opened with the four grades.")
    yeses = serializers.ChoiceField(
        feeding.YESES,
        default="gold",
        help_text="`any` adds undecided pairs that anyone called aligned.",
    )


class Fed(serializers.Serializer):
    target = serializers.CharField()
    is_new = serializers.BooleanField()
    added = serializers.IntegerField()
    present = serializers.IntegerField(help_text="Yeses that the target had already.")


class FeedView(Endpoint):
    @extend_schema(request=Feed, responses=Fed)
    def post(self, request: Request, name: str) -> Response:
        """Queue this campaign's aligned pairs in another. Repeat it as more arrive."""
        source = self.campaign(name, Right.MANAGE)
        return Response(feeding.feed(source=source, actor=self.user, **self.body(Feed)))
