"""For formats with a file a note: how paths become ids, raters and patients, and back.

A file's name can't hold every id, nor any `meta`, so our exports carry a manifest that other tools ignore.
"""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import orjson

from assertion.errors import InputError
from assertion.formats.common.decoding import lines
from assertion.formats.common.file_reading import FileReading, place
from assertion.formats.common.json_items import as_text, member, parse_line
from assertion.formats.common.outputs import AddFile, Output
from assertion.formats.common.sources import MANIFEST, SourceFile
from assertion.records import Document

VERSION = 1
FOLDER = "folder"  # the one "column" that these formats have
PLAIN_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)\b)[a-z0-9][\w.\-]{0,99}(?<!\.)", re.IGNORECASE | re.ASCII)


class NoteNamer:
    """Gives each file its id, patient and rater. With `text_of`, top folders with the same texts are raters."""

    def __init__(
        self, reading: FileReading, notes: Sequence[SourceFile], text_of: Callable[[SourceFile], str] | None = None
    ) -> None:
        self.labels = reading.labels
        self.listed = {path: line for entry in reading.source.manifests for path, line in _read_manifest(entry)}
        chosen = reading.options.columns
        # If each rater's folder is a copy of one of our exports, each folder has its own manifest.
        if any("/" in entry.name for entry in notes) and all("/" in entry.name for entry in reading.source.manifests):
            reading.header = [FOLDER]
            reading.columns = {role: FOLDER for role in ("patient", "rater") if chosen.get(role, "").lower() == FOLDER}
            if text_of and "rater" not in chosen and not reading.columns and share_notes(notes, text_of):
                reading.columns["rater"] = FOLDER
        self.roles = reading.columns

    def note(self, entry: SourceFile, text: str, path: str | None = None) -> Document:
        path = path or entry.stem
        folder, slash, rest = path.partition("/")
        note = Document(rest if slash and "rater" in self.roles else path, text, file=entry.label)
        if path in self.listed:
            record = orjson.loads(self.listed[path])
            note.id, note.meta, note.rater = record["id"], record.get("meta") or {}, record.get("rater")
            note.mentions = [] if record.get("marked") else None
            note.answers = self.labels.answers((q, as_text(a)) for q, a in member(record, "answers", dict).items())
        if slash and "patient" in self.roles:
            note.meta["patient"] = folder
        if slash and "rater" in self.roles:
            note.rater = folder
        return note

    def in_order(self, notes: Sequence[SourceFile]) -> list[SourceFile]:
        """The files in the order in which they were exported, with each note's raters together."""
        places = {path: number for number, path in enumerate(self.listed)}
        ordered = sorted(notes, key=lambda entry: places.get(entry.stem, len(places)))
        if "rater" in self.roles:
            first: dict[str, int] = {}
            ordered.sort(key=lambda entry: first.setdefault(entry.name.partition("/")[2], len(first)))
        return ordered


def share_notes(notes: Sequence[SourceFile], text_of: Callable[[SourceFile], str], separator: str = "/") -> bool:
    """Whether two files that differ only in their top folder, or prefix, have the same text. The first pair decides."""
    first: dict[str, SourceFile] = {}
    for entry in notes:
        name = entry.name.partition(separator)[2]
        if name and first.setdefault(name, entry) is not entry:
            with suppress(InputError):  # it is reported when that note is read
                return text_of(first[name]) == text_of(entry)
    return False


def _read_manifest(entry: SourceFile) -> Iterator[tuple[str, str]]:
    """Each note's path and its line of the manifest. The line stays unparsed, which takes far less memory."""
    for number, line in enumerate(lines(entry), 1):
        if line.isspace():
            continue
        record = parse_line(line, number, entry.label)
        with place(entry.label, number):
            member(record, "id", str, required=True)
            member(record, "meta", dict)
            member(record, "rater", str)
            if record.get("version") != VERSION:
                raise InputError("a later release wrote this export; upgrade to read it")
            path = member(record, "path", str, required=True)
        yield entry.name.removesuffix(MANIFEST) + path, line


class NoteFiles:
    """Writes a note's files under a name that is safe on every system, in its rater's folder."""

    def __init__(self, add: AddFile, output: Output) -> None:
        self.add, self.summary = add, output.summary
        self.manifest = bytearray()
        self.taken: set[str] = set()
        self.folders: dict[str, str] = {}

    def write(self, document: Document, texts: dict[str, str]) -> None:
        """`texts` has each file's content under its suffix."""
        folder = ""
        if document.rater:
            if document.rater not in self.folders:
                self.folders[document.rater] = self._free("", document.rater) + "/"
            folder = self.folders[document.rater]
        path = self._free(folder, document.id)
        if path != folder + document.id:
            self.summary.count(f"Notes whose id can't be a file's name, and is kept only in {MANIFEST}")
        if document.meta:
            self.summary.count(f"Notes whose meta, such as the patient, is kept only in {MANIFEST}")
        for suffix, text in texts.items():
            if "\0" in text:
                raise InputError(f"the note “{document.id}” has a NUL character, which a text file can't hold")
            # A reader drops the first byte order mark, so a text that starts with one needs another.
            self.add(path + suffix, text.encode("utf-8-sig" if text.startswith("\ufeff") else "utf-8"))
        record = {"version": VERSION, "path": path, "id": document.id, "meta": document.meta, "rater": document.rater}
        if document.answers:
            self.summary.count(f"Notes whose answers to questions are kept only in {MANIFEST}")
        work = {"marked": document.mentions is not None, "answers": document.answers}
        self.manifest += orjson.dumps(record | work) + b"\n"

    def _free(self, folder: str, name: str) -> str:
        path = folder + name
        if not PLAIN_NAME.fullmatch(name):
            plain = re.sub(r"[^A-Za-z0-9]+", "_", name)[:60].strip("_") or "note"
            path = f"{folder}{plain}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        if path.lower() in self.taken:  # Windows and macOS ignore letter case
            path += f"~{len(self.taken)}"
        self.taken.add(path.lower())
        return path


@contextmanager
def note_files(output: Output) -> Iterator[NoteFiles]:
    with output.files() as add:
        files = NoteFiles(add, output)
        yield files
        add(MANIFEST, bytes(files.manifest))
