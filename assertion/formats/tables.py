"""The product's one reader of rows, and its one writer of CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from typing import IO, NamedTuple

from assertion.errors import InputError
from assertion.formats import limits
from assertion.formats.columns import column_key
from assertion.formats.decoding import lines
from assertion.formats.sources import Entry, Source, StrPath
from assertion.formats.summary import Summary
from assertion.formats.synonyms import fold

Cell = str | int | float | None
HEAD = 30  # rows in which the header is looked for
# The last is for database dumps, in which a quotation mark is only a quotation mark.
DIALECTS = [(",", True), (";", True), ("\t", True), ("|", True), ("\t", False)]
FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")


class Row(NamedTuple):
    line: int  # where it starts; in a workbook, its row number
    cells: list[str]


def read_rows(
    table: StrPath | Entry, names: Collection[str] = (), *, sheet: str | None = None, summary: Summary | None = None
) -> Generator[Row, None, None]:
    """Stream the rows that hold something, from delimited text or an Excel workbook.

    `names` are column names that the header may have. They settle the separator, and whatever stands above the
    row with the most of them is a title, and is skipped. With none found, the rows start at the top.
    """
    if not isinstance(table, Entry):
        with Source(table) as source:
            if not source.single:
                raise InputError("expected one table, not a folder or zip", source.name)
            yield from read_rows(source.entries[0], names, sheet=sheet, summary=summary)
        return
    keys = {fold(name) for name in names}
    if is_workbook(table):
        from assertion.formats.workbooks import sheet_rows

        rows = sheet_rows(table, sheet, lambda head: _header(head, keys)[0], summary or Summary())
    else:
        rows = _delimited(table, *max(DIALECTS, key=lambda dialect: _fitness(table, dialect, keys)))
    with closing(rows):
        head = list(islice(rows, HEAD))
        titles = _header(head, keys)[1]
        if summary:
            summary.count("Title rows above the header, left out", titles)
        yield from chain(head[titles:], rows)


def is_workbook(entry: Entry) -> bool:
    with entry.open() as stream:
        magic = stream.read(4)
    if magic == b"\xd0\xcf\x11\xe0":
        raise InputError("this is an old Office file, or has a password; save it as .xlsx or .csv", entry.label)
    return magic == b"PK\x03\x04"


def _header(head: Sequence[Row], keys: set[str]) -> tuple[int, int]:
    """How many known names the likeliest header has, and its index."""
    scores = [
        (
            len({key for cell in row.cells if len(cell) < 200 for key in {column_key(cell), fold(cell)} & keys}),
            sum(map(bool, row.cells)),
        )
        for row in head
    ]
    best = max(scores, default=(0, 0))
    if not best[0]:
        return 0, 0
    # A title such as "Notes" is a known name too, but it is narrower than the header.
    return best[0], next(index for index, score in enumerate(scores) if score[0] == best[0] and score[1] * 2 > best[1])


def _fitness(entry: Entry, dialect: tuple[str, bool], keys: set[str]) -> tuple[int, bool, bool, float, int]:
    """How well a dialect reads the first rows."""
    head: list[Row] = []
    whole = False
    with closing(_delimited(entry, *dialect)) as rows, suppress(InputError):
        head.extend(islice(rows, HEAD))
        whole = True
    known, titles = _header(head, keys)
    widths = Counter(len(row.cells) for row in head[titles:])
    width = len(head[titles].cells) if head else 0
    if known and not dialect[1] and any(cell.startswith('"') for cell in head[titles].cells):
        whole = False
    return known, width > 1, whole, widths[width] / max(widths.total(), 1), width


def _delimited(entry: Entry, separator: str, quoted: bool) -> Generator[Row, None, None]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.NOTE_CHARACTERS + 1))
    with closing(lines(entry)) as stream:
        reader = csv.reader(stream, delimiter=separator, quotechar='"' if quoted else None, strict=True)
        line = 1
        try:
            for cells in reader:
                is_hint = line == 1 and re.fullmatch("sep=.", separator.join(cells), re.IGNORECASE)
                if not is_hint and any(cell and not cell.isspace() for cell in cells):
                    yield Row(line, [cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell for cell in cells])
                line = reader.line_num + 1
        except csv.Error as error:
            cause = "a quotation mark is not closed, or is not doubled inside a quoted cell"
            if "field limit" in str(error):
                cause = f"a cell is over {limits.NOTE_CHARACTERS:,} characters, which is the limit"
            raise InputError(cause, entry.label, line) from None


def guard(cell: Cell) -> Cell:
    """Put an apostrophe before text that a spreadsheet would run as a formula. `read_rows` takes it off again."""
    return "'" + cell if isinstance(cell, str) and FORMULA.match(cell) else cell


def csv_chunks(rows: Iterable[Iterable[Cell]], separator: str = ",", *, bom: bool = True) -> Iterator[bytes]:
    """Formula-safe CSV in UTF-8, a row at a time. Excel needs the byte order mark to read UTF-8."""
    buffer = io.StringIO()
    buffer.write("\ufeff" * bom)
    writer = csv.writer(buffer, delimiter=separator)
    for row in rows:
        writer.writerow(map(guard, row))
        yield buffer.getvalue().encode()
        buffer.seek(0)
        buffer.truncate()


def csv_bytes(rows: Iterable[Iterable[Cell]], separator: str = ",", *, bom: bool = True) -> bytes:
    return b"".join(csv_chunks(rows, separator, bom=bom))


def write_csv(stream: IO[bytes], rows: Iterable[Iterable[Cell]], separator: str = ",", *, bom: bool = True) -> None:
    stream.writelines(csv_chunks(rows, separator, bom=bom))
