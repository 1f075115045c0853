"""Columns that hold the library's values as JSON."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import orjson
from django.db import models

from assertion import Cue, Mention, Schema


def encode_mentions(mentions: Iterable[Mention]) -> str:
    """JSON with a row for each mention: start, end, its labels by attribute, code, cues, confidence."""
    rows = [(m.start, m.end, m.labels(), m.code, m.cues, m.confidence) for m in mentions]
    return orjson.dumps(rows, default=tuple).decode()


def decode_mentions(stored: str) -> list[Mention]:
    mentions = []
    for start, end, labels, code, cues, confidence in orjson.loads(stored):
        mention = Mention.labelled(start, end, labels, code)
        mention.cues, mention.confidence = tuple(map(Cue._make, cues)), confidence
        mentions.append(mention)
    return mentions


def name_labels(rows: list[list[Any]]) -> list[list[Any]]:
    """Release 0.1 stored three labels by position. This converts such rows to labels by name."""
    names = "status", "temporality", "experiencer"
    return [
        [start, end, {name: value for name, value in zip(names, labels, strict=True) if value}, code, cues, confidence]
        for start, end, *labels, code, cues, confidence in rows
    ]


class MentionsField(models.Field[Any, Any]):
    """An item's mentions are read and written together, so one column serves far faster than a row for each."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> list[Mention] | None:
        return None if value is None else decode_mentions(value)

    def get_prep_value(self, value: Iterable[Mention] | None) -> str | None:
        return None if value is None else encode_mentions(value)


class SchemaField(models.Field[Schema, Schema]):
    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Schema | None:
        return None if value is None else _decode_schema(value)

    def get_prep_value(self, value: Schema) -> str:
        return orjson.dumps(value.to_json()).decode()


@lru_cache(maxsize=64)  # every request loads its study's schema
def _decode_schema(stored: str) -> Schema:
    return Schema.from_json(orjson.loads(stored))
