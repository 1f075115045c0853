from typing import Any

from rest_framework import serializers


class HealthSerializer(serializers.Serializer[Any]):
    database = serializers.BooleanField()
    worker = serializers.BooleanField()
