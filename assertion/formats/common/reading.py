"""Read any format, with the checks that all formats share."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import islice

from assertion.errors import InputError
from assertion.formats.common import limits
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.guessing import guess_format
from assertion.formats.common.labels import LabelMap
from assertion.formats.common.options import ReadOptions
from assertion.formats.common.registry import FORMATS, READABLE, module_of
from assertion.formats.common.sources import Source, StrPath
from assertion.formats.common.summary import Summary
from assertion.records import Document

LOOK_AHEAD = 2_000  # documents read past an unknown label, so that one question covers the others too


def read(
    path: StrPath, format: str | None = None, options: ReadOptions | None = None, summary: Summary | None = None
) -> Generator[Document, None, None]:
    """Stream the documents of a file, folder or zip: one for each note and rater.

    A fault raises InputError when it is reached, so keep nothing until the stream has ended.
    """
    with open_reading(path, format, options, summary) as reading:
        yield from mapped_documents(reading)


@contextmanager
def open_reading(
    path: StrPath, format: str | None = None, options: ReadOptions | None = None, summary: Summary | None = None
) -> Iterator[FileReading]:
    options, summary = options or ReadOptions(), summary or Summary()
    if format:
        module_of(format, READABLE)
    with Source(path, options.name) as source:
        summary.format = format = format or guess_format(source)
        entries = source.entries
        if not source.single:
            entries = [entry for entry in entries if entry.suffix in FORMATS[format].reads]
            if not entries:
                raise InputError(f"it holds no {' or '.join(FORMATS[format].reads)} files", source.name)
            for entry in source.entries:
                if entry.suffix not in FORMATS[format].reads and entry.suffix != ".conf":
                    summary.count(f"Files left out, since {format} doesn't use their kind ({entry.suffix[:12]})")
        yield FileReading(source, entries, options, summary, LabelMap(options.label_map, options.schema))


def mapped_documents(reading: FileReading) -> Iterator[Document]:
    """The documents, up to the first that has an unknown label."""
    documents = checked_documents(reading)
    for document in documents:
        if reading.labels.unmapped:
            try:
                for _ in islice(documents, LOOK_AHEAD):
                    pass
            except InputError:
                pass  # the first fault is the one to report
            break
        yield document
    if reading.labels.unmapped:
        raise reading.labels.question()


def checked_documents(reading: FileReading) -> Iterator[Document]:
    summary = reading.summary
    texts: dict[str, int] = {}
    marked: dict[tuple[str, str | None], int] = {}
    for document in module_of(summary.format or "", READABLE).read(reading):
        check(document)
        if texts.setdefault(document.id, hash(document.text)) != hash(document.text):
            raise InputError(f"the id “{document.id}” came before, with a different text", document.file, document.line)
        key = document.id, document.rater
        labels = hash(tuple((m.start, m.end, frozenset(m.labels().items())) for m in document.mentions or ()))
        if key in marked:
            if marked[key] != labels:
                cause = f"the id “{document.id}” came before, with other mentions and no other rater's name"
                raise InputError(cause, document.file, document.line)
            summary.count("Repeats of a note, left out")
            continue
        marked[key] = labels
        summary.documents += 1
        summary.mentions += len(document.mentions or ())
        summary.labelled.update(name for mention in document.mentions or () for name in mention.labels())
        summary.progress = reading.source.progress()
        yield document
    if not texts:
        raise InputError("it holds no notes", reading.source.name)
    for name, count in reading.labels.missing(summary.mentions).items():
        if name not in reading.options.schema.names:
            summary.count(f"Mentions with no {name}, which is left unlabelled unless you map “{name}=”", count)
    summary.progress = 1.0


def check(document: Document) -> Document:
    if not document.id.strip():
        raise InputError("the note's id is empty", document.file, document.line)
    if len(document.text) > limits.NOTE_CHARACTERS:
        cause = f"the note has {len(document.text):,} characters; the limit is {limits.NOTE_CHARACTERS:,}"
        raise InputError(cause, document.file, document.line)
    if document.meta and _too_deep(document.meta, limits.META_DEPTH):
        raise InputError(f"meta is nested over {limits.META_DEPTH} deep", document.file, document.line)
    return document


def _too_deep(value: object, room: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    return not room or any(_too_deep(item, room - 1) for item in (value.values() if isinstance(value, dict) else value))
