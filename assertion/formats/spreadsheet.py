"""CSV, TSV and Excel. In: a row a note, or a row a mention. Out: a row a mention, with its sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from assertion.errors import InputError
from assertion.formats.common.columns import column_key, without_remark
from assertion.formats.common.file_reading import FileReading, place
from assertion.formats.common.json_items import as_text
from assertion.formats.common.labels import Label
from assertion.formats.common.options import COLUMN_ROLES
from assertion.formats.common.outputs import Output, atomic_file
from assertion.formats.common.raw_mentions import RawMention, occurrences, offset
from assertion.formats.common.sentences import SentenceFinder
from assertion.formats.common.summary import Summary
from assertion.formats.common.synonyms import LABELS
from assertion.formats.common.table_notes import NULLS, NoteTable
from assertion.formats.common.tables import Cell, csv_chunks
from assertion.records import Document
from assertion.schema import STANDARD

NOT_LABELS = ("type", "class", "time", "subject")  # as columns, these describe the note
SENTENCE_CHARACTERS = 1_000


def read(reading: FileReading) -> Iterator[Document]:
    for entry in reading.entries:
        table = NoteTable(reading, entry, list(COLUMN_ROLES))
        yield from _MentionRows(table).documents() if _lists_mentions(table) else table.notes()


def _lists_mentions(table: NoteTable) -> bool:
    """Tell a row a mention from a row a note, and take back the roles that then don't apply."""
    roles, chosen = table.roles, table.reading.options.columns
    labelled = not roles.keys().isdisjoint(STANDARD.names)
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
class _OpenNote:
    """A note whose rows have not all come."""

    note: Document
    raws: list[RawMention] = field(default_factory=list)
    raters: list[str | None] = field(default_factory=list)


class _MentionRows:
    def __init__(self, table: NoteTable) -> None:
        self.table = table
        self.spellings: dict[str, str] = {}  # each rater's name as it first came
        role_of = {column: role for role, column in table.roles.items()}
        self.label_names = {}  # column -> the name that its labels go by
        known = {*LABELS, *map(column_key, table.reading.options.schema.names)}
        for column in table.columns:
            key, role = column_key(column), role_of.get(column)
            if role in STANDARD.names or (not role and key in known and key not in NOT_LABELS):
                self.label_names[column] = without_remark(column) if key in known else role or column
        self.not_meta = [*self.label_names, *(column for column in table.columns if column_key(column) == "sentence")]
        if {"source", "sentence", "meta"} <= set(table.columns):  # our export; elsewhere it is the note's source
            self.not_meta.append("source")

    def documents(self) -> Iterator[Document]:
        table = self.table
        # A note's rows may lie apart. Knowing the last of them, only the notes still open are held.
        last_lines = {table.id(record, line): line for line, record in table.records(again=True)}
        pending: dict[str, _OpenNote] = {}
        for line, record in table.records():
            id = table.id(record, line)
            with place(table.file, line):
                self._add(pending, id, record, line)
            if last_lines[id] == line:
                yield from self._finish(pending.pop(id))

    def _add(self, pending: dict[str, _OpenNote], id: str, record: dict[str, str], line: int) -> None:
        table = self.table
        text = record[table.roles["text"]]
        meta = table.meta({column: cell for column, cell in record.items() if column not in self.not_meta})
        if id not in pending:
            pending[id] = _OpenNote(Document(id, text, meta, file=table.file, line=line))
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
        table.reading.summary.count(
            "Rows whose rater is written in another letter case, taken as the same", name != (rater or "")
        )
        if rater and rater not in open_note.raters:
            open_note.raters.append(rater)
        if raw := self._raw_mention(record, line, rater):
            open_note.raws.append(raw)

    def _raw_mention(self, record: dict[str, str], line: int, rater: str | None) -> RawMention | None:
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
        return RawMention(spans, quote, labels, code, line, rater)

    def _finish(self, open_note: _OpenNote) -> Iterator[Document]:
        note = open_note.note
        if not note.text.strip():
            if open_note.raws:
                raise InputError(f"no row has the text of “{note.id}”", note.file, note.line)
            self.table.reading.summary.count("Rows with no text, left out")
            return
        raws = [raw if raw.spans else _locate(raw, note) for raw in open_note.raws]
        yield from self.table.reading.by_rater(note, raws, raters=open_note.raters)


def _locate(raw: RawMention, note: Document) -> RawMention:
    spans = occurrences(note.text, raw.quote or "")
    if len(spans) != 1:
        times = (
            f"occurs {len(spans)} times in the text; add columns for start and end" if spans else "is not in the text"
        )
        raise InputError(f"the mention “{(raw.quote or '')[:60]}” {times}", note.file, raw.line)
    return raw._replace(spans=spans)


def write(documents: Iterable[Document], output: Output) -> None:
    rows = _rows(documents, output.schema.names, output.summary)
    with atomic_file(output.path) as stream:
        if output.format == "xlsx":
            from assertion.formats.common.workbooks import write_workbook

            write_workbook(stream, rows, output.summary)
        else:
            stream.writelines(csv_chunks(rows, "\t" if output.format == "tsv" else ","))


def _rows(documents: Iterable[Document], attributes: Sequence[str], summary: Summary) -> Iterator[list[Cell]]:
    about_mention = ["start", "end", "mention", *attributes, "code", "source", "sentence"]
    yield ["id", "patient", "rater", *about_mention, "meta", "text"]
    for document in documents:
        if "\0" in document.text:
            raise InputError(f"the note “{document.id}” has a NUL character, which a table can't hold")
        patient = document.meta.get("patient")
        rest = {name: value for name, value in document.meta.items() if name != "patient" or type(value) is not str}
        note: list[Cell] = [document.id, as_text(patient), document.rater]
        meta = as_text(rest) if rest else None
        if document.mentions is None:
            yield [*note, *[None] * len(about_mention), meta, document.text]
        elif not document.mentions:
            summary.count("Notes in which no mention was found, left out since a row is a mention")
        else:
            sentences = SentenceFinder(document.text)
            text: Cell = document.text  # once a note, so that the table can be read back and stays small
            for m in document.mentions:
                found: list[Cell] = [m.start, m.end, document.text[m.start : m.end], *map(m.get, attributes), m.code]
                source = getattr(m, "source", None)  # a study's gold says which way each mention came
                yield [*note, *found, source, sentences.around(m, SENTENCE_CHARACTERS), meta, text]
                text = None
