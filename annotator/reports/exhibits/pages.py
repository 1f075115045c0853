"""An exhibit as HTML, for templates/reports/exhibit.html."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from html import escape
from typing import Any

from django.utils.safestring import SafeString

from annotator.reports.exhibits.svg import as_svg
from assertion.exhibits import Cell, Chart, Count, Exhibit, Table
from assertion.stats import Estimate

FORMAT_NAMES = {"csv": "CSV", "tex": "LaTeX", "png": "PNG", "svg": "SVG"}

FileUrl = Callable[[str, str], str]  # from an exhibit's key and a suffix
CountUrl = Callable[[Mapping[str, str]], str]  # from a count's query


def present(exhibit: Exhibit, file_url: FileUrl | None = None, count_url: CountUrl | None = None) -> dict[str, Any]:
    """What reports/exhibit.html takes as `shown`. Links need `file_url` or `count_url`."""
    shown: dict[str, Any] = {"exhibit": exhibit}
    if file_url:
        shown["files"] = [(FORMAT_NAMES[suffix], file_url(exhibit.key, suffix)) for suffix in exhibit.formats]
    if isinstance(exhibit, Chart):
        shown["svg"] = as_svg(exhibit) + as_svg(exhibit, narrow=True)  # the style sheet shows one of them
    if isinstance(exhibit, Table):
        table = shown["exhibit"] = exhibit.with_sizes()
        shown["body"] = SafeString("".join(_row(table, *line, count_url) for line in table.lines()))
    return shown


def explained_once(exhibits: Iterable[Exhibit]) -> Iterator[Exhibit]:
    """A note is not repeated once it has appeared under a table that is open."""
    seen: set[str] = set()
    for each in exhibits:
        if isinstance(each, Table):
            yield replace(each, notes=[note for note in each.notes if note not in seen])
            seen.update(() if each.folded else each.notes)
        else:
            yield each


def _row(table: Table, same: int, row: Any, count_url: CountUrl | None) -> str:
    # A repeated heading is kept for screen readers.
    headings = [
        f'<th scope="row"><span class="unseen">{text}</span></th>' if index < same else f'<th scope="row">{text}</th>'
        for index, text in enumerate(escape(table.value(cell)) for cell in row[: table.headings])
    ]
    cells = [f'<td class="number">{_cell(table, cell, count_url)}</td>' for cell in row[table.headings :]]
    kind = ' class="continued"' if same else ""
    return f"<tr{kind}>{''.join(headings + cells)}</tr>"


def _cell(table: Table, cell: Cell, count_url: CountUrl | None) -> str:
    value = escape(table.value(cell))
    if isinstance(cell, Count) and cell.value and count_url:
        return f'<a href="{escape(count_url(cell.query))}">{value}</a>'
    if not isinstance(cell, Estimate):
        return value
    mark = f"<sup>{table.footnotes[cell.reason]}</sup>" if cell.reason else ""
    if cell.value is None:
        return f'<span class="undefined" title="{escape(str(cell.reason))}">{value}{mark}</span>'
    below = filter(None, [table.interval(cell), table.size(cell)])
    return f"<b>{value}</b>{mark}" + "".join(f' <span class="bounds">{line}</span>' for line in below)
