"""Show how a file would be read, so that the guesses can be corrected first."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from assertion.errors import InputError
from assertion.formats.common.faults import refusal
from assertion.formats.common.labels import IGNORE
from assertion.formats.common.options import ReadOptions
from assertion.formats.common.reading import checked_documents, open_reading
from assertion.formats.common.sources import StrPath
from assertion.formats.common.summary import Summary
from assertion.records import Document

PREVIEWED = 2_000
SHOWN = 5


@dataclass
class Preview:
    format: str | None = None  # None if it can't be told
    header: list[str] = field(default_factory=list)  # the columns to choose from, if the format has any
    columns: dict[str, str] = field(default_factory=dict)  # role -> column
    sheets: list[str] = field(default_factory=list)
    label_map: dict[str, str] = field(default_factory=dict)  # the file's label -> target
    unmapped: list[str] = field(default_factory=list)  # labels that the user must map
    label_counts: dict[str, int] = field(default_factory=dict)
    raters: list[str] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)  # the first few
    summary: Summary = field(default_factory=Summary)  # of as much as was read
    complete: bool = False  # whether that was all of it
    error: InputError | None = None  # what stops the import, apart from unmapped labels

    @property
    def ready(self) -> bool:
        return not self.error and not self.unmapped


def preview(
    path: StrPath,
    format: str | None = None,
    options: ReadOptions | None = None,
    limit: int | None = PREVIEWED,
    each: Callable[[Document], None] | None = None,
) -> Preview:
    """Read up to `limit` documents, and hand them to `each`. A fault is returned, with what is needed to correct it."""
    found = Preview()
    raters: dict[str | None, None] = {}
    reading = None
    try:
        with open_reading(path, format, options, found.summary) as reading:
            reading.limit = limit
            for document in islice(checked_documents(reading), limit):
                raters[document.rater] = None
                if each:
                    each(document)
                if len(found.documents) < SHOWN:
                    found.documents.append(document)
            found.complete = limit is None or found.summary.documents < limit
            if found.summary.refused:
                raise refusal(found.summary.faults, can_skip=True)
    except InputError as error:
        found.error = error
    found.format = found.summary.format
    found.raters = [rater for rater in raters if rater]
    if reading:
        found.header, found.columns, found.sheets = reading.header, reading.columns, reading.sheets
        found.label_map = {label: target for label, target in sorted(reading.labels.targets.items()) if target}
        found.unmapped = sorted(reading.labels.unmapped)
        found.label_counts = dict(reading.labels.counts)
        for name, count in reading.labels.missing(found.summary.mentions).items():
            found.label_map[f"{name}="], found.label_counts[f"{name}="] = IGNORE, count
    return found
