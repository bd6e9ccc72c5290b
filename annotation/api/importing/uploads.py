"""Upload files, preview them, correct what was detected, and import them."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, paged
from annotation.api.importing import serializers
from annotation.errors import Refused
from annotation.models import Import, ImportFile
from annotation.services.importing import uploads
from annotation.services.importing.reports import Report
from annotation.services.jobs import workers


# In the routes, an import's id is called `batch`. Generated clients use that name.
def _status(import_: Import) -> dict[str, Any]:
    job = uploads.latest_job(import_)
    return {
        "id": import_.pk,
        "corpus": import_.corpus.name,
        "campaign": import_.campaign,
        "options": import_.options,
        "files": uploads.counts(import_),
        "job": workers.status(job) if job else None,
    }


def _report(file: ImportFile) -> dict[str, Any]:
    own = {"id": file.pk, "size": file.size, "state": file.state, "options": file.options}
    return asdict(Report(file.name, file.state)) | file.report | own


class ImportsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(serializers.ImportStatus))
    def get(self, request: Request, name: str) -> Response:
        imports = self.corpus(name, Right.MANAGE).imports.all()
        return self.page_with(imports, lambda found: list(map(_status, found)))

    @extend_schema(request=serializers.NewImport, responses={201: serializers.ImportStatus})
    def post(self, request: Request, name: str) -> Response:
        """Begin an import. Then upload its files, and ask for a preview or to store them."""
        found, body = self.corpus(name, Right.MANAGE), self.body(serializers.NewImport)
        import_ = uploads.begin(corpus=found, actor=self.user, **{"options": {}, **body})
        return Response(_status(import_), status=201)


class ImportView(Endpoint):
    @extend_schema(responses=serializers.ImportStatus)
    def get(self, request: Request, batch: int) -> Response:
        return Response(_status(self.owned(Import, batch, Right.MANAGE)))

    @extend_schema(request=serializers.ImportCorrection, responses=serializers.ImportStatus)
    def patch(self, request: Request, batch: int) -> Response:
        """Replace the options for the files that are not yet imported."""
        found = self.owned(Import, batch, Right.MANAGE)
        uploads.correct(import_=found, **self.body(serializers.ImportCorrection))
        return Response(_status(found))

    def delete(self, request: Request, batch: int) -> Response:
        """Discard the files that are not imported."""
        uploads.discard(import_=self.owned(Import, batch, Right.MANAGE))
        return Response(status=204)


class ImportFilesView(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(parameters=[PageQuery], responses=paged(serializers.FileReport))
    def get(self, request: Request, batch: int) -> Response:
        files = self.owned(Import, batch, Right.MANAGE).files.all()
        return self.page_with(files, lambda found: list(map(_report, found)))

    @extend_schema(request=serializers.Upload)
    def post(self, request: Request, batch: int) -> Response:
        """Upload files or archives. Sending a file again changes nothing."""
        found = self.owned(Import, batch, Right.MANAGE)
        files, too_large = request.FILES.getlist("files"), request.POST.getlist("too_large")
        names = request.POST.getlist("names") or [file.name for file in files]
        if not (files or too_large) or len(names) != len(files):
            raise Refused("Send one or more multipart `files`, and if you send `names`, one for each file.")
        for name, file in zip(names, files, strict=True):
            uploads.add(import_=found, name=name, stream=file)
        for name in too_large:
            uploads.add(import_=found, name=name, stream=None)
        return Response(status=204)


class ImportFileView(Endpoint):
    @extend_schema(request=serializers.FileCorrection, responses=serializers.FileReport)
    def patch(self, request: Request, batch: int, file: int) -> Response:
        """Replace this file's own options, which outrank those of the import."""
        found = self.owned(Import, batch, Right.MANAGE)
        body = self.body(serializers.FileCorrection)
        uploads.correct(import_=found, file=uploads.file_of(found, file), **body)
        return Response(_report(uploads.file_of(found, file)))

    def delete(self, request: Request, batch: int, file: int) -> Response:
        found = self.owned(Import, batch, Right.MANAGE)
        uploads.drop_file(import_=found, file=uploads.file_of(found, file))
        return Response(status=204)


class PreviewImportView(Endpoint):
    @extend_schema(responses={202: serializers.ImportStatus})
    def post(self, request: Request, batch: int) -> Response:
        """Read the files that are new or corrected, and store nothing."""
        found = self.owned(Import, batch, Right.MANAGE)
        uploads.start(import_=found, store=False, actor=self.user)
        return Response(_status(found), status=202)


class StoreImportView(Endpoint):
    @extend_schema(responses={202: serializers.ImportStatus})
    def post(self, request: Request, batch: int) -> Response:
        """Import every file that is not refused, each whole or not at all."""
        found = self.owned(Import, batch, Right.MANAGE)
        uploads.start(import_=found, store=True, actor=self.user)
        return Response(_status(found), status=202)


class PredictionsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(serializers.ImportedPrediction))
    def get(self, request: Request, name: str) -> Response:
        """Models' labels from imported files. They never count in agreement or gold."""
        rows = self.campaign(name, Right.RESEARCH).predictions.select_related("segment_a", "segment_b")
        return self.page(rows, serializers.ImportedPrediction)
