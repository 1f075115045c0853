"""The tables and charts that figures are shown in, and how they are written as JSON and as plain text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from itertools import groupby
from textwrap import fill
from typing import Any, ClassVar, NamedTuple

from assertion.stats import Estimate

TEXT_WIDTH = 110


class Count(NamedTuple):
    """A number of mentions, with the query that lists them."""

    value: int
    query: Mapping[str, str]


class PValue(float):
    """A p-value, which is written to three decimal places or as “< 0.001”."""

    def __str__(self) -> str:
        return "< 0.001" if self < 0.001 else f"{self:.3f}"


Cell = str | int | float | Estimate | Count | None  # None is a cell that does not apply


@dataclass(frozen=True)
class Titled:
    """What every exhibit has. In a paper, its title and meaning make up the caption."""

    key: str  # its id in URLs and on the page
    title: str
    meaning: str
    _: KW_ONLY
    advice: str = ""  # shown on pages, and left out of downloads
    folded: bool = False  # a page shows only its title, until that is clicked


@dataclass(frozen=True)
class Table(Titled):
    """The first `headings` columns name the row. Shares are written as percentages if `percent` is set."""

    formats: ClassVar[tuple[str, ...]] = ("csv", "tex")

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    headings: int = 1
    notes: Sequence[str] = ()
    percent: bool = False
    places: int = 3

    def number(self, value: float) -> str:
        text = f"{100 * value:.2f}" if self.percent else f"{value:,.{self.places}f}"
        return text.lstrip("-") if not text.strip("-0.") else text

    def interval(self, estimate: Estimate) -> str:
        if estimate.low is None or estimate.high is None:
            return ""
        return f"{self.number(estimate.low)} to {self.number(estimate.high)}"

    def value(self, cell: Cell) -> str:
        """A cell's text, without the interval, n and footnote that an estimate also has."""
        if isinstance(cell, Estimate):
            return "undefined" if cell.value is None else self.number(cell.value)
        if isinstance(cell, Count):
            return f"{cell.value:,}"
        if isinstance(cell, PValue):
            return str(cell)
        if isinstance(cell, int):
            return f"{cell:,}"
        return self.number(cell) if isinstance(cell, float) else cell or ""

    def size(self, estimate: Estimate) -> str:
        """Its n, to print in its cell. Empty if `with_sizes` or the table's own counts give n."""
        return f"n = {estimate.n:,}" if estimate.value is not None and self._sized_by_cell else ""

    @cached_property
    def _sized_by_cell(self) -> bool:
        counted = any(isinstance(cell, int | Count) for row in self.rows for cell in row)
        return not (counted or _sizes(self.rows) or _sizes([*zip(*self.rows, strict=True)]))

    @cached_property
    def footnotes(self) -> dict[str, int]:
        """Each reason for a missing value or interval, with its number."""
        reasons = (cell.reason for row in self.rows for cell in row if isinstance(cell, Estimate) and cell.reason)
        return {reason: number for number, reason in enumerate(dict.fromkeys(reasons), 1)}

    def with_sizes(self) -> "Table":
        """Add a column for n if each row's estimates share one n, or else a row for n if each column's do.

        No column is added if every row already shows its n as a count.
        """
        if by_row := _sizes(self.rows):
            counts = ([each.value if isinstance(each, Count) else each for each in row] for row in self.rows)
            if all(n is None or n in row for n, row in zip(by_row, counts, strict=True)):
                return self
            rows = [[*row, n] for row, n in zip(self.rows, by_row, strict=True)]
            return replace(self, columns=[*self.columns, "n"], rows=rows)
        if by_column := _sizes([*zip(*self.rows, strict=True)]):
            return replace(self, rows=[*self.rows, ["n", *by_column[1:]]])
        return self

    def lines(self) -> Iterator[tuple[int, Sequence[Cell]]]:
        """For each row: how many of its leading headings repeat the row above, and the row itself."""
        above: Sequence[Cell] = ()
        for row in self.rows:
            same = 0
            while above and same < self.headings - 1 and row[same] == above[same]:
                same += 1
            yield same, row
            above = row


def _sizes(lines: Sequence[Sequence[Cell]]) -> list[int | None]:
    """The n that each line's estimates share. Empty if they differ in any line, or if there are no estimates."""
    sizes = [{cell.n for cell in line if isinstance(cell, Estimate) and cell.value is not None} for line in lines]
    return [min(each, default=None) for each in sizes] if max(map(len, sizes), default=0) == 1 else []


class Point(NamedTuple):
    group: str  # a heading over neighbouring points, or empty
    label: str
    estimate: Estimate
    secondary: bool = False  # a variant of the point above, drawn hollow


@dataclass(frozen=True)
class Chart(Titled):
    """Estimates and their intervals, one above another on a common axis."""

    formats: ClassVar[tuple[str, ...]] = ("png", "svg", "csv")

    axis: str
    points: Sequence[Point] = field(default_factory=list)
    differences: bool = False  # the axis then shows zero, and need not reach 1

    def table(self) -> Table:
        rows: list[list[Cell]] = []
        primary = ""
        for point in self.points:
            primary = primary if point.secondary else point.label
            rows.append([point.group, f"{primary}, {point.label}" if point.secondary else primary, point.estimate])
        return Table(self.key, self.title, self.meaning, ["Group", "Row", self.axis], rows, headings=2)


@dataclass(frozen=True)
class Remark(Titled):
    """A finding in words, or what to do to get figures where there are none."""

    empty: bool = False
    formats: tuple[str, ...] = ()


Exhibit = Table | Chart | Remark


def as_json(exhibit: Exhibit) -> dict[str, Any]:
    """Shares are given from 0 to 1, even if the table prints percentages."""

    def cell_json(cell: Cell) -> Any:
        if isinstance(cell, Count):
            return {"count": cell.value, "query": dict(cell.query)}
        if isinstance(cell, PValue):
            return float(cell)
        return cell.to_json() if isinstance(cell, Estimate) else cell

    data: dict[str, Any] = {
        "kind": type(exhibit).__name__.lower(),
        "key": exhibit.key,
        "title": exhibit.title,
        "meaning": exhibit.meaning,
        "advice": exhibit.advice,
        "folded": exhibit.folded,
        "formats": list(exhibit.formats),
    }
    if isinstance(exhibit, Remark):
        return data
    table = exhibit.table() if isinstance(exhibit, Chart) else exhibit
    rows = [[cell_json(cell) for cell in row] for row in table.rows]
    return {**data, "columns": list(table.columns), "rows": rows, "notes": list(table.notes)}


def _chart_lines(chart: Chart) -> Iterator[str]:
    width = max((len(point.label) for point in chart.points), default=0)
    for group, points in groupby(chart.points, lambda point: point.group):
        yield from [f"  {group}"] * bool(group)
        yield from (f"    {point.label:{width}}  {point.estimate}" for point in points)


def as_text(exhibit: Exhibit) -> str:
    heading = [exhibit.title, *(fill(paragraph, TEXT_WIDTH) for paragraph in exhibit.meaning.split("\n\n"))]
    if isinstance(exhibit, Remark):
        return "\n".join(heading)
    if isinstance(exhibit, Chart):
        return "\n".join([*heading, *_chart_lines(exhibit)])
    table = exhibit.with_sizes()

    def cell_lines(cell: Cell) -> tuple[str, str, str]:
        if not isinstance(cell, Estimate):
            return table.value(cell), "", ""
        mark = f" [{table.footnotes[cell.reason]}]" if cell.reason else ""
        return table.value(cell) + mark, table.interval(cell), table.size(cell)

    grid = [list(table.columns)]
    for same, row in table.lines():
        cells = map(cell_lines, [*[None] * same, *row[same:]])
        grid += [list(line) for line in zip(*cells, strict=True) if any(line)]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    grid.insert(1, ["-" * width for width in widths])
    body = ["  " + "  ".join(map(str.ljust, line, widths)).rstrip() for line in grid]
    undefined = {
        cell.reason for row in exhibit.rows for cell in row if isinstance(cell, Estimate) and cell.value is None
    }
    notes = list(exhibit.notes)
    for reason, number in exhibit.footnotes.items():
        notes.append(f"[{number}] undefined because {reason}" if reason in undefined else f"[{number}] {reason}")
    wrapped = [fill(note, TEXT_WIDTH, initial_indent="  ", subsequent_indent="  ") for note in notes]
    return "\n".join([*heading, "", *body, *wrapped])
