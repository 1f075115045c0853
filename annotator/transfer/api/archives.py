"""A whole study, out and in."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.studies.access import require_creator
from annotator.studies.web import StudyAPIView, user_of, valid
from annotator.transfer.api.shared import STARTED, started
from annotator.transfer.archive.uploading import start_archive_import
from annotator.transfer.downloads import start_archiving


class ArchiveUploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    name = serializers.CharField(default="", allow_blank=True, help_text="If not the one that the study had.")
    me = serializers.CharField(default="", allow_blank=True, help_text="Your name in it, if you took part.")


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
