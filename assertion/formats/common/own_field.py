"""What BioC and Label Studio have no place for is stored in one extra field, which those tools keep but don't show."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import orjson

from assertion.errors import InputError
from assertion.formats.common.json_items import as_text, member
from assertion.formats.common.labels import Label
from assertion.records import Document

KEY = "pertinent"
VERSION = 1


def by_note(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Each note's documents, one for each rater."""
    return (list(group) for _, group in groupby(documents, lambda document: (document.id, document.text)))


def pack(group: list[Document], meta: dict[str, Any], **more: Any) -> str:
    """`meta` has the fields that the format can't hold. Raters are listed, since one may have marked nothing."""
    raters = [document.rater for document in group if document.mentions is not None]
    if answers := [{"rater": document.rater, "answers": document.answers} for document in group if document.answers]:
        more["answers"] = answers
    return orjson.dumps({"version": VERSION, "raters": raters, "meta": meta, **more}).decode()


def unpack(packed: Any) -> dict[str, Any]:
    """The fields of `pack`, checked. Empty for a file that is not our export."""
    if packed is None:
        return {}
    try:
        own_field: dict[str, Any] = orjson.loads(packed)
    except orjson.JSONDecodeError:
        raise InputError(f"the field “{KEY}” is damaged") from None
    member(own_field, "meta", dict, required=True)
    if own_field.get("version") != VERSION:
        raise InputError("a later release wrote this export; upgrade to read it")
    if not all(isinstance(rater, str | None) for rater in member(own_field, "raters", list, required=True)):
        raise InputError(f"the field “{KEY}” is damaged")
    return own_field


def answers(own_field: dict[str, Any]) -> dict[str | None, list[Label]]:
    """Each rater's answers."""
    return {
        member(work, "rater", str) or None: [(q, as_text(a)) for q, a in member(work, "answers", dict).items()]
        for work in member(own_field, "answers", list)
    }
