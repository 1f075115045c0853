"""The product's one reader of rows, and its one writer of CSV."""

import csv
import re
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain, islice, starmap
from typing import NamedTuple

from assertion.errors import InputError
from assertion.formats.common import limits, parquet
from assertion.formats.common.columns import column_key
from assertion.formats.common.decoding import lines
from assertion.formats.common.sources import Source, SourceFile, StrPath
from assertion.formats.common.summary import Summary
from assertion.formats.common.synonyms import fold

Cell = str | int | float | None
HEAD = 30  # rows in which the header is looked for
FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
NEEDS_QUOTES = re.compile(r'[,;\t|"\r\n]|^ ')  # LibreOffice can trim the spaces of an unquoted cell


class Row(NamedTuple):
    line: int  # where it starts; in a workbook, its row number
    cells: list[str]


class Dialect(NamedTuple):
    separator: str
    quoted: bool = True  # in a database's dump, a quotation mark is only a quotation mark
    padded: bool = False  # a space follows each separator


DIALECTS = [*map(Dialect, ",;\t|"), Dialect("\t", quoted=False), *(Dialect(each, padded=True) for each in ",;")]
FindHeader = Callable[[Sequence[Row]], tuple[int, int]]


def read_rows(
    table: StrPath | SourceFile,
    names: Collection[str] = (),
    *,
    headed: bool = False,
    sheet: str | None = None,
    summary: Summary | None = None,
) -> Generator[Row, None, None]:
    """Stream the rows that hold something, from delimited text, an Excel workbook or Parquet.

    `names` are column names that the header may have. They settle the separator, and whatever stands above the
    row with the most of them is a title, and is skipped. With none found, the rows start at the top, or
    if the table is known to be `headed`, at the first wide row.
    """
    if not isinstance(table, SourceFile):
        with Source(table) as source:
            if not source.single:
                raise InputError("expected one table, not a folder or zip", source.name)
            yield from read_rows(source.entries[0], names, headed=headed, sheet=sheet, summary=summary)
        return
    if parquet.is_parquet(table):
        yield from starmap(Row, parquet.rows(table))
        return
    find_header = partial(_header, keys={fold(name) for name in names}, headed=headed)
    if is_workbook(table):
        from assertion.formats.common.workbooks import sheet_rows

        def score(top: Iterator[tuple[int, list[str]]]) -> int | None:
            head = list(starmap(Row, islice(top, HEAD)))
            return find_header(head)[0] if head else None

        rows = (Row(*row) for row in sheet_rows(table, sheet, score, summary or Summary()))
    else:
        rows = _delimited(table, max(DIALECTS, key=lambda dialect: _fitness(table, dialect, find_header)))
    with closing(rows):
        head = list(islice(rows, HEAD))
        titles = find_header(head)[1]
        if summary:
            summary.count("Title rows above the header, left out", titles)
        yield from chain(head[titles:], rows)


def is_workbook(entry: SourceFile) -> bool:
    with entry.open() as stream:
        magic = stream.read(4)
    if magic == b"\xd0\xcf\x11\xe0":
        raise InputError("this is an old Office file, or has a password; save it as .xlsx or .csv", entry.label)
    return magic == b"PK\x03\x04"


def _header(head: Sequence[Row], keys: set[str], headed: bool) -> tuple[int, int]:
    """How many known names the likeliest header has, and its index."""
    widths = [sum(map(bool, row.cells)) for row in head]
    scores = []
    for index, row in enumerate(head):
        known = len({key for cell in row.cells if len(cell) < 200 for key in {column_key(cell), fold(cell)} & keys})
        # A data row may hold a known name too, such as "Report". Unlike a header, it is no wider than the rows above.
        like_data = index and max(widths[:index]) >= widths[index] and (known < 2 or any(map(str.isdigit, row.cells)))
        scores.append((0 if like_data else known, widths[index]))
    best, width = max(scores, default=(0, 0))
    if not head or not (best or headed):
        return 0, 0
    # A title such as "Notes" is a known name too, but it is narrower than the header.
    return best, next(index for index, score in enumerate(scores) if score[0] == best and score[1] * 2 > width)


def _fitness(entry: SourceFile, dialect: Dialect, find_header: FindHeader) -> tuple[int, bool, bool, float, int]:
    """How well a dialect reads the first rows."""
    head: list[Row] = []
    whole = False
    with closing(_delimited(entry, dialect)) as rows, suppress(InputError):
        head.extend(islice(rows, HEAD))
        whole = True
    known, titles = find_header(head)
    header = head[titles].cells if head else []
    # Stray quotation marks or leading spaces in the header mean that this dialect is the wrong one.
    quoted = not dialect.quoted and any(cell.startswith('"') for cell in header)
    padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    alike = sum(len(row.cells) == len(header) for row in head[titles:]) / max(len(head) - titles, 1)
    return known, len(header) > 1, whole and not quoted and not padded, alike, len(header)


def _delimited(entry: SourceFile, dialect: Dialect) -> Generator[Row, None, None]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.NOTE_CHARACTERS + 1))
    with closing(lines(entry)) as stream:
        reader = csv.reader(
            stream,
            delimiter=dialect.separator,
            quotechar='"' if dialect.quoted else None,
            skipinitialspace=dialect.padded,
            strict=True,
        )
        line = 1
        try:
            for cells in reader:
                is_hint = line == 1 and re.fullmatch("sep=.", dialect.separator.join(cells), re.IGNORECASE)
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


def _quoted(cell: Cell) -> str:
    """LibreOffice splits at commas, semicolons and tabs at once, and would run what follows one as a formula.

    The `csv` module can't quote for all three without also quoting empty cells, which a database then reads as text.
    """
    text = "" if cell is None else str(cell)
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def csv_chunks(
    rows: Iterable[Iterable[Cell]], separator: str = ",", *, bom: bool = True, guard: Callable[[Cell], Cell] = guard
) -> Iterator[bytes]:
    """CSV in UTF-8, a row at a time, with formulas guarded. Excel needs the byte order mark to read UTF-8."""
    yield "\ufeff".encode() * bom
    for row in rows:
        yield (separator.join([_quoted(guard(cell)) for cell in row]) + "\r\n").encode()


def csv_bytes(rows: Iterable[Iterable[Cell]], separator: str = ",", *, bom: bool = True) -> bytes:
    return b"".join(csv_chunks(rows, separator, bom=bom))
