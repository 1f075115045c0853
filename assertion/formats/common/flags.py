"""Find a file's flags, such as "Negated", before reading it: a mention that lacks the flag then gets the default."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from assertion.errors import InputError
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.labels import LabelMap
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.formats.common.synonyms import FLAGS
from assertion.records import Document

BLOCK = 1 << 20
# How JSON and XML name a field, once their spaces and punctuation are taken out.
AS_NAME = b'"%s":', b'%s="', b'key="%s"', b'id="%s"', b'name":"%s"'


def survey_flags(reading: FileReading, read: Callable[[FileReading], Iterator[Document]]) -> None:
    """Read the source once, just to learn its flags. This is skipped if a quick search finds no flag's name in it."""
    names = FLAGS | {name for name, _ in reading.labels.chosen}
    if any(_has_name(entry, names, reading.limit) for entry in reading.entries):
        summary = Summary()
        labels = LabelMap(reading.options.label_map, reading.options.schema, summary)
        with suppress(InputError):  # the real reading reports it
            for _ in islice(read(replace(reading, summary=summary, labels=labels)), reading.limit):
                pass
        reading.labels.learn_flags(labels.met)
    reading.source.rewind()


def _has_name(entry: SourceFile, names: set[str], limit: int | None) -> bool:
    if limit or entry.suffix == ".zip":  # a preview is cheap to read twice, and a packed file can't be searched
        return True
    with entry.open() as stream:
        block = b""
        while more := stream.read(BLOCK):
            block = block[-80:] + more.lower().translate(None, b"\0\t\r\n _-.").replace(b"'", b'"')  # NUL, for UTF-16
            if any(form % name in block for name in map(str.encode, names) if name in block for form in AS_NAME):
                return True
    return False
