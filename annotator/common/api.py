"""JSON in and out of the REST API, and its errors."""

from collections.abc import Iterator, Mapping
from typing import IO, Any

import orjson
from rest_framework import exceptions, parsers, renderers, status
from rest_framework.response import Response
from rest_framework.utils.encoders import JSONEncoder

from annotator.common.errors import Conflict
from assertion import InputError


class JSONRenderer(renderers.JSONRenderer):
    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        if data is None:
            return b""
        return orjson.dumps(data, default=JSONEncoder().default, option=orjson.OPT_NON_STR_KEYS | orjson.OPT_UTC_Z)


class JSONParser(parsers.JSONParser):
    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return orjson.loads(stream.read())  # `refuse_oversize` has checked its length
        except orjson.JSONDecodeError as error:
            raise exceptions.ParseError(f"The request is not valid JSON: {error}") from None


def handle_exception(error: Exception, context: Mapping[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # imported late, to avoid an import cycle

    if isinstance(error, InputError):
        code = status.HTTP_409_CONFLICT if isinstance(error, Conflict) else status.HTTP_400_BAD_REQUEST
        return Response({"detail": str(error)}, status=code)
    if isinstance(error, exceptions.ValidationError) and isinstance(error.detail, dict):
        return Response({**error.detail, "detail": next(_faults(error.detail))}, status=error.status_code)
    return exception_handler(error, dict(context))


def _faults(errors: Any, place: str = "") -> Iterator[str]:
    """Each of a serializer's errors as a sentence that names its place, such as `mentions[2].start`."""
    if isinstance(errors, str):
        yield f"`{place.lstrip('.')}`: {errors}" if place else errors
        return
    for key, inner in errors.items() if isinstance(errors, dict) else enumerate(errors):
        if isinstance(key, int):
            yield from _faults(inner, place if isinstance(inner, str) else f"{place}[{key}]")
        else:
            yield from _faults(inner, place if key == "non_field_errors" else f"{place}.{key}")
