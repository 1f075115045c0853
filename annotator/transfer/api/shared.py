"""What several of these routes take and give."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers, status
from rest_framework.response import Response

from annotator.studies.job_views import JobSerializer
from annotator.studies.models import Job

STARTED = {202: JobSerializer}
FILE = {(200, "*/*"): OpenApiTypes.BINARY}


def started(job: Job | None) -> Response:
    return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)


def files_field() -> serializers.ListField:
    return serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)


class LabelCueSerializer(serializers.Serializer[Any]):
    attribute = serializers.CharField()
    value = serializers.CharField()
    rule = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    scope_start = serializers.IntegerField()
    scope_end = serializers.IntegerField()


class ExchangeMentionSerializer(serializers.Serializer[Any]):
    """A mention as the exchange format has it. An attribute that is not labelled is left out."""

    start = serializers.IntegerField()
    end = serializers.IntegerField()
    status = serializers.CharField(required=False)
    temporality = serializers.CharField(required=False)
    experiencer = serializers.CharField(required=False)
    code = serializers.CharField(required=False)
    cues = LabelCueSerializer(many=True, required=False)
    confidence = serializers.DictField(child=serializers.FloatField(), required=False)
    source = serializers.CharField(required=False, help_text="Which way a gold mention came.")  # type: ignore[assignment]
