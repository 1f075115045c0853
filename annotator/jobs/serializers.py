from typing import Any

from rest_framework import serializers

from annotator.jobs.models import Job


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "title", "state", "done", "total", "message", "result", "cancellable", "created_at"]
        read_only_fields = fields


class DoneSerializer(serializers.Serializer[Any]):
    message = serializers.CharField()


DONE_OR_STARTED = {200: DoneSerializer, 202: JobSerializer}

STARTED = {202: JobSerializer}
