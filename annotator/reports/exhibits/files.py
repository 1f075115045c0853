"""An exhibit as CSV, or as a download."""

import re
from collections.abc import Iterator

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from annotator.reports.exhibits.latex import as_latex, remark_latex
from annotator.reports.exhibits.svg import as_png, as_svg
from assertion.exhibits import Cell, Chart, Count, Exhibit, PValue, Remark, Table
from assertion.formats.common import tables
from assertion.stats import Estimate

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "tex": "application/x-tex; charset=utf-8",
    "svg": "image/svg+xml; charset=utf-8",
    "png": "image/png",
    "html": "text/html; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}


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


def attachment(content: bytes, name: str, suffix: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{name}.{suffix}") or ""
    return HttpResponse(content, MEDIA_TYPES[suffix], headers={"Content-Disposition": disposition})


def file_name(*words: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", " ".join(words).lower().replace("'", "")))


def download(exhibit: Exhibit, suffix: str, source: str) -> HttpResponse:
    """The file and its LaTeX label are named after the `source`, such as a release, and the exhibit's title."""
    if suffix not in exhibit.formats:
        raise Http404("It doesn't come in that format.")
    name = file_name(source, exhibit.title)
    if isinstance(exhibit, Remark):
        content = remark_latex(exhibit).encode()
    elif isinstance(exhibit, Chart) and suffix == "png":
        content = as_png(exhibit)
    elif isinstance(exhibit, Chart):
        content = as_svg(exhibit).encode() if suffix == "svg" else as_csv(exhibit.table())
    else:
        content = as_latex(exhibit, name).encode() if suffix == "tex" else as_csv(exhibit)
    return attachment(content, name, suffix)
