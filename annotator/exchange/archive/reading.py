"""Opening an archive, checking that it is whole, and streaming its rows."""

import hashlib
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, cast

import orjson

from annotator.exchange.archive.people import Person
from annotator.exchange.archive.tables import FORMAT, MANIFEST, VERSION, archived_tables, columns, name_of
from annotator.studies.ownership import ModelClass
from assertion import InputError
from assertion.formats.common.archives import DAMAGE, open_zip

MAX_MANIFEST_BYTES = 10_000_000
MAX_ROW_BYTES = 400_000_000  # a vocabulary of five million terms is one row
MAX_UNPACKED_BYTES = 100_000_000_000
MAX_PEOPLE = 5_000
LATER = "a later release of Pertinent wrote it. Upgrade this server first."


class TableListing(NamedTuple):
    """What the manifest says of a table."""

    columns: list[str]
    rows: int
    sha256: str


class Archive:
    def __init__(self, files: zipfile.ZipFile, file_name: str) -> None:
        self.files, self.file_name = files, file_name
        manifest = self._manifest()
        try:
            self.version = manifest["version"]
            if self.version > VERSION:
                raise InputError(LATER, file_name)
            self.name = str(manifest["name"])
            self.people = [Person(int(each["id"]), str(each["name"]), str(each["mark"])) for each in manifest["people"]]
            listed = {
                name: TableListing(list(map(str, each["columns"])), int(each["rows"]), str(each["sha256"]))
                for name, each in manifest["tables"].items()
            }
        except InputError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError):
            raise self.damaged(f"{MANIFEST} is incomplete") from None
        if self.version == 1 and "study" in listed:
            listed["study"].columns[:] = [
                "unapplied" if name == "reshaping" else name for name in listed["study"].columns
            ]
        self.tables = {model: listed[name_of(model)] for model in archived_tables() if name_of(model) in listed}
        unknown_columns = any(set(table.columns) - columns(model).keys() for model, table in self.tables.items())
        if unknown_columns or len(self.tables) < len(listed):
            raise InputError(LATER, file_name)
        if len(self.people) > MAX_PEOPLE:
            raise InputError(f"it has over {MAX_PEOPLE:,} people, which is the limit.", file_name)
        if {*files.namelist()} != {MANIFEST, *(f"{name}.jsonl" for name in listed)}:
            raise self.damaged("it doesn't hold the files that its manifest lists")
        if "study" not in listed or listed["study"].rows != 1:
            raise self.damaged("it must hold one study")

    def _manifest(self) -> dict[str, Any]:
        if MANIFEST in self.files.namelist() and self.files.getinfo(MANIFEST).file_size <= MAX_MANIFEST_BYTES:
            try:
                manifest = orjson.loads(self.files.read(MANIFEST))
            except orjson.JSONDecodeError:
                raise self.damaged(f"{MANIFEST} is not JSON") from None
            if isinstance(manifest, dict) and manifest.get("format") == FORMAT:
                return manifest
        raise InputError("this is not a study archive. Notes and labels are imported into a study.", self.file_name)

    def damaged(self, cause: str) -> InputError:
        return InputError(f"the archive is damaged: {cause}.", self.file_name)

    def verify(self) -> None:
        for model, listed in self.tables.items():
            digest, rows = hashlib.sha256(), 0
            with self.files.open(f"{name_of(model)}.jsonl") as entry:
                while block := entry.read(2**20):
                    digest.update(block)
                    rows += block.count(b"\n")
            if (digest.hexdigest(), rows) != (listed.sha256, listed.rows):
                raise self.damaged(f"{name_of(model)}.jsonl is not as it was written")

    def lines(self, model: ModelClass) -> Iterator[bytes]:
        with self.files.open(f"{name_of(model)}.jsonl") as entry:
            buffered = io.BufferedReader(cast(io.RawIOBase, entry), 2**20)  # zipfile's own readline is slow
            while line := buffered.readline(MAX_ROW_BYTES):
                if not line.endswith(b"\n"):
                    raise self.damaged(f"a row of {name_of(model)}.jsonl is cut short, or over {MAX_ROW_BYTES:,} bytes")
                yield line


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", str(path)) from None
    with stream:
        try:
            yield Archive(open_zip(stream, path.name, MAX_UNPACKED_BYTES), path.name)
        except DAMAGE:
            raise InputError("the archive is damaged: it can't be unpacked.", path.name) from None
