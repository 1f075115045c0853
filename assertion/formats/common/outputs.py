"""Write any format. An output appears whole or not at all, and only its owner can read it."""

import os
import shutil
import sys
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from assertion.errors import InputError
from assertion.formats.common.registry import WRITABLE, module_of
from assertion.formats.common.sources import StrPath
from assertion.formats.common.summary import Summary
from assertion.records import Document
from assertion.schema import STANDARD, Schema

AddFile = Callable[[str, bytes], object]


@dataclass
class Output:
    """What a format's writer is given."""

    path: Path
    format: str
    summary: Summary
    schema: Schema

    @contextmanager
    def files(self) -> Iterator[AddFile]:
        """For a format of many files: a zip if the path ends in .zip or is a pipe, and otherwise a folder."""
        with (_zip if self.path.suffix.lower() == ".zip" or is_stream(self.path) else _folder)(self.path) as add:
            yield add


def is_stream(path: StrPath) -> bool:
    """Whether the path is a pipe or a device, which must be written to and never replaced."""
    path = Path(path)
    return str(path) in ("-", "/dev/stdout") or (path.exists() and not path.is_file() and not path.is_dir())


@contextmanager
def atomic_file(path: StrPath) -> Iterator[IO[bytes]]:
    """A stream whose bytes take the path's place only if the block ends well."""
    path = Path(path)
    if path.is_dir():
        raise InputError("this is a folder; give the output a file's name", str(path))
    if str(path) in ("-", "/dev/stdout"):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif is_stream(path):
        with path.open("wb") as device:
            yield device
    else:
        with _draft(path) as draft, open(draft, "wb", opener=_private) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def draft_prefix(path: StrPath) -> str:
    """How the name of the folder starts in which this output is written. The folder is beside the output."""
    return f".unfinished-{zlib.crc32(os.fsencode(Path(path).resolve().name)):08x}-"


def remove_drafts(path: StrPath) -> None:
    """Remove what a killed process wrote of this output, since that may hold notes."""
    for folder in Path(path).resolve().parent.glob(f"{draft_prefix(path)}*"):
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    target = path.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=draft_prefix(target), dir=target.parent)
    except OSError as error:
        raise InputError(f"can't be written: {error.strerror}", str(path)) from None
    with scratch as folder:
        draft = Path(folder, "draft")
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        if target.is_dir():
            target.rmdir()  # Windows won't replace even an empty folder
        draft.replace(target)


@contextmanager
def _zip(path: Path) -> Iterator[AddFile]:
    now = time.localtime()[:6]
    with atomic_file(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        yield lambda name, data: archive.writestr(zipfile.ZipInfo(name, now), data, zipfile.ZIP_DEFLATED, 1)


@contextmanager
def _folder(path: Path) -> Iterator[AddFile]:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError("this exists already; name a new or empty folder, or a .zip", str(path))
    with _draft(path) as draft:
        draft.mkdir(0o700)

        def add(name: str, data: bytes) -> None:
            if "/" in name:
                (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(data)

        yield add


def write(documents: Iterable[Document], path: StrPath, format: str = "jsonl", schema: Schema = STANDARD) -> Summary:
    """Stream documents to a path, which is left as it was if anything fails. Keep a note's raters next to each other.

    The summary's notes say what the format couldn't hold.
    """
    summary = Summary(format)
    module_of(format, WRITABLE).write(_counted(documents, summary), Output(Path(path), format, summary, schema))
    summary.progress = 1.0
    return summary


def _counted(documents: Iterable[Document], summary: Summary) -> Iterator[Document]:
    for document in documents:
        summary.documents += 1
        summary.mentions += len(document.mentions or ())
        if summary.format != "jsonl":
            explained = sum(1 for mention in document.mentions or () if mention.cues or mention.confidence)
            summary.count("Mentions written without their cues and confidence, which only jsonl holds", explained)
            summary.count(
                "Quotes that are not in their note, left out since only jsonl holds them", len(document.unplaced)
            )
        yield document
