"""Exporting a layer: at once, or by a job and a download."""

import json
from typing import Any

from django.http import FileResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.studies.web import StudyAPIView, valid
from annotator.transfer import downloads
from annotator.transfer.api.shared import FILE, STARTED, started
from annotator.transfer.exporting import WRITABLE, layer_choices
from annotator.transfer.layers import Layer

SUMMARY = "Pertinent-Summary"


class ExportSerializer(serializers.Serializer[Any]):
    layer = serializers.CharField(
        default="gold", help_text="gold, gold:RELEASE, rater:NAME, rater (all of them), run:NAME or notes."
    )
    format = serializers.CharField(default="jsonl", help_text=f"One of {', '.join(WRITABLE)}.")


class ExportChoicesSerializer(serializers.Serializer[Any]):
    layers = serializers.DictField(child=serializers.CharField())
    formats = serializers.DictField(child=serializers.CharField())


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
        response, result = downloads.export_now(self.access, Layer.parse(given["layer"]), given["format"])
        response[SUMMARY] = json.dumps({name: result[name] for name in ("documents", "mentions", "notes")})
        return response


class ExportJobAPI(StudyAPIView):
    @extend_schema(request=ExportSerializer, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Export by a job, whose result has the file's `api_url`."""
        given = valid(ExportSerializer, request.data)
        return started(downloads.start_export(self.access, Layer.parse(given["layer"]), given["format"]))


class DownloadAPI(StudyAPIView):
    @extend_schema(responses=FILE)
    def get(self, request: Request, study: str, token: str) -> FileResponse:
        """An export or archive that your job made within the last day."""
        return downloads.download(self.access, token)
