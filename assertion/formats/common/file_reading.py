"""What a format's reader is given."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from assertion.errors import InputError
from assertion.formats.common.labels import LabelMap
from assertion.formats.common.offsets import CODE_POINTS, OffsetUnit
from assertion.formats.common.options import ReadOptions
from assertion.formats.common.raw_mentions import RawMention, to_mentions
from assertion.formats.common.sources import Source, SourceFile
from assertion.formats.common.summary import Summary
from assertion.records import Document, Mention


@dataclass
class FileReading:
    source: Source
    entries: list[SourceFile]  # those of the format's kind
    options: ReadOptions
    summary: Summary
    labels: LabelMap
    # What the reader found and chose, for the preview.
    header: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)

    def mentions(
        self, text: str, raws: Sequence[RawMention], file: str | None, unit: OffsetUnit = CODE_POINTS
    ) -> list[Mention]:
        return to_mentions(text, raws, self.labels, self.summary, file, unit)

    def by_rater(
        self,
        note: Document,
        raws: Sequence[RawMention],
        unit: OffsetUnit = CODE_POINTS,
        raters: Sequence[str | None] = (),
    ) -> Iterator[Document]:
        """The note once for each rater: those who marked something, and `raters`, who may have found nothing."""
        grouped: dict[str | None, list[RawMention]] = {rater: [] for rater in raters}
        for raw in raws:
            grouped.setdefault(raw.rater, []).append(raw)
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
