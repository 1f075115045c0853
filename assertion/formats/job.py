"""What a format's reader is given."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from assertion.errors import InputError
from assertion.formats.labels import LabelMap
from assertion.formats.marks import Mark, to_mentions
from assertion.formats.offsets import CODE_POINTS, Unit
from assertion.formats.options import ReadOptions
from assertion.formats.sources import Entry, Source
from assertion.formats.summary import Summary
from assertion.records import Document, Mention


@dataclass
class Job:
    source: Source
    entries: list[Entry]  # those of the format's kind
    options: ReadOptions
    summary: Summary
    labels: LabelMap
    # What the reader found and chose, for the preview.
    header: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)

    def mentions(self, text: str, marks: Sequence[Mark], file: str | None, unit: Unit = CODE_POINTS) -> list[Mention]:
        return to_mentions(text, marks, self.labels, self.summary, file, unit)

    def by_rater(
        self, note: Document, marks: Sequence[Mark], unit: Unit = CODE_POINTS, raters: Sequence[str | None] = ()
    ) -> Iterator[Document]:
        """The note once for each rater: those who marked something, and `raters`, who may have found nothing."""
        grouped: dict[str | None, list[Mark]] = {rater: [] for rater in raters}
        for mark in marks:
            grouped.setdefault(mark.rater, []).append(mark)
        for rater, own in grouped.items():
            mentions = self.mentions(note.text, own, note.file, unit)
            yield replace(note, meta=dict(note.meta), mentions=mentions, rater=rater)
        if not grouped:
            yield note


@contextmanager
def place(file: str | None, line: int | None = None, within: str = "") -> Iterator[None]:
    """Say where an error arose, as far as it doesn't say so itself."""
    try:
        yield
    except InputError as error:
        cause = f"{within}: {error.cause}" if within else error.cause
        raise InputError(cause, error.file or file, error.line or line) from None
