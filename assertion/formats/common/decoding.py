"""Bytes to text: UTF-8, UTF-16 with its byte order mark, or Windows-1252. Line ends are never changed."""

import codecs
import io
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from assertion.errors import InputError
from assertion.formats.common import limits
from assertion.formats.common.sources import SourceFile

BLOCK = 1 << 18
NOT_TEXT = "this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8"
HAS_NUL = "this is not text: it has a NUL character, as a binary file or UTF-16 without its mark does"


def _encoding_of(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # These options judge by what decodes, not by how the text looks. By default a short "38°" is read as Chinese.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
    ).best()
    if match is None:
        return None
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def _refuse_mixture(lines: Iterable[bytes], file: str | None) -> None:
    """Refuse UTF-8 that has a stray byte. It would pass for Windows-1252, and every accent would be garbled."""
    stray, has_utf_8 = None, False
    for number, line in enumerate(lines, 1):
        if not line.isascii():
            readable = line.decode(errors="ignore")
            has_utf_8 = has_utf_8 or not readable.isascii()
            stray = stray or (number if len(readable.encode()) < len(line) else None)
            if stray and has_utf_8:
                cause = "the file is in UTF-8, but a character on this line is not; type it again, and save as UTF-8"
                raise InputError(cause, file, stray)


def decode(data: bytes, file: str | None = None) -> str:
    """The text of a whole file, without its byte order mark. `file` names it in an error."""
    encoding = _encoding_of(data)
    if encoding in (None, "cp1252"):
        _refuse_mixture(io.BytesIO(data), file)
    if not encoding:
        raise InputError(NOT_TEXT, file)
    text = data.decode(encoding)
    if "\0" in text:
        raise InputError(HAS_NUL, file, text.count("\n", 0, text.index("\0")) + 1)
    return text


def _sample(entry: SourceFile) -> bytes:
    """The first stretch of a file that is not ASCII, cut between characters. It may lie far down."""
    with entry.open() as stream:
        while block := stream.read(BLOCK):
            if not block.isascii():
                if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                    return block[:2]  # the mark is enough, and a longer cut could split a character
                return block + stream.readline(limits.RECORD_BYTES)
    return b""


def _byte_lines(entry: SourceFile) -> Iterator[bytes]:
    with entry.open() as stream:
        yield from iter(lambda: stream.readline(limits.RECORD_BYTES), b"")


@contextmanager
def open_text(entry: SourceFile) -> Iterator[TextIO]:
    """A file of any size as a stream of text."""
    if not entry.encoding:
        encoding = _encoding_of(_sample(entry))
        if encoding in (None, "cp1252"):
            _refuse_mixture(_byte_lines(entry), entry.label)
        if not encoding:
            raise InputError(NOT_TEXT, entry.label)
        entry.encoding = encoding
    with entry.open() as stream:
        try:
            yield io.TextIOWrapper(stream, entry.encoding, newline="")
        except UnicodeError:
            if entry.encoding == "utf_8_sig":
                _refuse_mixture(_byte_lines(entry), entry.label)
            raise InputError("the file mixes encodings or is cut short; save it as UTF-8", entry.label) from None


def lines(entry: SourceFile) -> Generator[str, None, None]:
    """A file's lines, each with its ending."""
    with open_text(entry) as stream:
        number = 0
        while line := stream.readline(limits.RECORD_BYTES):
            number += 1
            if len(line) == limits.RECORD_BYTES:
                raise InputError(f"the line is over {limits.RECORD_BYTES // limits.MB} MB", entry.label, number)
            if "\0" in line:
                raise InputError(HAS_NUL, entry.label, number)
            yield line


def read_text(entry: SourceFile) -> str:
    """A small file's text."""
    data = entry.read()
    entry.has_bom = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return decode(data, entry.label)
