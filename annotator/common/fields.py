"""A column that holds a list of mentions."""

from collections.abc import Iterable
from typing import Any

import orjson
from django.db import models

from assertion import Cue, Mention


def encode_mentions(mentions: Iterable[Mention]) -> str:
    """JSON, a row a mention: start, end, status, temporality, experiencer, code, cues, confidence."""
    rows = [(m.start, m.end, m.status, m.temporality, m.experiencer, m.code, m.cues, m.confidence) for m in mentions]
    return orjson.dumps(rows, default=tuple).decode()


def decode_mentions(stored: str) -> list[Mention]:
    return [
        Mention(start, end, status, temporality, experiencer, code, tuple(map(Cue._make, cues)), confidence)
        for start, end, status, temporality, experiencer, code, cues, confidence in orjson.loads(stored)
    ]


class MentionsField(models.Field[Any, Any]):
    """An item's mentions are read and written together, so one column serves far faster than a row for each."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> list[Mention] | None:
        return None if value is None else decode_mentions(value)

    def get_prep_value(self, value: Iterable[Mention] | None) -> str | None:
        return None if value is None else encode_mentions(value)
