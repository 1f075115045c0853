"""Excel workbooks, a row at a time in both directions."""

import re
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import IO, Any

import xlsxwriter
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from assertion.errors import InputError
from assertion.formats.common import limits
from assertion.formats.common.archives import open_zip
from assertion.formats.common.cell_text import cell_text
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.formats.common.xml_items import stream_elements

SheetRow = tuple[int, list[str]]  # its number, and its cells
CELL_CHARACTERS = 32_767
ROWS = 1_048_576
MEASURED_ROWS = 100  # columns are made wide enough for this many of the first rows
WIDEST_COLUMN = 60  # characters
MAIN = f"{{{SHEET_MAIN_NS}}}"
STREAMED = re.compile(r"worksheets/[^/]*$|sharedStrings", re.IGNORECASE)
MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']""")

# openpyxl warns of styles and extensions that it drops, which have no bearing on the cells.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


class _Reader(ExcelReader):
    """openpyxl's own reading of the shared strings spoils a note that holds an escape, such as _x000D_."""

    file: str

    def read_strings(self) -> None:
        if part := self.package.find(SHARED_STRINGS):  # type: ignore[no-untyped-call]
            with self.archive.open(part.PartName[1:]) as stream:
                for item in stream_elements(stream, self.file, MAIN + "sst", MAIN + "si"):
                    # rPh is a Japanese reading aid
                    runs = (run for run in item.iter(MAIN + "t") if run.getparent().tag != MAIN + "rPh")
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
        for number, cells in _filled_down(_rows(chosen, entry), _merged_ranges(chosen)):
            full = sum(len(cell.encode("utf-16-le")) == 2 * CELL_CHARACTERS for cell in cells if len(cell) > 16_000)
            summary.count(f"Cells of exactly {CELL_CHARACTERS:,} characters, which Excel has probably cut short", full)
            yield number, cells


def _rows(sheet: Any, entry: SourceFile) -> Iterator[SheetRow]:
    # `iter_rows` pads a row out to its last formatted cell, and so takes 18 s over 10,000 empty ones.
    book = sheet.parent
    dates = {"epoch": book.epoch, "date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
    with sheet._get_source() as source:
        for number, found in WorkSheetParser(source, sheet._shared_strings, data_only=True, **dates).parse():
            if number > ROWS:
                raise InputError(f"the sheet has over {ROWS:,} rows, which Excel doesn't allow", entry.label)
            texts = {c["column"]: cell_text(ReadOnlyCell(sheet, **c)) for c in found if c["value"] is not None}
            if any(text.strip() for text in texts.values()):
                yield number, [texts.get(column, "") for column in range(1, max(texts) + 1)]


def _merged_ranges(sheet: Any) -> dict[int, dict[int, int]]:
    """The last row of each merged range, by its first row and column. The file lists them after all the rows."""
    ranges: dict[int, dict[int, int]] = {}
    with sheet._get_source() as source:
        block = b""
        while more := source.read(limits.MB):
            block = block[-60:] + more
            for reference in MERGED.findall(block):
                column, top, _, bottom = range_boundaries(reference.decode())
                ranges.setdefault(top or 0, {})[(column or 1) - 1] = bottom or 0
    return ranges


def _filled_down(rows: Iterable[SheetRow], ranges: dict[int, dict[int, int]]) -> Iterator[SheetRow]:
    """A merged cell, such as a patient's beside several notes, belongs to each of its rows."""
    carried: dict[int, tuple[str, int]] = {}  # by column: the text, and its last row
    for number, cells in rows:
        carried = {column: each for column, each in carried.items() if each[1] >= number}
        for column, (text, _) in carried.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        carried |= {column: (cells[column], last) for column, last in ranges.get(number, {}).items() if cells[column:]}
        yield number, cells


def write_workbook(stream: IO[bytes], rows: Iterable[Sequence[str | float | None]], scratch: Path | None) -> None:
    """Every string is stored as a string, so none can run as a formula.

    The rows wait in the folder `scratch`, or else in memory, and never in the system's temporary folder.
    """
    options = {"constant_memory": True, "tmpdir": scratch} if scratch else {"in_memory": True}
    with xlsxwriter.Workbook(stream, {**options, "use_zip64": True}) as workbook:
        sheet = workbook.add_worksheet("Mentions")
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, workbook.add_format({"bold": True}))
        rows = iter(rows)
        first = list(islice(rows, MEASURED_ROWS))  # XlsxWriter's autofit needs every row in memory
        for column, cells in enumerate(zip_longest(*first)):
            sheet.set_column(column, column, min(max(len(str(cell or "")) for cell in cells) + 2, WIDEST_COLUMN))
        for number, row in enumerate(chain(first, rows)):
            if number == ROWS:
                raise InputError(f"a sheet holds only {ROWS:,} rows; export as csv")
            for column, cell in enumerate(row):
                if isinstance(cell, int | float):
                    sheet.write_number(number, column, cell)
                elif cell and len(cell) > CELL_CHARACTERS:
                    cause = f"“{row[0]}” is too long for Excel, whose cells hold {CELL_CHARACTERS:,} characters"
                    raise InputError(f"{cause}; export as csv")
                elif cell and cell.startswith("<r>") and cell.endswith("</r>"):
                    # XlsxWriter would take this for its own markup, and write it unescaped.
                    sheet.write_rich_string(number, column, cell[0], cell[1], cell[2:])
                elif cell:
                    sheet.write_string(number, column, cell)
