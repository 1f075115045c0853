"""The table of patient, or note, by concept: who is positive for what, and on what evidence."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import orjson

from assertion.errors import InputError
from assertion.formats.common.outputs import atomic_file
from assertion.formats.common.sentences import SentenceFinder
from assertion.formats.common.sources import StrPath
from assertion.formats.spreadsheet import write_rows
from assertion.positivity import POSITIVE_RULE, ConceptResult, PositiveRule
from assertion.records import Document, Mention
from assertion.scoring.notes import Level

TABLE_FORMATS = ("jsonl", "csv", "tsv", "xlsx", "parquet")
EVIDENCE_CHARACTERS = 300
EVERY_CONCEPT = 100  # up to this many concepts, every patient or note gets a row for each


class ConceptRow(NamedTuple):
    """The evidence is the first positive mention, or the first mention if none is positive."""

    patient: str | None
    id: str | None  # the note's; for a patient, the one with the evidence
    code: str | None
    concept: str | None
    positive: int  # 1 or 0
    result: str  # positive, mentioned or unmentioned
    notes: int
    positive_notes: int = 0
    mentions: int = 0
    positive_mentions: int = 0
    start: int | None = None
    end: int | None = None
    mention: str | None = None
    labels: str | None = None
    evidence: str | None = None  # the sentence


@dataclass(slots=True)
class _Found:
    id: str
    mention: Mention
    words: str
    sentence: str
    positive_notes: int = 0
    mentions: int = 0
    positive_mentions: int = 0


@dataclass(slots=True)
class _Unit:
    patient: str | None
    id: str | None
    notes: int = 0
    found: dict[str, _Found] = field(default_factory=dict)


def concept_table(
    documents: Iterable[Document],
    level: Level,
    names: Mapping[str, str],
    *,
    rule: PositiveRule = POSITIVE_RULE,
    group_by: str = "patient",
    concepts: Collection[str] | None = None,
) -> Iterator[ConceptRow]:
    """A row for each patient or note and each of `concepts`, in order of first appearance. No note's text is kept.

    `names` are a vocabulary's concepts, by code. If there are few, they are the default for `concepts`. Otherwise
    only mentioned concepts get a row, and a patient or note with no mention gets one row with no concept. A note with
    no patient counts as a patient of its own.
    """
    listed = concepts if concepts is not None else names if len(names) <= EVERY_CONCEPT else ()
    patients: dict[str, _Unit] = {}
    for document in documents:
        value = document.meta.get(group_by)
        patient = None if value in (None, "") else str(value)
        unit = _Unit(patient, document.id)
        if level == Level.PATIENT:
            unit = patients.setdefault(document.group(group_by), unit if patient is None else _Unit(patient, None))
        _add(unit, document, rule, concepts)
        if level != Level.PATIENT:
            yield from _rows(unit, listed, names)
    for unit in patients.values():
        yield from _rows(unit, listed, names)


def write_concept_table(rows: Iterable[ConceptRow], path: StrPath, format: str) -> None:
    if format not in TABLE_FORMATS:
        raise InputError(f"a table by concept can be written as {', '.join(TABLE_FORMATS)}, but not as {format}")
    if format == "jsonl":
        with atomic_file(path) as stream:
            stream.writelines(orjson.dumps(row._asdict(), option=orjson.OPT_APPEND_NEWLINE) for row in rows)
    else:
        numbers = [name for name, kind in ConceptRow.__annotations__.items() if kind in (int, int | None)]
        table: Iterable[Iterable[Any]] = chain([ConceptRow._fields], rows)
        write_rows((list(row) for row in table), path, format, numbers)


def _add(unit: _Unit, document: Document, rule: PositiveRule, only: Collection[str] | None) -> None:
    unit.notes += 1
    by_code: dict[str, list[Mention]] = {}
    for mention in document.mentions or ():
        if mention.code and (only is None or mention.code in only):
            by_code.setdefault(mention.code, []).append(mention)
    sentences = SentenceFinder(document.text if by_code else "")
    for code, mentions in by_code.items():
        counted = [mention for mention in mentions if rule.holds(mention)]
        found = unit.found.get(code)
        if found is None or (counted and not found.positive_mentions):
            first = (counted or mentions)[0]
            words, sentence = document.text[first.start : first.end], sentences.around(first, EVIDENCE_CHARACTERS)
            found = unit.found[code] = _Found(
                document.id, first, words, sentence, mentions=found.mentions if found else 0
            )
        found.positive_notes += bool(counted)
        found.mentions += len(mentions)
        found.positive_mentions += len(counted)


def _rows(unit: _Unit, listed: Iterable[str], names: Mapping[str, str]) -> Iterator[ConceptRow]:
    for code in dict.fromkeys([*listed, *unit.found]) or [""]:
        found, name = unit.found.get(code), names.get(code, code) or None
        if found is None:
            result = ConceptResult.UNMENTIONED
            yield ConceptRow(unit.patient, unit.id, code or None, name, 0, result.name.lower(), unit.notes)
            continue
        result = ConceptResult.POSITIVE if found.positive_mentions else ConceptResult.MENTIONED
        yield ConceptRow(
            *(unit.patient, found.id, code, name, min(found.positive_mentions, 1), result.name.lower(), unit.notes),
            *(found.positive_notes, found.mentions, found.positive_mentions, found.mention.start, found.mention.end),
            mention=found.words,
            labels=", ".join(found.mention.labels().values()),
            evidence=found.sentence,
        )
