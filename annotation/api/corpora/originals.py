"""The recordings and pages that segments came from."""

from functools import partial
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access, downloads, threads
from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, paged
from annotation.api.jobs import JobStatus
from annotation.models import Original, User
from annotation.services.corpora import original_files, originals
from annotation.services.crowds import members
from annotation.services.importing import transcription
from annotation.services.jobs import workers

_HEADERS = {
    "Cache-Control": "private, max-age=3600",  # or a picture that was fetched ahead would be fetched again
    "Content-Security-Policy": "default-src 'none'; media-src 'self'; sandbox",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_VERSION = OpenApiParameter("v", description="Tells browsers' caches one file from another. It is not read.")
_BYTES = {(status, "*/*"): OpenApiTypes.BINARY for status in (200, 206)}


class ListedOriginal(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    kind = serializers.ChoiceField(Original.Kind.values)
    size = serializers.IntegerField()
    sha256 = serializers.CharField()
    seconds = serializers.FloatField(allow_null=True)
    pages = serializers.IntegerField(allow_null=True)
    url = serializers.CharField()
    documents = serializers.ListField(child=serializers.CharField(), help_text="The first few that have it.")
    job = JobStatus(allow_null=True, help_text="Its latest transcription.")


def _listed(original: Original) -> dict[str, Any]:
    job = transcription.latest_job(original)
    return {
        "id": original.pk,
        **{name: getattr(original, name) for name in ("name", "kind", "size", "seconds", "pages")},
        "sha256": original.digest,
        "url": originals.address(original.pk, original.digest),
        "documents": list(original.documents.order_by("pk").values_list("name", flat=True)[:10]),
        "job": workers.status(job) if job else None,
    }


def _viewable(user: User, pk: int) -> Original:
    return members.original(user, pk) if user.is_crowd else access.owned(user, Original, pk, Right.ENTER)


def _inert(response: HttpResponseBase) -> HttpResponseBase:
    for name, value in _HEADERS.items():
        response[name] = value
    return response


class OriginalsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(ListedOriginal))
    def get(self, request: Request, name: str) -> Response:
        """The corpus's recordings and PDFs. To add one, import it."""
        found = self.corpus(name, Right.RESEARCH).originals.all()
        return self.page_with(found, lambda rows: list(map(_listed, rows)))


class OriginalView(Endpoint):
    def delete(self, request: Request, original: int) -> Response:
        """Delete the file. Its documents and their labels stay."""
        originals.remove(original=self.owned(Original, original, Right.MANAGE), actor=self.user)
        return Response(status=204)


class OriginalFileView(Endpoint):
    @extend_schema(parameters=[_VERSION], responses=_BYTES)
    def get(self, request: Request, original: int) -> HttpResponseBase:
        """The file, or the part that `Range` asks for. A range with no end gets the next 2 MiB."""
        found = _viewable(self.user, original)
        is_pdf = found.kind == Original.Kind.PDF  # a PDF can hold scripts, so no browser may open it here
        content_type = "application/octet-stream" if is_pdf else found.content_type
        if path := original_files.path(found.digest):
            response = downloads.stored_file(request, path, content_type)
        else:
            read = partial(original_files.chunks, found.digest)
            response = downloads.remote_file(request, read, found.size, found.digest, content_type)
        if is_pdf:
            response["Content-Disposition"] = downloads.attachment(found.name)
        return _inert(response)


class OriginalPageView(Endpoint):
    @extend_schema(parameters=[_VERSION], responses=_BYTES)
    def get(self, request: Request, original: int, page: int) -> HttpResponseBase:
        """A PDF's page, from 1, as a picture."""
        found = _viewable(self.user, original)
        threads.make_room()  # pages are drawn one at a time
        return _inert(downloads.stored_file(request, originals.picture(found, page), "image/webp"))


class TranscribeView(Endpoint):
    @extend_schema(responses={202: JobStatus})
    def post(self, request: Request, original: int) -> Response:
        """Have a speech model make a document of timed segments from a recording."""
        job = transcription.start(original=self.owned(Original, original, Right.MANAGE), actor=self.user)
        return Response(workers.status(job), status=202)
