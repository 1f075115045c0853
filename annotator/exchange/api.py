"""Imports, exports and archives."""

import json
from dataclasses import asdict
from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import parsers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.common.serializers import FILE, valid
from annotator.exchange import correcting, downloading, runs, undoing, uploading
from annotator.exchange.archive.uploading import start_archive_import
from annotator.exchange.checking import check_layer
from annotator.exchange.downloading import start_archiving
from annotator.exchange.exporting import WRITABLE, layer_choices
from annotator.exchange.serializers import (
    ArchiveUploadSerializer,
    CorrectionPreviewSerializer,
    CorrectionSerializer,
    ExportChoicesSerializer,
    ExportSerializer,
    ImportedRunSerializer,
    ImportSerializer,
    PastImportSerializer,
    ReadingSerializer,
    UnplacedSerializer,
    UploadPreviewSerializer,
    UploadSerializer,
    WaitingUploadSerializer,
    WhoseLabelsSerializer,
)
from annotator.jobs.api import done_or_started, started
from annotator.jobs.files import Folder, receive
from annotator.jobs.serializers import DONE_OR_STARTED, STARTED
from annotator.studies.access import Access, require_creator
from annotator.studies.web import StudyAPIView, user_of
from assertion import formats

SUMMARY = "Pertinent-Summary"


class ArchiveAPI(StudyAPIView):
    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Archive the whole study. The job's result has the file's `api_url`. Refused while you have tasks to rate."""
        return started(start_archiving(self.access))


class ArchiveImportAPI(APIView):
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(request=ArchiveUploadSerializer, responses=STARTED)
    def post(self, request: Request) -> Response:
        """Make a new study, led by you, from an archive."""
        user = require_creator(user_of(request))
        return started(start_archive_import(user, **valid(ArchiveUploadSerializer, request.data)))


class ExportAPI(StudyAPIView):
    @extend_schema(responses=ExportChoicesSerializer)
    def get(self, request: Request, study: str) -> Response:
        """The layers and formats to choose from, each with its description."""
        layers = {name: about for group in layer_choices(self.access).values() for name, about in group.items()}
        return Response({"layers": layers, "formats": {name: each.description for name, each in WRITABLE.items()}})

    @extend_schema(
        request=ExportSerializer,
        responses=FILE,
        parameters=[
            OpenApiParameter(
                SUMMARY, str, "header", response=[200], description="JSON: counts, and `notes` on what was left out."
            )
        ],
    )
    def post(self, request: Request, study: str) -> FileResponse:
        """The export itself. It counts as seeing those labels, should you rate their items later."""
        given = valid(ExportSerializer, request.data)
        response, result = downloading.export_now(self.access, **given)
        response[SUMMARY] = json.dumps({name: result[name] for name in ("documents", "mentions", "notes")})
        return response


class ExportJobAPI(StudyAPIView):
    @extend_schema(request=ExportSerializer, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Export by a job, whose result has the file's `api_url`."""
        given = valid(ExportSerializer, request.data)
        return started(downloading.start_export(self.access, **given))


class DownloadAPI(StudyAPIView):
    @extend_schema(responses=FILE)
    def get(self, request: Request, study: str, token: str) -> FileResponse:
        """An export or archive that your job made within the last day."""
        return downloading.download(self.access, token)


def _reading(access: Access, given: dict[str, Any]) -> uploading.Reading:
    return uploading.Reading(given.get("format"), formats.ReadOptions.from_json(given, access.study.schema))


def _receive(access: Access, given: dict[str, Any]) -> Folder:
    reading = _reading(access, given)
    upload = receive(access, "notes", given["file"])
    uploading.correct(upload, reading)
    return upload


def _preview(access: Access, upload: Folder) -> dict[str, Any]:
    found, counts, faults = uploading.preview_upload(access, upload)
    skipping = uploading.reading_of(access, upload).options.skip_faulty
    plain = ("format", "sheets", "header", "columns", "label_map", "unmapped", "raters", "complete")
    return {
        **WaitingUploadSerializer(upload).data,
        **{name: getattr(found, name) for name in plain},
        **{name: getattr(found.summary, name) for name in ("documents", "mentions", "notes")},
        "ready": found.ready and (skipping or not faults),
        "faults": faults,
        "counts": asdict(counts),
        "error": found.error and str(found.error),
        "samples": [
            {"id": each.id, "text": each.text, "mentions": [mention.to_json() for mention in each.mentions or ()]}
            for each in uploading.samples(access, found)
        ],
    }


class ImportAPI(StudyAPIView):
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(request=ImportSerializer, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Import files, with no preview. If they are refused, the job fails with the cause and nothing changes."""
        given = valid(ImportSerializer, request.data)
        layer, take = given["layer"], given["take_attributes"]
        check_layer(self.access, layer)
        upload = _receive(self.access, given)
        return started(uploading.start_import(self.access, upload, layer, take_attributes=take, keep_if_refused=False))


class ImportsAPI(StudyAPIView):
    @extend_schema(responses=PastImportSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The study's imports, newest first. One whose `done` is less than its `total` is not finished."""
        page = self.paginate_queryset(self.access.study.imports.select_related("author").order_by("-pk"))
        return self.get_paginated_response(PastImportSerializer(page, many=True).data)


class UndoAPI(StudyAPIView):
    @extend_schema(responses=DONE_OR_STARTED)
    def delete(self, request: Request, study: str, pk: int) -> Response:
        """Undo the import. Refused once someone has worked on what it brought."""
        entry = get_object_or_404(self.access.study.imports, pk=pk)
        return done_or_started(undoing.start_undoing(self.access, entry.pk))


class RunsAPI(StudyAPIView):
    @extend_schema(responses=ImportedRunSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The imported runs."""
        page = self.paginate_queryset(runs.imported_runs(self.access))
        return self.get_paginated_response(ImportedRunSerializer(page, many=True).data)


class RunAPI(StudyAPIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, pk: int) -> Response:
        """Delete the run. Refused if raters were shown its labels."""
        runs.delete_run(self.access, get_object_or_404(runs.imported_runs(self.access), pk=pk).name)
        return Response(status=status.HTTP_204_NO_CONTENT)


class UnplacedAPI(StudyAPIView):
    @extend_schema(responses=UnplacedSerializer(many=True))
    def get(self, request: Request, study: str, pk: int) -> Response:
        """The run's quotes that are not in their notes. Each is scored as a false positive."""
        run = get_object_or_404(runs.imported_runs(self.access), pk=pk)
        page = self.paginate_queryset(runs.with_unplaced(self.access, run)) or []
        return self.get_paginated_response(runs.show_unplaced(self.access, page))


class UploadsAPI(StudyAPIView):
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(responses=WaitingUploadSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Your uploads that have not been imported. Each is removed a day after it came."""
        waiting: Any = uploading.waiting_uploads(self.access)
        return self.get_paginated_response(WaitingUploadSerializer(self.paginate_queryset(waiting), many=True).data)

    @extend_schema(request=UploadSerializer, responses={201: UploadPreviewSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Upload files, and see how they would be read."""
        upload = _receive(self.access, valid(UploadSerializer, request.data))
        return Response(_preview(self.access, upload), status.HTTP_201_CREATED)


class UploadAPI(StudyAPIView):
    @extend_schema(responses=UploadPreviewSerializer)
    def get(self, request: Request, study: str, token: str) -> Response:
        """How the upload would be read."""
        return Response(_preview(self.access, uploading.find_upload(self.access, token)))

    @extend_schema(request=ReadingSerializer, responses=UploadPreviewSerializer)
    def put(self, request: Request, study: str, token: str) -> Response:
        """Replace the corrections to how it is read."""
        upload = uploading.find_upload(self.access, token)
        uploading.correct(upload, _reading(self.access, valid(ReadingSerializer, request.data)))
        return Response(_preview(self.access, upload))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, token: str) -> Response:
        """Discard it."""
        uploading.discard(uploading.find_upload(self.access, token))
        return Response(status=status.HTTP_204_NO_CONTENT)


class UploadImportAPI(StudyAPIView):
    @extend_schema(request=WhoseLabelsSerializer, responses=STARTED)
    def post(self, request: Request, study: str, token: str) -> Response:
        """Import the upload as its preview shows it. If it is refused, it stays to be corrected."""
        upload = uploading.find_upload(self.access, token)
        return started(uploading.start_import(self.access, upload, **valid(WhoseLabelsSerializer, request.data)))


class CorrectionAPI(StudyAPIView):
    @extend_schema(parameters=[CorrectionSerializer], responses=CorrectionPreviewSerializer)
    def get(self, request: Request, study: str, token: str = "") -> Response:
        """What correcting the notes' fields or grouping would change. This changes nothing."""
        fields = correcting.fields_of(self.access, uploading.find_upload(self.access, token) if token else None)
        how = valid(CorrectionSerializer, request.query_params)
        return Response(correcting.preview_correction(self.access, fields, **how))

    @extend_schema(request=CorrectionSerializer, responses=STARTED)
    def post(self, request: Request, study: str, token: str = "") -> Response:
        """Make that correction. All ratings, gold and releases stay, and no note is added."""
        upload = uploading.find_upload(self.access, token) if token else None
        return started(correcting.start_correcting(self.access, upload, **valid(CorrectionSerializer, request.data)))
