"""Importing notes and labels: in one request, or by an upload that is previewed and corrected first."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.studies.access import Access
from annotator.studies.web import StudyAPIView, valid
from annotator.transfer import uploads
from annotator.transfer.api.shared import STARTED, ExchangeMentionSerializer, files_field, started
from annotator.transfer.checks import check_layer
from annotator.transfer.layers import Layer
from annotator.transfer.storage import Folder, receive
from assertion import formats
from assertion.formats.registry import READABLE


class ReadingSerializer(serializers.Serializer[Any]):
    """Whatever is left out is guessed."""

    format = serializers.ChoiceField(READABLE, required=False)
    sheet = serializers.CharField(required=False)
    columns = serializers.JSONField(
        required=False, help_text=f"A JSON object from role to column. Roles: {', '.join(formats.COLUMN_ROLES)}."
    )
    label_map = serializers.JSONField(
        required=False,
        help_text=f"A JSON object from the file's label, such as POLARITY=NEG, to {', '.join(formats.LABEL_TARGETS)}.",
    )


class WhoseLabelsSerializer(serializers.Serializer[Any]):
    layer = serializers.CharField(
        default="notes",
        help_text="notes (texts and spans alone), gold, rater:NAME, rater (as the file names them) or run:NAME.",
    )


class UploadSerializer(ReadingSerializer):
    file = files_field()


class ImportSerializer(UploadSerializer, WhoseLabelsSerializer):
    pass


class WaitingUploadSerializer(serializers.Serializer[Any]):
    token = serializers.CharField()
    name = serializers.CharField()


class SampleSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    text = serializers.CharField()
    mentions = ExchangeMentionSerializer(many=True)


class UploadPreviewSerializer(WaitingUploadSerializer):
    ready = serializers.BooleanField(help_text="No fault or unmapped label was met.")
    error = serializers.CharField(allow_null=True)
    format = serializers.CharField(allow_null=True)
    sheets = serializers.ListField(child=serializers.CharField())
    header = serializers.ListField(child=serializers.CharField())
    columns = serializers.DictField(child=serializers.CharField())
    label_map = serializers.DictField(child=serializers.CharField())
    unmapped = serializers.ListField(child=serializers.CharField())
    raters = serializers.ListField(child=serializers.CharField())
    complete = serializers.BooleanField(help_text="Whether the counts are of the whole file.")
    documents = serializers.IntegerField()
    mentions = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField())
    samples = SampleSerializer(many=True)


def _reading(given: dict[str, Any]) -> uploads.Reading:
    return uploads.Reading(given.get("format"), formats.ReadOptions.from_json(given))


def _receive(access: Access, given: dict[str, Any]) -> Folder:
    reading = _reading(given)
    upload = receive(access, "notes", given["file"])
    uploads.correct(upload, reading)
    return upload


def _preview(access: Access, upload: Folder) -> dict[str, Any]:
    found = uploads.preview_upload(access, upload)
    plain = ("ready", "format", "sheets", "header", "columns", "label_map", "unmapped", "raters", "complete")
    return {
        **WaitingUploadSerializer(upload).data,
        **{name: getattr(found, name) for name in plain},
        **{name: getattr(found.summary, name) for name in ("documents", "mentions", "notes")},
        "error": found.error and str(found.error),
        "samples": [
            {"id": each.id, "text": each.text, "mentions": [mention.to_json() for mention in each.mentions or ()]}
            for each in uploads.samples(access, found)
        ],
    }


class ImportAPI(StudyAPIView):
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(request=ImportSerializer, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Import files, with no preview. If they are refused, the job fails with the cause and nothing changes."""
        given = valid(ImportSerializer, request.data)
        layer = Layer.parse(given["layer"])
        check_layer(self.access, layer)
        return started(uploads.start_import(self.access, _receive(self.access, given), layer, keep_if_refused=False))


class UploadsAPI(StudyAPIView):
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(responses=WaitingUploadSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Your uploads that have not been imported. Each is removed a day after it came."""
        waiting: Any = uploads.waiting_uploads(self.access)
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
        return Response(_preview(self.access, uploads.find_upload(self.access, token)))

    @extend_schema(request=ReadingSerializer, responses=UploadPreviewSerializer)
    def put(self, request: Request, study: str, token: str) -> Response:
        """Replace the corrections to how it is read."""
        upload = uploads.find_upload(self.access, token)
        uploads.correct(upload, _reading(valid(ReadingSerializer, request.data)))
        return Response(_preview(self.access, upload))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, token: str) -> Response:
        """Discard it."""
        uploads.discard(uploads.find_upload(self.access, token))
        return Response(status=status.HTTP_204_NO_CONTENT)


class UploadImportAPI(StudyAPIView):
    @extend_schema(request=WhoseLabelsSerializer, responses=STARTED)
    def post(self, request: Request, study: str, token: str) -> Response:
        """Import the upload as its preview shows it. If it is refused, it stays to be corrected."""
        upload = uploads.find_upload(self.access, token)
        return started(
            uploads.start_import(self.access, upload, Layer.parse(valid(WhoseLabelsSerializer, request.data)["layer"]))
        )
