"""An exhibit as CSV, JSON, plain text or a download."""

from collections.abc import Iterator

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from annotator.reports.exhibits.latex import as_latex
from annotator.reports.exhibits.svg import as_svg
from assertion.exhibits import Cell, Chart, Count, Exhibit, PValue, Remark, Table
from assertion.formats.common import tables
from assertion.stats import Estimate

MEDIA_TYPES = {"csv": "text/csv", "tex": "application/x-tex", "svg": "image/svg+xml", "html": "text/html"}


def as_csv(table: Table) -> bytes:
    """Unrounded. A column of estimates becomes one each for the value, its bounds, its n and any note."""
    wide = [any(isinstance(row[index], Estimate) for row in table.rows) for index in range(len(table.columns))]
    parts = ["", " low", " high", " n", " note"] if table.footnotes else ["", " low", " high", " n"]
    scale = 100 if table.percent else 1

    def spread(cell: Cell, is_wide: bool) -> Iterator[tables.Cell]:
        if isinstance(cell, Estimate):
            yield from (None if end is None else end * scale for end in (cell.value, cell.low, cell.high))
            yield from [cell.n, cell.reason][: len(parts) - 3]
        else:
            if isinstance(cell, float):
                cell = cell * (1 if isinstance(cell, PValue) else scale)
            yield cell.value if isinstance(cell, Count) else cell
            yield from [None] * (len(parts) - 1) * is_wide

    header = [
        name + part for name, is_wide in zip(table.columns, wide, strict=True) for part in parts[: 1 + 4 * is_wide]
    ]
    rows = [[part for pair in zip(row, wide, strict=True) for part in spread(*pair)] for row in table.rows]
    return tables.csv_bytes([header, *rows])


def as_file(exhibit: Exhibit, suffix: str) -> bytes:
    """In one of the exhibit's `formats`."""
    if isinstance(exhibit, Remark) or suffix not in exhibit.formats:
        raise Http404("It doesn't come in that format.")
    if isinstance(exhibit, Chart):
        return as_svg(exhibit).encode() if suffix == "svg" else as_csv(exhibit.table())
    return as_latex(exhibit).encode() if suffix == "tex" else as_csv(exhibit)


def attachment(content: bytes, name: str, suffix: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{name}.{suffix}") or ""
    return HttpResponse(content, f"{MEDIA_TYPES[suffix]}; charset=utf-8", headers={"Content-Disposition": disposition})


def download(exhibit: Exhibit, suffix: str) -> HttpResponse:
    return attachment(as_file(exhibit, suffix), exhibit.key, suffix)
