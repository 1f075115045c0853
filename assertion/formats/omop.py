"""OMOP CDM 5.4: the NOTE table in, NOTE_NLP out."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import count

from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.outputs import Output, atomic_file
from assertion.formats.common.sentences import SentenceFinder
from assertion.formats.common.summary import Summary
from assertion.formats.common.table_notes import NoteTable
from assertion.formats.common.tables import FORMULA, Cell, csv_chunks
from assertion.records import Document, Mention
from assertion.version import __version__

NOTE = {"id": "noteid", "text": "notetext", "patient": "personid"}
NOTE_NLP = [
    "note_nlp_id", "note_id", "section_concept_id", "snippet", "offset", "lexical_variant", "note_nlp_concept_id",
    "note_nlp_source_concept_id", "nlp_system", "nlp_date", "nlp_datetime", "term_exists", "term_temporal",
    "term_modifiers",
]  # fmt: skip
MOST = 249  # characters of a note in a column of 250, which leaves room for the space of `_as_text`
TEMPORAL = {"recent": "present", "historical": "past"}
# The modifiers that the specification names, each with our attribute and the value that makes it true.
MODIFIERS = {
    "Negation": ("status", "absent"),
    "Uncertain": ("status", "ambiguous"),
    "Conditional": ("temporality", "hypothetical"),
}


def read(reading: FileReading) -> Iterator[Document]:
    for entry in reading.entries:
        yield from NoteTable(reading, entry, list(NOTE), NOTE).notes()


def write(documents: Iterable[Document], output: Output) -> None:
    with atomic_file(output.path) as stream:
        # A database would read a byte order mark as data.
        stream.writelines(csv_chunks(_rows(documents, output.summary), bom=False, guard=_as_text))


def term_exists(mention: Mention) -> str | None:
    """Whether the patient has or had it. Unknown if nothing rules it out, and it is ambiguous or has no status."""
    if mention.status == "absent" or mention.temporality == "hypothetical" or mention.experiencer == "other":
        return "N"
    return "Y" if mention.status == "present" else None


def _as_text(cell: Cell) -> Cell:
    """A space keeps a spreadsheet from running the cell. The usual apostrophe would be data to a database."""
    return f" {cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _modifiers(mention: Mention, rater: str | None) -> str:
    labels = mention.labels()
    named = {name: str(labels[key] == value).lower() for name, (key, value) in MODIFIERS.items() if key in labels}
    modifiers = {**labels, "end": mention.end, "code": mention.code, "rater": rater}
    modifiers |= {**named, "Subject": mention.experiencer}
    return ";".join(f"{name}={str(value).replace(';', ',')}" for name, value in modifiers.items() if value)[:2000]


def _rows(documents: Iterable[Document], summary: Summary) -> Iterator[list[Cell]]:
    yield list(NOTE_NLP)
    now = datetime.now()
    run: list[Cell] = [f"Pertinent {__version__}", f"{now:%Y-%m-%d}", f"{now:%Y-%m-%d %H:%M:%S}"]
    row_ids = count(1)
    for document in documents:
        summary.count("Notes whose text and meta are left out, since NOTE_NLP holds only mentions")
        summary.count("Answers to questions, left out since NOTE_NLP holds only mentions", len(document.answers))
        if not document.mentions:
            continue
        if not re.fullmatch("[0-9]{1,18}", document.id):
            summary.count("Notes whose id is not the whole number that note_id must be; replace it before loading")
        sentences = SentenceFinder(document.text)
        for mention in document.mentions:
            words, snippet = document.text[mention.start : mention.end], sentences.around(mention, MOST)
            summary.count(f"Mentions cut to {MOST} characters", len(words) > MOST)
            found: list[Cell] = [next(row_ids), document.id, None, snippet, mention.start, words[:MOST], None, None]
            yield [
                *found,
                *run,
                term_exists(mention),
                TEMPORAL.get(mention.temporality or ""),
                _modifiers(mention, document.rater),
            ]
