"""A file, a folder and a zip all look the same to a reader: a list of entries."""

import os
import re
import stat
import sys
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from assertion.errors import InputError
from assertion.formats.common import limits
from assertion.formats.common.archives import DAMAGE, member_name, open_zip
from assertion.formats.common.pipes import PipeCopy

StrPath = str | os.PathLike[str]
CLUTTER = re.compile(r"\..*|~\$.*|__MACOSX|thumbs\.db|desktop\.ini", re.IGNORECASE)
MANIFEST = ".pertinent-manifest"


@dataclass(slots=True, eq=False)
class SourceFile:
    """One file of a source."""

    source: "Source"
    name: str  # its path within the source, with forward slashes
    size: int
    location: str | zipfile.ZipInfo | PipeCopy
    encoding: str | None = None
    sheets: Sequence[str] = ()  # of a workbook, once it has been read
    has_bom: bool = False  # of a text, once it has been read
    opened: bool = False

    @property
    def label(self) -> str:
        """How messages name it."""
        return self.name if self.source.single else f"{self.source.name}/{self.name}"

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.name)[1].lower()  # noqa: PTH122 (pathlib is slow over 200,000 names)

    @property
    def stem(self) -> str:
        """Its path without the suffix."""
        return self.name[: len(self.name) - len(self.suffix)]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.raw() as stream, self.source.following(self, stream):
                yield stream
        except DAMAGE:
            raise InputError("the zip is damaged here", self.label) from None

    def raw(self) -> IO[bytes]:
        """Opened without counting towards the progress."""
        try:
            if isinstance(self.location, str):
                return open(self.location, "rb")  # noqa: PTH123
            if isinstance(self.location, PipeCopy):
                return self.location.open()
            assert self.source.archive
            return self.source.archive.open(self.location)
        except OSError as error:
            raise InputError(f"can't be read: {error.strerror}", self.label) from None

    def read(self) -> bytes:
        if self.size > limits.RECORD_BYTES:
            raise InputError(f"the file is over {limits.RECORD_BYTES // limits.MB} MB, the limit for one", self.label)
        with self.open() as stream:
            return stream.read(self.size)


class Source:
    """What the user pointed at. Use it in a `with` statement."""

    def __init__(self, path: StrPath, name: str | None = None) -> None:
        self.path = Path(path)
        self.name = name or _clean(Path(os.path.abspath(path)).name)  # noqa: PTH100 (a link keeps its own name)
        self.single = self._piped = False
        self.archive: zipfile.ZipFile | None = None
        self.entries: list[SourceFile] = []
        self.manifests: list[SourceFile] = []
        self._stack = ExitStack()
        self._total = self._opened = 0
        self._streams: dict[IO[bytes], int] = {}  # those that are open, with their sizes

    def __enter__(self) -> "Source":
        with ExitStack() as self._stack:
            try:
                found = self._list()
            except OSError as error:
                raise InputError(f"can't be read: {error.strerror}", str(error.filename or self.path)) from None
            self._stack = self._stack.pop_all()
        for entry in sorted(found, key=_natural_order):
            (self.manifests if entry.name.endswith(MANIFEST) and not self.single else self.entries).append(entry)
        self._total = sum(entry.size for entry in found)
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def with_siblings(self, suffixes: Sequence[str]) -> list[SourceFile]:
        """For a single file: the files beside it that have its name and one of these suffixes."""
        paths = [path for suffix in suffixes if self._is_sibling(path := self.path.with_suffix(suffix))]
        stem = self.entries[0].stem
        return [SourceFile(self, stem + path.suffix, path.stat().st_size, str(path)) for path in paths] or self.entries

    def settings(self, name: str) -> list[SourceFile]:
        """Another tool's files of this name: within a folder or zip, or beside a single file."""
        if not self.single:
            return [entry for entry in self.entries if entry.name.rpartition("/")[2] == name]
        path = self.path.with_name(name)
        return [SourceFile(self, name, path.stat().st_size, str(path))] if self._is_sibling(path) else []

    def _is_sibling(self, path: Path) -> bool:
        return not self._piped and path.is_file()

    @contextmanager
    def following(self, entry: SourceFile, stream: IO[bytes]) -> Iterator[None]:
        self._opened += 0 if entry.opened else entry.size
        entry.opened = True
        self._streams[stream] = entry.size
        try:
            yield
        finally:
            del self._streams[stream]

    def rewind(self) -> None:
        """Start the progress again, after a first pass over the files."""
        self._opened = 0
        for entry in self.entries:
            entry.opened = False

    def progress(self) -> float:
        """The share of the source's bytes that have been read."""
        unread = 0
        for stream, size in self._streams.items():
            unread = max(unread, size - stream.tell())
        return min(1.0, (self._opened - unread) / (self._total or 1))

    def _list(self) -> list[SourceFile]:
        if self.path.is_dir():
            return self._list_folder()
        if str(self.path) == "-":
            self.name = "standard input"
            whole = self._copy_of(sys.stdin.buffer)
        elif stat.S_ISREG(self.path.stat().st_mode):
            whole = SourceFile(self, self.name, self.path.stat().st_size, str(self.path))
        else:
            whole = self._copy_of(self._stack.enter_context(self.path.open("rb")))
        self.single = not self.name.lower().endswith(".zip")
        return [whole] if self.single else self._list_zip(whole)

    def _copy_of(self, pipe: IO[bytes]) -> SourceFile:
        self._piped, copy = True, self._stack.enter_context(closing(PipeCopy(pipe)))
        return SourceFile(self, self.name, copy.size, copy)

    def _list_folder(self) -> list[SourceFile]:
        entries: list[SourceFile] = []
        folders = [(str(self.path), "")]
        while folders:
            folder, prefix = folders.pop()
            self._check_depth(prefix)
            with os.scandir(folder) as children:
                for child in children:
                    name = prefix + _clean(child.name)
                    if _is_clutter(child.name):
                        continue
                    if child.is_dir():
                        folders.append((child.path, name + "/"))
                    elif child.is_file():
                        entries.append(SourceFile(self, name, child.stat().st_size, child.path))
            if len(entries) + len(folders) > limits.FILES:
                raise InputError(f"the folder holds over {limits.FILES:,} files, which is the limit", self.name)
        return entries

    def _list_zip(self, whole: SourceFile) -> list[SourceFile]:
        self.archive = open_zip(self._stack.enter_context(whole.raw()), self.name)
        entries = []
        for member in self.archive.infolist():
            name = _clean(member_name(member)).removeprefix("./")
            parts = name.split("/")
            if name.startswith("/") or ".." in parts or stat.S_ISLNK(member.external_attr >> 16):
                raise InputError(f"the entry “{name[:80]}” is a link, or points outside the zip", self.name)
            self._check_depth(name)
            if parts[-1] and not any(map(_is_clutter, parts)):
                entries.append(SourceFile(self, name, member.file_size, member))
        # Zipping a folder puts its name before every file's. Drop it, so that the zip gives the same ids as the folder.
        tops = {"".join(entry.name.partition("/")[:2]) for entry in entries}
        if len(tops) == 1 and (top := tops.pop()).endswith("/"):
            for entry in entries:
                entry.name = entry.name.removeprefix(top)
        return entries

    def _check_depth(self, name: str) -> None:
        if name.count("/") > limits.FOLDER_DEPTH:
            raise InputError(f"folders are nested over {limits.FOLDER_DEPTH} deep, which is the limit", self.name)


def _clean(name: str) -> str:
    """The name as composed Unicode. A Mac stores accents apart from their letters, and Linux allows any bytes."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _is_clutter(name: str) -> bool:
    return name != MANIFEST and CLUTTER.fullmatch(name) is not None


def _natural_order(entry: SourceFile) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(12), entry.name) + entry.name
