"""Check the stored data's rules."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.api.base import Endpoint
from annotation.services.server import verification


class Verified(serializers.Serializer):
    ok = serializers.BooleanField()
    problems = serializers.ListField(child=serializers.CharField(), max_length=verification.MAX_PROBLEMS)
    warnings = serializers.ListField(child=serializers.CharField(), help_text="These break no rule.")
    checked = serializers.DictField(child=serializers.IntegerField(), help_text="Rows by kind, when ok.")


class VerifyView(Endpoint):
    @extend_schema(responses=Verified)
    def get(self, request: Request) -> Response:
        """Check every rule of the stored data. It changes nothing, and people can go on labelling."""
        access.server_admin(self.user)
        return Response(verification.report())
