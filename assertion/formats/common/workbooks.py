"""Excel workbooks, a row at a time in both directions."""

import datetime
import re
import tempfile
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import xlsxwriter
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from assertion.errors import InputError
from assertion.formats.common import limits
from assertion.formats.common.archives import open_zip
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.formats.common.xml_items import stream_elements

SheetRow = tuple[int, list[str]]  # its number, and its cells
CELL_CHARACTERS = 32_767
ROWS = 1_048_576
MAIN = f"{{{SHEET_MAIN_NS}}}"
STREAMED = re.compile(r"worksheets/[^/]*$|sharedStrings", re.IGNORECASE)

# openpyxl warns of styles and extensions that it drops, which have no bearing on the cells.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


class _Reader(ExcelReader):
    """openpyxl's own reading of the shared strings spoils a note that holds an escape, such as _x000D_."""

    file: str

    def read_strings(self) -> None:
        if part := self.package.find(SHARED_STRINGS):  # type: ignore[no-untyped-call]
            with self.archive.open(part.PartName[1:]) as stream:
                for item in stream_elements(stream, self.file, MAIN + "sst", MAIN + "si"):
                    runs = (run for run in item.iter(MAIN + "t") if run.getparent().tag != MAIN + "rPh")  # not ruby
                    self.shared_strings.append("".join(run.text or "" for run in runs))


@contextmanager
def _workbook(entry: SourceFile) -> Iterator[Any]:
    with entry.open() as stream:
        for part in open_zip(stream, entry.label, limits.WORKBOOK_BYTES).infolist():
            if part.file_size > limits.RECORD_BYTES and not STREAMED.search(part.filename):
                raise InputError(f"a part of the workbook is over {limits.RECORD_BYTES // limits.MB} MB", entry.label)
        try:
            reader = _Reader(stream, read_only=True, data_only=True, keep_links=False)
            reader.file = entry.label
            reader.read()
            yield reader.wb
        except InputError:
            raise
        except Exception:  # openpyxl passes on whatever a damaged part happens to raise
            raise InputError("this is not an Excel workbook, or it is damaged", entry.label) from None


def sheet_rows(
    entry: SourceFile, name: str | None, score: Callable[[Iterator[SheetRow]], int | None], summary: Summary
) -> Generator[SheetRow, None, None]:
    """The rows of the named sheet, or else of the first visible one that scores best. An empty one scores None."""
    with _workbook(entry) as workbook:
        sheets = workbook.worksheets
        entry.sheets = [sheet.title for sheet in sheets]
        if name:
            chosen = next((sheet for sheet in sheets if sheet.title.casefold() == name.casefold()), None)
            if chosen is None:
                raise InputError(f"there is no sheet “{name}”, only {', '.join(entry.sheets)}", entry.label)
        else:
            scores = {sheet: found for sheet in sheets if (found := score(_rows(sheet, entry))) is not None}
            if not scores:
                return
            chosen = max(scores, key=lambda sheet: (sheet.sheet_state == "visible", scores[sheet]))
            summary.count(f"Sheets other than “{chosen.title}”, left out", len(scores) - 1)
        yield from _rows(chosen, entry)


def _rows(sheet: Any, entry: SourceFile) -> Iterator[SheetRow]:
    sheet.reset_dimensions()  # many programs state them wrongly
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > ROWS:
            raise InputError(f"the sheet has over {ROWS:,} rows, which Excel doesn't allow", entry.label)
        cells = [_text(cell) for cell in row]
        if any(cell and not cell.isspace() for cell in cells):
            yield number, cells


def _text(cell: Any) -> str:
    """A cell as it shows on screen."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        # An emoji may be escaped as two halves, which UTF-16 joins.
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace") if "_x" in value else value
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if type(value) in (int, float) and value == int(value):
        # An id such as 007 is often the number 7 in the format 000.
        return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
    return str(value)


def write_workbook(stream: IO[bytes], rows: Iterable[Iterable[str | float | None]], summary: Summary) -> None:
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
