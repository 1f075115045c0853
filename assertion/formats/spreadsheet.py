"""CSV, TSV and Excel. In: a row a note, or a row a mention. Out: a row a mention, with its sentence."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from assertion.errors import InputError
from assertion.formats.columns import column_key, without_remark
from assertion.formats.job import Job, place
from assertion.formats.json_items import as_text
from assertion.formats.labels import Label
from assertion.formats.marks import Mark, occurrences, offset
from assertion.formats.options import COLUMN_ROLES
from assertion.formats.outputs import Output, atomic_file
from assertion.formats.sentences import Sentences
from assertion.formats.summary import Summary
from assertion.formats.synonyms import LABELS
from assertion.formats.table_notes import NULLS, Table
from assertion.formats.tables import Cell, write_csv
from assertion.records import ATTRIBUTES, Document

MENTION_COLUMNS = ["start", "end", "mention", *ATTRIBUTES, "code", "source", "sentence"]
HEADER = ["id", "patient", "rater", *MENTION_COLUMNS, "meta", "text"]
NOT_LABELS = ("type", "class", "time", "subject")  # as columns, these describe the note
SENTENCE_CHARACTERS = 1_000


def read(job: Job) -> Iterator[Document]:
    for entry in job.entries:
        table = Table(job, entry, list(COLUMN_ROLES))
        yield from _MentionRows(table).documents() if _lists_mentions(table) else table.notes()


def _lists_mentions(table: Table) -> bool:
    """Tell a row a mention from a row a note, and take back the roles that then don't apply."""
    roles, chosen = table.roles, table.job.options.columns
    labelled = not roles.keys().isdisjoint(ATTRIBUTES)
    named = bool(chosen.get("mention")) or "mention" in column_key(roles.get("mention", ""))
    if "start" in roles and not chosen.get("start") and not named:
        starts = table.first_cells("start")
        if starts and not any(re.fullmatch(r"\d{1,7}([.,]0+)?|[\d.]+E\+0\d", cell) for cell in starts):  # dates
            del roles["start"]
    if "start" not in roles:
        roles.pop("end", None)
    if "end" in roles or ("mention" in roles and (named or labelled or "start" in roles)):
        return True
    for role in roles.keys() - {"id", "text", "patient"}:
        if chosen.get(role):
            raise InputError(f"a column for “{role}” needs one for the mention, or for its start and end", table.file)
        del roles[role]
    return False


@dataclass
class _Pending:
    """A note whose rows have not all come."""

    note: Document
    marks: list[Mark] = field(default_factory=list)
    raters: list[str | None] = field(default_factory=list)


class _MentionRows:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.spellings: dict[str, str] = {}  # each rater's name as it first came
        role_of = {column: role for role, column in table.roles.items()}
        self.label_names = {}  # column -> the name that its labels go by
        for column in table.columns:
            key, role = column_key(column), role_of.get(column)
            if role in ATTRIBUTES or (not role and key in LABELS and key not in NOT_LABELS):
                self.label_names[column] = without_remark(column) if key in LABELS else role or column
        self.not_meta = [*self.label_names, *(column for column in table.columns if column_key(column) == "sentence")]
        if {"source", "sentence", "meta"} <= set(table.columns):  # our export; elsewhere it is the note's source
            self.not_meta.append("source")

    def documents(self) -> Iterator[Document]:
        table = self.table
        # A note's rows may lie apart. Knowing the last of them, only the notes still open are held.
        last_lines = {table.id(record, line): line for line, record in table.records(again=True)}
        pending: dict[str, _Pending] = {}
        for line, record in table.records():
            id = table.id(record, line)
            with place(table.file, line):
                self._add(pending, id, record, line)
            if last_lines[id] == line:
                yield from self._finish(pending.pop(id))

    def _add(self, pending: dict[str, _Pending], id: str, record: dict[str, str], line: int) -> None:
        table = self.table
        text = record[table.roles["text"]]
        meta = table.meta({column: cell for column, cell in record.items() if column not in self.not_meta})
        if id not in pending:
            pending[id] = _Pending(Document(id, text, meta, file=table.file, line=line))
        open_note = pending[id]
        note = open_note.note
        note.text = note.text or text
        if text and text != note.text:
            raise InputError(f"the id “{id}” came before, with a different text")
        if note.meta.get("patient", meta.get("patient")) != meta.get("patient", note.meta.get("patient")):
            raise InputError(f"the id “{id}” came before, with a different patient")
        if meta != note.meta:  # a column that changes within a note is about its mentions
            note.meta = {name: value for name, value in note.meta.items() if meta.get(name, value) == value}
        name = table.cell(record, "rater")
        rater = self.spellings.setdefault(name.casefold(), name) or None
        table.job.summary.count(
            "Rows whose rater is written in another letter case, taken as the same", name != (rater or "")
        )
        if rater and rater not in open_note.raters:
            open_note.raters.append(rater)
        if mark := self._mark(record, line, rater):
            open_note.marks.append(mark)

    def _mark(self, record: dict[str, str], line: int, rater: str | None) -> Mark | None:
        quote, start, end, code = (self.table.cell(record, role) for role in ("mention", "start", "end", "code"))
        labels: list[Label] = [
            (name, value) for column, name in self.label_names.items() if (value := record[column].strip()) not in NULLS
        ]
        if not start and not end and quote in NULLS and not (quote and labels):
            if labels:
                raise InputError("the row has a label, but no mention")
            return None
        spans = []
        if start or end:
            spans = [(offset(start), offset(end) if end else offset(start) + len(quote))]
        return Mark(spans, quote, labels, code, line, rater)

    def _finish(self, open_note: _Pending) -> Iterator[Document]:
        note = open_note.note
        if not note.text.strip():
            if open_note.marks:
                raise InputError(f"no row has the text of “{note.id}”", note.file, note.line)
            self.table.job.summary.count("Rows with no text, left out")
            return
        marks = [mark if mark.spans else _locate(mark, note) for mark in open_note.marks]
        yield from self.table.job.by_rater(note, marks, raters=open_note.raters)


def _locate(mark: Mark, note: Document) -> Mark:
    spans = occurrences(note.text, mark.quote or "")
    if len(spans) != 1:
        times = (
            f"occurs {len(spans)} times in the text; add columns for start and end" if spans else "is not in the text"
        )
        raise InputError(f"the mention “{(mark.quote or '')[:60]}” {times}", note.file, mark.line)
    return mark._replace(spans=spans)


def write(documents: Iterable[Document], output: Output) -> None:
    rows = _rows(documents, output.summary)
    with atomic_file(output.path) as stream:
        if output.format == "xlsx":
            from assertion.formats.workbooks import write_workbook

            write_workbook(stream, rows, output.summary)
        else:
            write_csv(stream, rows, "\t" if output.format == "tsv" else ",")


def _rows(documents: Iterable[Document], summary: Summary) -> Iterator[list[Cell]]:
    yield list(HEADER)
    for document in documents:
        if "\0" in document.text:
            raise InputError(f"the note “{document.id}” has a NUL character, which a table can't hold")
        patient = document.meta.get("patient")
        rest = {name: value for name, value in document.meta.items() if name != "patient" or type(value) is not str}
        note: list[Cell] = [document.id, as_text(patient), document.rater]
        meta = as_text(rest) if rest else None
        if document.mentions is None:
            yield [*note, *[None] * len(MENTION_COLUMNS), meta, document.text]
        elif not document.mentions:
            summary.count("Notes in which no mention was found, left out since a row is a mention")
        else:
            sentences = Sentences(document.text)
            text: Cell = document.text  # once a note, so that the table can be read back and stays small
            for m in document.mentions:
                words = document.text[m.start : m.end]
                labels = [m.status, m.temporality, m.experiencer]
                yield [
                    *note,
                    m.start,
                    m.end,
                    words,
                    *labels,
                    m.code,
                    getattr(m, "source", None),  # a study's gold says which way each mention came
                    sentences.around(m, SENTENCE_CHARACTERS),
                    meta,
                    text,
                ]
                text = None
