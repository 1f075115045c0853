"""CSV, TSV, Excel and Parquet. In: a row a note, a mention or an answer. Out: a row a mention, with its sentence."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from assertion.errors import InputError
from assertion.formats import jsonl
from assertion.formats.common import parquet
from assertion.formats.common.columns import column_key
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.json_items import as_text
from assertion.formats.common.labels import not_in_schema
from assertion.formats.common.options import COLUMN_ROLES
from assertion.formats.common.outputs import Output, atomic_file, is_stream
from assertion.formats.common.sentences import SentenceFinder
from assertion.formats.common.sources import StrPath
from assertion.formats.common.summary import Summary
from assertion.formats.common.table_labels import NONE_FOUND, NOT_MARKED, LabelRows, question_columns
from assertion.formats.common.table_notes import NoteTable
from assertion.formats.common.tables import Cell, csv_chunks
from assertion.records import Document
from assertion.schema import STANDARD, TYPE, Schema

SENTENCE_CHARACTERS = 1_000


def read(reading: FileReading) -> Iterator[Document]:
    for entry in reading.entries:
        if parquet.is_parquet(entry) and "mentions" in parquet.list_columns(entry):  # the exchange format, in Parquet
            yield from jsonl.documents_of(reading, entry, enumerate(parquet.records(entry), 1))
            continue
        table = NoteTable(reading, entry, list(COLUMN_ROLES))
        if reading.options.fields_only and "text" not in table.roles:
            yield from table.fields()
            continue
        answers = _lists_answers(table)
        mentions = _lists_mentions(table, answers)
        if "text" not in table.roles and not mentions and not answers:
            raise InputError("the table has no column for the text, for a mention or for an answer", table.file)
        yield from LabelRows(table, mentions).documents() if mentions or answers else table.notes()


def _lists_answers(table: NoteTable) -> bool:
    """Whether it has columns for a question and its answer, or a column for each question."""
    roles = table.roles
    asked = table.reading.options.schema.questions or "text" not in roles
    if not (asked and {"question", "answer"} <= roles.keys()):
        roles.pop("question", None)
        roles.pop("answer", None)
    return "answer" in roles or bool(question_columns(table))


def _lists_mentions(table: NoteTable, has_answers: bool) -> bool:
    """Tell a row a mention from a row a note, and take back the roles that then don't apply."""
    roles, chosen = table.roles, table.reading.options.columns
    attributes = {column_key(name) for name in table.reading.options.schema.names if name != TYPE}
    labelled = any(role in STANDARD.names for role in roles) or any(column_key(c) in attributes for c in table.columns)
    named = bool(chosen.get("mention")) or "mention" in column_key(roles.get("mention", ""))
    if "start" in roles and not chosen.get("start") and not named:
        starts = table.first_cells("start")
        if starts and not any(re.fullmatch(r"\d{1,7}([.,]0+)?|[\d.]+E\+0\d", cell) for cell in starts):  # dates
            del roles["start"]
    if "start" not in roles:
        roles.pop("end", None)
    if "end" in roles or ("mention" in roles and (named or labelled or "start" in roles or "text" not in roles)):
        return True
    for role in roles.keys() - {"id", "text", "patient", *(("rater", "question", "answer") if has_answers else ())}:
        if chosen.get(role):
            raise InputError(f"a column for “{role}” needs one for the mention, or for its start and end", table.file)
        del roles[role]
    return False


def write(documents: Iterable[Document], output: Output) -> None:
    write_rows(_rows(documents, output.schema, output.summary), output.path, output.format, ("start", "end"))


def write_rows(rows: Iterator[list[Cell]], path: StrPath, format: str, numbers: Collection[str]) -> None:
    """Any table, whose first row is its header. The columns hold text, but for `numbers`."""
    with atomic_file(path) as stream:
        if format == "xlsx":
            from assertion.formats.common.workbooks import write_workbook

            write_workbook(stream, rows, None if is_stream(path) else Path(stream.name).parent)  # the draft's folder
        elif format == "parquet":
            parquet.write_rows(stream, rows, numbers)
        else:
            stream.writelines(csv_chunks(rows, "\t" if format == "tsv" else ","))


def _rows(documents: Iterable[Document], schema: Schema, summary: Summary) -> Iterator[list[Cell]]:
    attributes, questions = schema.names, [question.name for question in schema.questions]
    about_mention = ["start", "end", "mention", *attributes, "code"]
    header = ["id", "patient", "rater", *about_mention, "source", "sentence", *questions, "meta", "text"]
    if twice := next((name for name in header if header.count(name) > 1), None):
        raise InputError(f"the schema's “{twice}” has the name of one of the table's own columns; export as jsonl")
    yield list(header)
    for document in documents:
        if "\0" in document.text:
            raise InputError(f"the note “{document.id}” has a NUL character, which a table can't hold")
        for name in [*document.answers, *(name for mention in document.mentions or () for name in mention.labels())]:
            if name not in attributes and name not in questions:
                summary.count(not_in_schema(name))
        patient = document.meta.get("patient")
        rest = {name: value for name, value in document.meta.items() if name != "patient" or type(value) is not str}
        note: list[Cell] = [document.id, as_text(patient), document.rater]
        whole: list[Cell] = [*map(document.answers.get, questions), as_text(rest) if rest else None]
        if not document.mentions:
            reason = NOT_MARKED if document.mentions is None else NONE_FOUND
            yield [*note, *[None] * len(about_mention), reason, None, *whole, document.text]
            continue
        sentences = SentenceFinder(document.text)
        text: Cell = document.text  # once a note, so that the table can be read back and stays small
        for m in document.mentions:
            found: list[Cell] = [m.start, m.end, document.text[m.start : m.end], *map(m.get, attributes), m.code]
            source = getattr(m, "source", None)  # a study's gold says which way each mention came
            yield [*note, *found, source, sentences.around(m, SENTENCE_CHARACTERS), *whole, text]
            text = None
