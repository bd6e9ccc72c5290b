"""Read and publish a campaign's guidelines."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, paged
from annotation.services.campaigns import guidelines


class WorkedExample(serializers.Serializer):
    left = serializers.CharField(max_length=10_000)
    right = serializers.CharField(max_length=10_000, allow_blank=True, default="")
    label = serializers.CharField(max_length=1000)  # type: ignore[assignment]
    reason = serializers.CharField(max_length=10_000, allow_blank=True, default="")


class GuidelinesVersion(serializers.Serializer):
    version = serializers.IntegerField()
    text = serializers.CharField(help_text="Markdown.")
    examples = WorkedExample(many=True)
    created = serializers.DateTimeField()


class NewGuidelines(serializers.Serializer):
    text = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False, max_length=200_000)
    examples = serializers.ListField(child=WorkedExample(), required=False, max_length=200)
    replaces = serializers.IntegerField(required=False, help_text="The version that you edited.")


class GuidelinesView(Endpoint):
    @extend_schema(responses=GuidelinesVersion)
    def get(self, request: Request, name: str) -> Response:
        """The guidelines in force."""
        campaign = self.campaign(name, Right.ENTER)
        return Response(GuidelinesVersion(guidelines.version(campaign)).data)

    @extend_schema(request=NewGuidelines, responses={200: GuidelinesVersion, 201: GuidelinesVersion})
    def post(self, request: Request, name: str) -> Response:
        """Publish the next version. A field left out stays as it is; 200 means that nothing changed."""
        campaign = self.campaign(name, Right.MANAGE)
        stored = guidelines.publish(campaign=campaign, actor=self.user, **self.body(NewGuidelines))
        is_new = stored.version != campaign.guidelines_version
        return Response(GuidelinesVersion(stored).data, status=201 if is_new else 200)


class GuidelinesVersionsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(GuidelinesVersion))
    def get(self, request: Request, name: str) -> Response:
        """Every version, oldest first."""
        rows = self.campaign(name, Right.ENTER).guidelines.all()
        return self.page(rows, GuidelinesVersion)
