from typing import Any

from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.serializers import Serializer

FILE = {(200, "*/*"): OpenApiTypes.BINARY}


def valid(serializer: type[Serializer[Any]], data: Any) -> dict[str, Any]:
    """The data as the serializer reads it, or else a 400 that says what is wrong."""
    reader = serializer(data=data)
    reader.is_valid(raise_exception=True)
    return dict(reader.validated_data)


def files_field() -> serializers.ListField:
    return serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)
