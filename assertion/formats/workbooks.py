"""Excel workbooks, a row at a time in both directions."""

import datetime
import re
import tempfile
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import openpyxl
import xlsxwriter
from openpyxl.utils.escape import unescape

from assertion.errors import InputError
from assertion.formats import limits
from assertion.formats.archives import open_zip
from assertion.formats.sources import Entry
from assertion.formats.summary import Summary
from assertion.formats.tables import HEAD, Cell, Row

CELL_CHARACTERS = 32_767
ROWS = 1_048_576

# openpyxl warns of styles and extensions that it drops, which have no bearing on the cells.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


@contextmanager
def _workbook(entry: Entry) -> Iterator[Any]:
    with entry.open() as stream:
        parts = open_zip(stream, entry.label, limits.WORKBOOK_BYTES).infolist()
        if sum(part.file_size for part in parts if "worksheets/" not in part.filename) > limits.WORKBOOK_HELD_BYTES:
            most = limits.WORKBOOK_HELD_BYTES // limits.MB
            raise InputError(f"the workbook holds over {most} MB of text; save it as CSV", entry.label)
        try:
            yield openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        except InputError:
            raise
        except Exception:  # openpyxl passes on whatever a damaged part happens to raise
            raise InputError("this is not an Excel workbook, or it is damaged", entry.label) from None


def sheet_rows(
    entry: Entry, name: str | None, score: Callable[[list[Row]], int], summary: Summary
) -> Generator[Row, None, None]:
    """The rows of the named sheet, or else of the first visible one whose top rows score best."""
    with _workbook(entry) as workbook:
        sheets = workbook.worksheets
        entry.sheets = [sheet.title for sheet in sheets]
        if name:
            chosen = next((sheet for sheet in sheets if sheet.title.casefold() == name.casefold()), None)
            if chosen is None:
                raise InputError(f"there is no sheet “{name}”, only {', '.join(entry.sheets)}", entry.label)
        else:
            heads = {sheet: head for sheet in sheets if (head := list(islice(_rows(sheet, entry), HEAD)))}
            if not heads:
                return
            chosen = max(heads, key=lambda sheet: (sheet.sheet_state == "visible", score(heads[sheet])))
            summary.count(f"Sheets other than “{chosen.title}”, left out", len(heads) - 1)
        yield from _rows(chosen, entry)


def _rows(sheet: Any, entry: Entry) -> Iterator[Row]:
    sheet.reset_dimensions()  # many programs state them wrongly
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > ROWS:
            raise InputError(f"the sheet has over {ROWS:,} rows, which Excel doesn't allow", entry.label)
        cells = [_text(cell) for cell in row]
        if any(cell and not cell.isspace() for cell in cells):
            yield Row(number, cells)


def _text(cell: Any) -> str:
    """A cell as it shows on screen."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return str(unescape(value)) if "_x" in value else value
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if type(value) in (int, float) and value == int(value):
        # An id such as 007 is often the number 7 in the format 000.
        return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
    return str(value)


def write_workbook(stream: IO[bytes], rows: Iterable[Iterable[Cell]], summary: Summary) -> None:
    """Every string is stored as a string, so none can run as a formula."""
    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        with xlsxwriter.Workbook(stream, options) as workbook:
            sheet = workbook.add_worksheet("Mentions")
            sheet.freeze_panes(1, 0)
            for number, row in enumerate(rows):
                if number == ROWS:
                    raise InputError(f"a sheet holds only {ROWS:,} rows; export as csv")
                for column, cell in enumerate(row):
                    if isinstance(cell, int | float):
                        sheet.write_number(number, column, cell)
                    elif cell and len(cell) > CELL_CHARACTERS:
                        summary.count(f"Cells left empty, since Excel holds only {CELL_CHARACTERS:,} characters in one")
                    elif cell and cell.startswith("<r>") and cell.endswith("</r>"):
                        # XlsxWriter would take this for its own markup, and write it unescaped.
                        sheet.write_rich_string(number, column, cell[0], cell[1], cell[2:])
                    elif cell:
                        sheet.write_string(number, column, cell)
