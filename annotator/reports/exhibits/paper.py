"""What LaTeX and Word share: a table's caption, cells and notes, in pieces that fit a page at a readable size."""

import re
from collections.abc import Iterator
from dataclasses import replace
from textwrap import wrap
from typing import NamedTuple

from django.utils.text import capfirst

from assertion.exhibits import Cell, Chart, Table
from assertion.stats import Estimate

SHORTEST_LINE, LONGEST_LINE = 12, 24  # in characters: the least room for a column's name; where a cell wraps
GUTTER = 2


class GridCell(NamedTuple):
    """A cell as it is printed."""

    lines: list[str]
    mark: str = ""  # its footnote's number
    below: tuple[str, ...] = ()  # further lines, for its interval and n

    @property
    def width(self) -> int:
        return max(map(len, [*self.lines, *self.below])) + GUTTER

    @property
    def height(self) -> int:
        return len(self.lines) + len(self.below)


Grid = list[list[GridCell]]  # the first row names the columns


def caption(exhibit: Table | Chart) -> str:
    """Any “Table 3.” is dropped from the title, since the document numbers its own tables."""
    return f"{re.sub(r'^Table [0-9]+[.] ', '', exhibit.title).rstrip('.?')}. {exhibit.meaning}"


def notes(table: Table) -> list[tuple[str, str]]:
    """The notes under a table, each as its footnote number (or an empty string) and its text."""
    general = ["Brackets hold 95% confidence intervals."] * _has_estimates(table) + list(table.notes)
    numbered = [(str(number), f"{capfirst(reason)}.") for reason, number in table.footnotes.items()]
    return [("", note) for note in general] + numbered


def fitted(table: Table, width: int) -> Table:
    """Add the table's n, and swap its rows and columns if it then needs fewer `pieces`."""
    table = table.with_sizes()
    if not _has_estimates(table):  # the caption of a table of counts may say what its rows and columns are
        return table
    names = [", ".join(map(table.value, row[: table.headings])) for row in table.rows]
    rows = [*zip(table.columns, *table.rows, strict=True)][table.headings :]
    swapped = replace(table, columns=["", *names], rows=rows, headings=1)
    return min(table, swapped, key=lambda each: len([*pieces(each, width)]))


def _has_estimates(table: Table) -> bool:
    return any(isinstance(cell, Estimate) for row in table.rows for cell in row)


def pieces(table: Table, width: int) -> Iterator[Grid]:
    """Its columns, in as few pieces of `width` characters as will do. Each piece repeats the rows' headings."""
    grid = _grid(table, stacked=False)
    if sum(widths(grid)) > width:
        grid = _grid(table, stacked=True)
    sizes = widths(grid)
    fewest = len(_blocks(sizes, table.headings, width))
    # Even out the pieces' widths without adding a piece, so that the last is not left with one column.
    evened = (_blocks(sizes, table.headings, narrower) for narrower in range(width + 1))
    for block in next(blocks for blocks in evened if len(blocks) == fewest):
        filled = (row for row in grid[1:] if any(row[index].lines[0] for index in block))
        yield [[row[index] for index in (*range(table.headings), *block)] for row in (grid[0], *filled)]


def widths(grid: Grid) -> list[int]:
    return [max(entry.width for entry in column) for column in zip(*grid, strict=True)]


def _blocks(sizes: list[int], headings: int, width: int) -> list[list[int]]:
    blocks: list[list[int]] = [[]]
    for index in range(headings, len(sizes)):
        if blocks[-1] and sum(sizes[each] for each in (*range(headings), *blocks[-1], index)) > width:
            blocks.append([])
        blocks[-1].append(index)
    return blocks


def _grid(table: Table, *, stacked: bool) -> Grid:
    """A stacked interval goes under its value, and not beside it."""
    signed = any(isinstance(cell, Estimate) and (cell.low or 0) < 0 for row in table.rows for cell in row)
    rows = [[_entry(table, cell, signed=signed, stacked=stacked) for cell in row] for row in table.rows]
    sizes = widths([[GridCell([" " * SHORTEST_LINE])] * len(table.columns), *rows])
    return [[GridCell(wrap(name, size) or [""]) for name, size in zip(table.columns, sizes, strict=True)], *rows]


def without_repeats(grid: Grid, headings: int) -> Iterator[list[GridCell]]:
    """Blank out each row heading that repeats the one above it."""
    for above, row in zip([None, *grid], grid, strict=False):
        same = next((index for index in range(headings - 1) if not above or above[index] != row[index]), headings - 1)
        yield [GridCell([""])] * same + row[same:]


def _entry(table: Table, cell: Cell, *, signed: bool, stacked: bool) -> GridCell:
    text = table.value(cell)
    if isinstance(cell, str):
        return GridCell(wrap(text, LONGEST_LINE) or [""])
    text = text.replace("-", "−")
    if not isinstance(cell, Estimate):
        return GridCell([text])
    size = (table.size(cell),) if table.size(cell) else ()
    if cell.reason:
        return GridCell([text], str(table.footnotes[cell.reason]), size)
    interval = f"({table.interval(cell)})".replace("-", "−").replace(" to ", " to " if signed else "–")
    return GridCell([text], below=(interval, *size)) if stacked else GridCell([f"{text} {interval}"], below=size)
