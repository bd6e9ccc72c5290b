"""Back up and restore the whole server."""

from dataclasses import asdict

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.api.base import Endpoint
from annotation.downloads import download
from annotation.services import actions
from annotation.services.server import backups


class Restore(serializers.Serializer):
    file = serializers.FileField()
    replace = serializers.BooleanField(default=False, help_text="Replace everything on this server.")


class RestoreResult(serializers.Serializer):
    made = serializers.DateTimeField()
    corpora = serializers.IntegerField()
    people = serializers.IntegerField()
    judgments = serializers.IntegerField(help_text="Every revision.")
    earlier_data = serializers.CharField(allow_null=True, help_text="Where the server saved what it held.")


class BackupView(Endpoint):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> StreamingHttpResponse:
        """Download everything on this server as one archive."""
        access.server_admin(self.user)
        actions.record(self.user, None, "Downloaded a backup")
        return download(backups.stream(viewer=self.user), backups.file_name(), "application/zip")


class RestoreView(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(request=Restore, responses=RestoreResult)
    def post(self, request: Request) -> Response:
        """Load a backup. Afterwards, only the passwords and tokens in the backup work."""
        access.server_admin(self.user)
        body = self.body(Restore)
        upload = body["file"]
        done = backups.restore(file=upload.file, name=upload.name, replace=body["replace"], actor=self.user)
        return Response(RestoreResult(asdict(done)).data)
