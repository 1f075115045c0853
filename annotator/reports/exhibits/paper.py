"""What LaTeX and Word share: a table's caption, cells and notes, in pieces that fit a page at a readable size."""

import re
from collections.abc import Iterator
from textwrap import wrap
from typing import NamedTuple

from django.utils.text import capfirst

from assertion.exhibits import Cell, Table
from assertion.stats import Estimate

LONGEST_LINE = 24  # characters, beyond which a cell's words wrap
GUTTER = 2


class Entry(NamedTuple):
    """A cell as it is printed."""

    lines: list[str]
    mark: str = ""  # its footnote's number
    interval: str = ""

    @property
    def width(self) -> int:
        return max(map(len, [*self.lines, self.interval])) + GUTTER

    @property
    def height(self) -> int:
        return len(self.lines) + bool(self.interval)


Grid = list[list[Entry]]  # the first row names the columns


def caption(table: Table) -> str:
    """Without a number of its own, since the document numbers its tables."""
    return f"{re.sub(r'^Table [0-9]+[.] ', '', table.title).rstrip('.?')}. {table.meaning}"


def notes(table: Table) -> list[tuple[str, str]]:
    """Each with its footnote's number, if it has one."""
    estimated = any(isinstance(cell, Estimate) for row in table.rows for cell in row)
    general = ["Brackets hold 95% confidence intervals."] * estimated + list(table.notes)
    numbered = [(str(number), f"{capfirst(reason)}.") for reason, number in table.footnotes.items()]
    return [("", note) for note in general] + numbered


def pieces(table: Table, width: int) -> Iterator[Grid]:
    """Its columns, as many at a time as fit in `width` characters. Each piece repeats the rows' headings."""
    table = table.with_sizes()
    signed = any(isinstance(cell, Estimate) and (cell.low or 0) < 0 for row in table.rows for cell in row)
    rows = [[_entry(table, cell, signed) for cell in row] for row in table.rows]
    widths = [max((row[index].width for row in rows), default=0) for index in range(len(table.columns))]
    names = [Entry(wrap(name, max(size, 12)) or [""]) for name, size in zip(table.columns, widths, strict=True)]
    widths = [max(size, name.width) for size, name in zip(widths, names, strict=True)]
    headings = list(range(table.headings))
    blocks: list[list[int]] = [[]]
    for index in range(table.headings, len(widths)):
        if blocks[-1] and sum(widths[each] for each in (*headings, *blocks[-1], index)) > width:
            blocks.append([])
        blocks[-1].append(index)
    for block in blocks:
        filled = (row for row in rows if any(row[index].lines[0] for index in block))
        yield [[row[index] for index in headings + block] for row in (names, *filled)]


def without_repeats(grid: Grid, headings: int) -> Iterator[list[Entry]]:
    """A heading that the row above has too is left blank."""
    for above, row in zip([None, *grid], grid, strict=False):
        same = next((index for index in range(headings - 1) if not above or above[index] != row[index]), headings - 1)
        yield [Entry([""])] * same + row[same:]


def _entry(table: Table, cell: Cell, signed: bool) -> Entry:
    text = table.value(cell)
    if isinstance(cell, str):
        return Entry(wrap(text, LONGEST_LINE) or [""])
    if not isinstance(cell, Estimate):
        return Entry([text.replace("-", "−")])
    interval = table.interval(cell).replace("-", "−").replace(" to ", " to " if signed else "–")
    mark = str(table.footnotes[cell.reason]) if cell.reason else ""
    return Entry([text.replace("-", "−")], mark, interval and f"({interval})")
