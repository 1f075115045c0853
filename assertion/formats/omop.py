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
from assertion.formats.common.tables import Cell, csv_chunks, guard
from assertion.records import Document, Mention
from assertion.version import __version__

NOTE = {"id": "noteid", "text": "notetext", "patient": "personid"}
NOTE_NLP = [
    "note_nlp_id", "note_id", "section_concept_id", "snippet", "offset", "lexical_variant", "note_nlp_concept_id",
    "note_nlp_source_concept_id", "nlp_system", "nlp_date", "nlp_datetime", "term_exists", "term_temporal",
    "term_modifiers",
]  # fmt: skip
WIDTH = 249  # the columns hold 250, and a cell may gain an apostrophe


def read(reading: FileReading) -> Iterator[Document]:
    for entry in reading.entries:
        yield from NoteTable(reading, entry, list(NOTE), NOTE).notes()


def write(documents: Iterable[Document], output: Output) -> None:
    with atomic_file(output.path) as stream:
        stream.writelines(csv_chunks(_rows(documents, output.summary), bom=False))  # a database reads a mark as data


def term_exists(mention: Mention) -> str | None:
    """Whether the patient has or had it. Unknown while the status is not labelled and nothing else rules it out."""
    if mention.status in ("absent", "ambiguous") or mention.temporality == "hypothetical":
        return "N"
    if mention.experiencer == "other":
        return "N"
    return "Y" if mention.status else None


def _rows(documents: Iterable[Document], summary: Summary) -> Iterator[list[Cell]]:
    yield list(NOTE_NLP)
    now = datetime.now()
    run: list[Cell] = [f"Pertinent {__version__}", f"{now:%Y-%m-%d}", f"{now:%Y-%m-%d %H:%M:%S}"]
    row_ids = count(1)
    for document in documents:
        summary.count("Notes whose text and meta are left out, since NOTE_NLP holds only mentions")
        if not document.mentions:
            continue
        if not re.fullmatch("[0-9]{1,18}", document.id):
            summary.count("Notes whose id is not the whole number that note_id must be; replace it before loading")
        sentences = SentenceFinder(document.text)
        for mention in document.mentions:
            words, snippet = document.text[mention.start : mention.end], sentences.around(mention, WIDTH)
            summary.count(f"Mentions cut to {WIDTH} characters", len(words) > WIDTH)
            guarded = sum(guard(cell) != cell for cell in (words, snippet))
            summary.count("Cells that start like a formula, written after an apostrophe", guarded)
            modifiers = {**mention.labels(), "end": mention.end, "code": mention.code, "rater": document.rater}
            listed = ";".join(f"{name}={str(value).replace(';', ',')}" for name, value in modifiers.items() if value)
            found: list[Cell] = [next(row_ids), document.id, None, snippet, mention.start, words[:WIDTH], None, None]
            yield [*found, *run, term_exists(mention), mention.temporality, listed[:2000]]
