"""A release's two hashes. Papers cite them, so the form of neither may ever change."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import orjson
from django.db.models import TextField
from django.db.models.functions import Cast

from annotator.adjudication.evidence import StudyRecord
from annotator.adjudication.models import Release
from annotator.corpus.spans import hashed_form
from assertion import Mention


@lru_cache(maxsize=1)  # a note's items come one after another
def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def content_hash(
    items: Iterable[tuple[str, str, int, int, list[Mention], dict[str, str]]], record: StudyRecord | None
) -> str:
    """Of the gold alone: document ids, text hashes, item bounds, labels and answers. Equal gold has an equal hash.

    Concepts count where raters were asked for them, which they never were in a release of 0.1.
    """
    coded = record is not None and not record.recorded_late and record.design["asks_concepts"]

    def form(mention: Mention) -> list[object]:
        return [*hashed_form(mention), mention.code] if coded else hashed_form(mention)

    lines = [
        orjson.dumps([*place, [*map(form, mentions)], *sorted(answers.items())]) for *place, mentions, answers in items
    ]
    return _of_lines(lines)


def evidence_hash(release: Release) -> str:
    """Of all that its report is worked out from: the gold, ratings, design, sample, metadata and algorithms' output.

    It takes the evidence as it is stored, so a migration must not rewrite that. It names no row by key, and so is the
    same on any server.
    """
    sizes = release.item_count, release.mention_count, release.unsettled_count
    notes = release.documents.values_list("document__name", "document__text", "evidence")
    stored = [Cast(name, TextField()) for name in ("mentions", "sources", "answers")]
    items = release.entries.values_list("item__document__name", "item__start", "suggested", "design_version", *stored)
    lines = [_line(release.digest, sizes, release.record)]
    lines += [_line(name, *map(text_hash, texts)) for name, *texts in notes.iterator(200)]
    lines += [_line(*row[:4], *map(orjson.loads, row[4:])) for row in items.iterator()]
    return _of_lines(lines)


def _line(*values: Any) -> bytes:
    return orjson.dumps(values, option=orjson.OPT_SORT_KEYS)  # PostgreSQL doesn't keep the order of JSON's keys


def _of_lines(lines: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\n".join(sorted(lines))).hexdigest()
