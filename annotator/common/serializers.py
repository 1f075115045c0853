from typing import Any

from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.serializers import Serializer

FILE = {(200, "*/*"): OpenApiTypes.BINARY}


def valid(serializer: type[Serializer[Any]], data: Any, **context: Any) -> dict[str, Any]:
    """The data as the serializer reads it, or else a 400 that says what is wrong."""
    reader = serializer(data=data, context=context)
    reader.is_valid(raise_exception=True)
    return dict(reader.validated_data)


def files_field() -> serializers.ListField:
    return serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)


class WholeNumberField(serializers.IntegerField):
    """Accepts only a JSON integer. A client that sends "3" or 3.0 for an offset has a bug, and should hear of it."""

    default_error_messages = {"invalid": "Only whole numbers fit here."}

    def to_internal_value(self, data: Any) -> int:
        if type(data) is not int:
            self.fail("invalid")
        return data


class TrueOrFalseField(serializers.BooleanField):
    TRUE_VALUES, FALSE_VALUES = {True}, {False}
