"""What a format's reader is given."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from assertion.errors import InputError
from assertion.formats.common.columns import made_up_id
from assertion.formats.common.faults import MOST_FAULTS
from assertion.formats.common.json_items import as_text
from assertion.formats.common.labels import Label, LabelMap
from assertion.formats.common.offsets import CODE_POINTS, OffsetUnit
from assertion.formats.common.options import ReadOptions
from assertion.formats.common.quotes import align_quotes, fits
from assertion.formats.common.raw_mentions import SKIPPED, RawMention, in_code_points, to_mentions
from assertion.formats.common.sources import Source, SourceFile
from assertion.formats.common.summary import Summary
from assertion.records import Document, Quote

UNKNOWN_ID = "no known note has that id"


@dataclass
class FileReading:
    source: Source
    entries: list[SourceFile]  # those of the format's kind
    options: ReadOptions
    summary: Summary
    labels: LabelMap
    limit: int | None = None  # how many documents will be read, if not all
    # What the reader found and chose, for the preview.
    header: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    _versions: dict[str, dict[int, int]] = field(default_factory=dict, init=False)

    @contextmanager
    def one_document(self, file: str | None, line: int | None = None, within: str = "") -> Iterator[None]:
        """A fault inside this block is recorded and loses only this document. Reading goes on."""
        try:
            yield
        except InputError as error:
            cause = f"{within}: {error.cause}" if within else error.cause
            self.add_fault(InputError(cause, error.file or file, error.line or line))

    def add_fault(self, fault: InputError) -> None:
        self.summary.refused = not self.options.skip_faulty
        if self.summary.refused and len(self.summary.faults) >= MOST_FAULTS:
            raise fault
        # a copy, so that its traceback can be freed
        self.summary.faults.append(InputError(fault.cause, fault.file, fault.line))

    def made_up_id(self, text: str, meta: Mapping[str, Any]) -> str:
        """An id from the text and the patient alone. Notes that share both, but differ otherwise, are numbered."""
        id = made_up_id(text, as_text(meta.get("patient")))
        versions = self._versions.setdefault(id, {})
        number = versions.setdefault(hash(repr(meta)), len(versions) + 1)
        return id if number == 1 else f"{id}-{number}"

    def marked(
        self, note: Document, raws: Sequence[RawMention], unit: OffsetUnit = CODE_POINTS, has_bom: bool = False
    ) -> Document:
        """The note with these annotations as its mentions."""
        resolved = [(raw, self.labels.resolve(raw.labels, note.file, raw.line)) for raw in raws]
        labels = [found for _, found in resolved if found is not None]
        self.summary.count(SKIPPED, len(raws) - len(labels))
        kept = [raw for raw, found in resolved if found is not None]
        placed, quotes = [], []
        for raw, found in zip(in_code_points(note.text, kept, unit, has_bom, self.summary), labels, strict=True):
            if self.options.from_system and raw.quote and not fits(note.text, raw.spans, raw.quote):
                quotes.append(Quote(raw.quote, found, raw.code or None))
            else:
                placed.append((raw, found))
        note.mentions = to_mentions(note.text, placed, self.summary, note.file)
        if quotes:
            note.mentions, note.unplaced = align_quotes(note.text, quotes, note.mentions, self.summary)
        return note

    def by_rater(
        self,
        note: Document,
        raws: Sequence[RawMention],
        unit: OffsetUnit = CODE_POINTS,
        raters: Sequence[str | None] = (),
        answers: Mapping[str | None, Iterable[Label]] | None = None,
        has_bom: bool = False,
    ) -> list[Document]:
        """The note once for each rater: those who marked or answered, and `raters`, who may have found nothing."""
        grouped: dict[str | None, list[RawMention]] = {rater: [] for rater in raters}
        for raw in raws:
            grouped.setdefault(raw.rater, []).append(raw)
        documents = []
        for rater in {**grouped, **(answers or {})}:
            given = self.labels.answers((answers or {}).get(rater, ()))
            own = replace(note, meta=dict(note.meta), rater=rater, answers=given)
            documents.append(self.marked(own, grouped[rater], unit, has_bom) if rater in grouped else own)
        return documents or [note]


def known_text(id: str, options: ReadOptions) -> str:
    """The text of a note that a file names by its id alone."""
    if options.text_of is None or (text := options.text_of(id)) is None:
        raise InputError(f"the file lacks the text of “{id[:80]}”, and {UNKNOWN_ID}")
    return text


@contextmanager
def place(file: str | None, line: int | None = None) -> Iterator[None]:
    """Say where an error arose, as far as it doesn't say so itself."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, error.file or file, error.line or line) from None
