"""A table's rows as notes: what the formats that are tables share."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import orjson

from assertion.errors import InputError
from assertion.formats.common.columns import choose_columns, column_key, made_up_id, require_columns
from assertion.formats.common.file_reading import FileReading, known_text
from assertion.formats.common.json_items import loads
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.formats.common.synonyms import COLUMNS
from assertion.formats.common.tables import HEAD, Row, read_rows
from assertion.records import Document

NULLS = ("", "NULL", "\\N", "NA", "NaN", "#N/A")  # as databases, R, pandas and Excel write an empty value


class NoteTable:
    """A table whose header is read and whose columns have their roles."""

    def __init__(
        self, reading: FileReading, entry: SourceFile, roles: Sequence[str], preferred: dict[str, str] | None = None
    ) -> None:
        self.reading, self.entry, self.file = reading, entry, entry.label
        self.names = [*chain(*COLUMNS.values()), *reading.options.columns.values(), *(preferred or {}).values()]
        self.names += [question.name for question in reading.options.schema.questions]
        self._rows = self._read(reading.summary)
        try:
            self.header = next(self._rows, Row(1, []))
        finally:
            reading.sheets = list(entry.sheets)
        if not self.header.cells:
            raise InputError("the table is empty", self.file)
        self.first_rows = list(islice(self._rows, HEAD))
        reading.header = self.columns = _distinct(self.header.cells)
        if sorted(map(column_key, self.columns)) == ["name", "text"]:
            preferred = {"id": "name"}  # MedCATtrainer's layout. In any other table, "name" would be a person's.
        reading.columns = self.roles = choose_columns(self.columns, roles, reading.options.columns, preferred)
        joined = reading.options.text_of is not None and "id" in self.roles and "answer" in roles
        if reading.options.fields_only and "text" not in self.roles and "id" not in self.roles:
            raise InputError("choose the column for the note's id (in a command, --id-column)", self.file)
        require_columns(self.columns, self.roles, reading.options.columns, roles, self.file, needs_text=not joined)
        # pandas writes every id as 12.0 once the column has a gap.
        self._floats = {role for role in ("id", "patient") if role in self.roles and self.all_match(role, r"\d+\.0")}

    def _read(self, summary: Summary) -> Iterator[Row]:
        return read_rows(self.entry, self.names, headed=True, sheet=self.reading.options.sheet, summary=summary)

    def first_cells(self, role: str) -> list[str]:
        """What the first rows hold in a column, where they hold something."""
        index = self.columns.index(self.roles[role])
        cells = (cell.strip() for row in self.first_rows for cell in row.cells[index : index + 1])
        return [cell for cell in cells if cell not in NULLS]

    def all_match(self, role: str, pattern: str) -> bool:
        cells = self.first_cells(role)
        return bool(cells) and all(re.fullmatch(pattern, cell) for cell in cells)

    def records(self, again: bool = False) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its cells by column. `again` starts an extra pass over the file."""
        rows: Iterator[Row] = chain(self.first_rows, self._rows)
        if again:
            rows = islice(self._read(Summary()), 1, None)
        width = len(self.columns)
        for line, cells in rows:
            if cells == self.header.cells:  # where several tables were joined
                continue
            if len(cells) != width:
                self._check_width(cells, line)
                cells = cells[:width] + [""] * (width - len(cells))
            record = dict(zip(self.columns, cells, strict=True))
            if self.entry.sheets and line == self.header.line + 1 and self._repeats_header(record):
                continue
            for role in "id", "patient":
                if role in self.roles:
                    record[self.roles[role]] = self._whole_id(record[self.roles[role]].strip(), role, line)
            yield line, record

    def _repeats_header(self, record: dict[str, str]) -> bool:
        """Whether the row is only the lower half of header cells that are merged over two rows."""
        return "text" in self.roles and record[self.roles["text"]].strip() == self.roles["text"]

    def _whole_id(self, cell: str, role: str, line: int) -> str:
        if "E+" in cell and re.fullmatch(r"\d[.,]\d+E\+\d\d", cell):
            cause = f"a spreadsheet has rounded the {role} to “{cell}”; export it again, with that column as text"
            raise InputError(cause, self.file, line)
        return cell.removesuffix(".0") if role in self._floats else cell

    def _check_width(self, cells: list[str], line: int) -> None:
        width = len(self.columns)
        # A workbook omits empty cells. In a text file, a short row means that a note with a line break lacks quotes.
        short = not self.entry.sheets and len(cells) <= self.columns.index(self.roles.get("text") or self.roles["id"])
        if short or any(cell.strip() for cell in cells[width:]):
            cause = f"the row has {len(cells)} cells, but the header has {width}"
            advice = "" if self.entry.sheets else "; a cell with a separator or a line break needs quotation marks"
            raise InputError(cause + advice, self.file, line)

    def cell(self, record: dict[str, str], role: str) -> str:
        value = record[self.roles[role]].strip() if role in self.roles else ""
        return "" if value in NULLS and role not in ("id", "mention", "rater") else value

    def id(self, record: dict[str, str], line: int) -> str:
        if "id" not in self.roles:
            return made_up_id(record[self.roles["text"]], self.cell(record, "patient"))
        if not (id := self.cell(record, "id")):
            raise InputError(f"the row has no id under “{self.roles['id']}”", self.file, line)
        return id

    def meta(self, record: dict[str, str]) -> dict[str, Any]:
        """The patient, and the columns that have no role."""
        taken = self.roles.values()
        meta: dict[str, Any] = {
            name: cell.strip() for name, cell in record.items() if name not in taken and cell.strip()
        }
        if patient := self.cell(record, "patient"):
            meta["patient"] = patient
        if meta.get("meta", "").startswith("{"):  # our exports keep a note's fields in this one column
            with suppress(orjson.JSONDecodeError):
                packed = loads(meta["meta"])
                del meta["meta"]
                meta |= packed
        return meta

    def notes(self) -> Iterator[Document]:
        """Read the table as a row a note."""
        for line, record in self.records():
            if not self.cell(record, "text"):
                self.reading.summary.count("Rows with no text, left out")
                continue
            text, meta, made_up = record[self.roles["text"]], self.meta(record), "id" not in self.roles
            with self.reading.one_document(self.file, line):
                id = self.reading.made_up_id(text, meta) if made_up else self.id(record, line)
                yield Document(id, text, meta, file=self.file, line=line, id_made_up=made_up)

    def fields(self) -> Iterator[Document]:
        """Read a table of known notes' ids and fields, which has no text."""
        for role in self.roles.keys() - {"id", "patient"}:
            del self.roles[role]
        for line, record in self.records():
            with self.reading.one_document(self.file, line):
                id = self.id(record, line)
                yield Document(id, known_text(id, self.reading.options), self.meta(record), file=self.file, line=line)


def _distinct(names: Sequence[str]) -> list[str]:
    distinct: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = name.strip() or f"column {number}"
        distinct[f"{name} {number}" if name in distinct else name] = None
    return list(distinct)
