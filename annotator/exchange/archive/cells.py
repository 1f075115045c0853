"""A column's values as JSON, and back with their types checked."""

import base64
import uuid
from collections.abc import Callable
from datetime import date, datetime
from typing import Any

import orjson
from django.db import models
from django.db.models.functions import Cast

from annotator.common.fields import MentionsField, SchemaField, decode_mentions
from annotator.exchange.archive.shapes import SHAPES, has_shape
from assertion import Mention, Schema

Convert = Callable[[Any], Any]


def writer(field: "models.Field[Any, Any]") -> tuple[Any, Convert | None]:
    """What to select, and what makes a value that is not null fit for JSON."""
    if isinstance(field, MentionsField | SchemaField | models.JSONField):
        return Cast(field.attname, models.TextField()), orjson.Fragment  # it is JSON already
    if isinstance(field, models.BinaryField):
        return field.attname, lambda value: base64.b64encode(value).decode()
    return field.attname, None


def reader(field: "models.Field[Any, Any]") -> Convert:
    """For a value that is not null. A wrong one raises ValueError or TypeError."""
    match field:
        case MentionsField():
            return _mentions
        case SchemaField():
            return Schema.from_json
        case models.JSONField():
            shape = SHAPES[field.name]
            return _checking(lambda value: has_shape(value, shape))
        case models.BinaryField():
            return lambda value: base64.b64decode(value, validate=True)
        case models.DateTimeField():
            return datetime.fromisoformat
        case models.DateField():
            return date.fromisoformat
        case models.UUIDField():
            return lambda value: uuid.UUID(str(value))
        case models.BooleanField():
            return _checking(lambda value: type(value) is bool)
        case models.FloatField():
            return _checking(lambda value: type(value) in (int, float))
        case models.IntegerField():
            return _checking(lambda value: type(value) is int and -(2**63) <= value < 2**63)
        case models.CharField() | models.TextField():
            allowed = {choice for choice, _ in field.flatchoices} | ({""} if field.blank and field.choices else set())
            return _checking(
                lambda value: type(value) is str and "\0" not in value and (not allowed or value in allowed)
            )
    raise NotImplementedError(f"An archive can't hold {field}, a {type(field).__name__}.")


def _checking(test: Callable[[Any], bool]) -> Convert:
    def check(value: Any) -> Any:
        if not test(value):
            raise ValueError
        return value

    return check


def _mentions(value: Any) -> list[Mention]:
    mentions = decode_mentions(orjson.dumps(value).decode())
    if not has_shape(mentions, list[Mention]) or not all(0 <= m.start < m.end for m in mentions):
        raise ValueError
    return mentions
