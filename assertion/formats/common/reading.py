"""Read any format, with the checks that all formats share."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import chain, islice

from assertion.errors import InputError
from assertion.formats.common import limits
from assertion.formats.common.faults import refusal
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.flags import survey_flags
from assertion.formats.common.guessing import guess_format
from assertion.formats.common.json_items import exact
from assertion.formats.common.labels import LabelMap
from assertion.formats.common.options import ReadOptions
from assertion.formats.common.registry import FORMATS, READABLE, module_of
from assertion.formats.common.repeats import Repeats, signature
from assertion.formats.common.sources import Source, StrPath
from assertion.formats.common.summary import Summary
from assertion.records import Document

LOOK_AHEAD = 2_000  # documents to read after an unknown label, so that the user is asked about all of them at once
SETTINGS = (".conf", ".dtd")  # of other tools; they hold no notes


def read(
    path: StrPath, format: str | None = None, options: ReadOptions | None = None, summary: Summary | None = None
) -> Generator[Document, None, None]:
    """Stream the documents of a file, folder or zip: one for each note and rater.

    Faults raise one InputError at the end, so keep nothing until the stream has ended.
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
                if entry.suffix not in FORMATS[format].reads and entry.suffix not in SETTINGS:
                    summary.unread_files.append(entry.name)
                    summary.count(f"Files left out, since {format} doesn't use their kind ({entry.suffix[:12]})")
        yield FileReading(source, entries, options, summary, LabelMap(options.label_map, options.schema, summary))


def mapped_documents(reading: FileReading) -> Iterator[Document]:
    """The documents, up to the first that has an unknown label or a fault."""
    documents = checked_documents(reading)
    for document in documents:
        if reading.labels.unmapped:
            try:
                for _ in islice(documents, LOOK_AHEAD):
                    pass
            except InputError:
                pass  # the first fault is the one to report
            break
        if not reading.summary.refused:
            yield document
    if reading.labels.unmapped:
        raise reading.labels.question()


def checked_documents(reading: FileReading) -> Iterator[Document]:
    """The documents that have no fault. The faults are raised together at the end, unless the user skips them."""
    summary = reading.summary
    try:
        for document in _distinct_documents(reading):
            summary.documents += 1
            summary.mentions += len(document.mentions or ())
            summary.progress = reading.source.progress()
            yield document
    except InputError as error:
        raise refusal([*summary.faults, error], can_skip=False) from None
    if summary.refused or (summary.faults and not summary.documents):
        raise refusal(summary.faults, can_skip=summary.documents > 0)
    if not summary.documents:
        raise InputError("it holds no notes", reading.source.name)
    reading.labels.summarise()
    summary.progress = 1.0


def _distinct_documents(reading: FileReading) -> Iterator[Document]:
    summary, format = reading.summary, reading.summary.format or ""
    module = module_of(format, READABLE)
    if FORMATS[format].has_flags:
        survey_flags(reading, module.read)
    repeats = Repeats()
    for document in module.read(reading):
        try:
            is_repeat = repeats.is_repeat(signature(check(document)), document.file)
        except InputError as error:
            reading.add_fault(error)
            continue
        if is_repeat:
            summary.count(Repeats.LEFT_OUT)
            continue
        for name in chain(document.answers, *(mention.labels() for mention in document.mentions or ())):
            summary.labelled[name] += 1
        yield document


def check(document: Document) -> Document:
    if not document.id.strip():
        raise InputError("the note's id is empty", document.file, document.line)
    if len(document.text) > limits.NOTE_CHARACTERS:
        cause = f"the note has {len(document.text):,} characters; the limit is {limits.NOTE_CHARACTERS:,}"
        raise InputError(cause, document.file, document.line)
    try:
        document.meta = exact(document.meta, limits.META_DEPTH)
    except RecursionError:
        raise InputError(f"meta is nested over {limits.META_DEPTH} deep", document.file, document.line) from None
    return document
