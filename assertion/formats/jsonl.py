"""The exchange format: JSON Lines, a document a line."""

from collections.abc import Generator, Iterable, Iterator
from typing import Any

import orjson

from assertion.errors import InputError
from assertion.formats.common.columns import choose_columns
from assertion.formats.common.decoding import lines
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.json_items import identifier, items, opening, parse_line
from assertion.formats.common.labels import LabelMap
from assertion.formats.common.outputs import Output, atomic_file
from assertion.formats.common.raw_mentions import SKIPPED, offset, span_fault
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.records import Cue, Document, Mention

ROLES = ("id", "text", "patient", "rater")


class Parser:
    """Turns one file's records into documents. It pickles, so that workers can parse their own lines."""

    def __init__(self, reading: FileReading, entry: SourceFile, first: Any) -> None:
        reading.labels.use_synonyms = False  # the format is ours, so any other word is a question for the user
        self.labels: LabelMap = reading.labels
        self.summary: Summary = reading.summary
        self.file, self.values = entry.label, reading.options.schema.values
        reading.header = [key for key in first if key not in ("meta", "mentions")] if isinstance(first, dict) else []
        reading.columns = choose_columns(
            reading.header, ROLES, reading.options.columns, preferred={role: role for role in ROLES}
        )
        chosen = reading.options.columns
        self.patient_field = chosen.get("patient") if "patient" not in reading.columns else None  # then it is in meta
        self.id, self.text, self.patient, self.rater = (
            reading.columns.get(role, chosen.get(role, role)) for role in ROLES
        )
        self.known = {self.id, self.text, self.patient, self.rater, "meta", "mentions"}

    def document(self, record: Any, line: int | None, spans_only: bool = False) -> Document:
        try:
            return self._document(record, line, spans_only)
        except InputError as error:
            raise InputError(error.cause, self.file, line) from None

    def _document(self, record: Any, line: int | None, spans_only: bool) -> Document:
        if not isinstance(record, dict):
            raise InputError("a document must be a JSON object with “id” and “text”")
        text, meta, listed = record.get(self.text), record.get("meta"), record.get("mentions")
        if not isinstance(text, str):
            raise InputError(f"“{self.text}” is missing, or is not a string")
        if not isinstance(meta, dict | None):
            raise InputError("“meta” must be an object")
        if not isinstance(listed, list | None):
            raise InputError("“mentions” must be a list")
        meta = meta or {}
        if not self.known.issuperset(record):
            meta = {key: value for key, value in record.items() if key not in self.known} | meta
        if record.get(self.patient) is not None:
            meta["patient"] = record[self.patient]
        elif self.patient_field:
            if self.patient_field not in meta:
                raise InputError(f"there is no field “{self.patient_field}” to name the patient")
            meta["patient"] = meta[self.patient_field]
        rater = identifier(record[self.rater], self.rater).strip() if record.get(self.rater) not in (None, "") else None
        mentions = None
        if listed is not None:
            mentions = [mention for item in listed if (mention := self._mention(item, text, line, spans_only))]
        return Document(identifier(record.get(self.id), self.id), text, meta, mentions, rater, self.file, line)

    def _mention(self, item: Any, text: str, line: int | None, spans_only: bool) -> Mention | None:
        if not isinstance(item, dict) or "start" not in item or "end" not in item:
            raise InputError("a mention must be an object with “start” and “end”")
        start, end, code = offset(item["start"]), offset(item["end"]), item.get("code")
        if fault := span_fault(text, [(start, end)], str(item.get("text") or "")):
            raise InputError(fault)
        code = identifier(code, "code") if code not in (None, "") else None
        if spans_only:
            return Mention(start, end, code=code)
        labels = {name: str(item[name]) for name in self.values if item.get(name) is not None}
        if self.labels.chosen or any(value not in self.values[name] for name, value in labels.items()):
            if (found := self.labels.resolve(labels.items(), self.file, line)) is None:
                self.summary.count(SKIPPED)
                return None
            labels = found
        mention = Mention.labelled(start, end, labels, code)
        mention.cues = _cues(item["cues"]) if item.get("cues") else ()
        mention.confidence = _confidence(item["confidence"]) if item.get("confidence") else None
        return mention


def _cues(listed: Any) -> tuple[Cue, ...]:
    try:
        cues = tuple(Cue(**cue) for cue in listed)
        if all(tuple(map(type, cue)) == (str, str, str, int, int, int, int) for cue in cues):
            return cues
    except TypeError:
        pass
    raise InputError(f"“cues” must be a list of objects with {', '.join(Cue._fields)}")


def _confidence(given: Any) -> dict[str, float]:
    if isinstance(given, dict) and all(type(share) in (int, float) and 0 <= share <= 1 for share in given.values()):
        return given
    raise InputError("“confidence” must give a number from 0 to 1 for each attribute")


def numbered_lines(entry: SourceFile) -> Generator[tuple[int, str], None, None]:
    """The lines that hold something. Joining files leaves byte order marks between them."""
    return ((number, line.lstrip("\ufeff")) for number, line in enumerate(lines(entry), 1) if not line.isspace())


def is_lines(entry: SourceFile) -> bool:
    """Whether the file has a record a line, and is neither one list nor spread over lines by a pretty-printer."""
    start = opening(entry)
    return not start.startswith("[") and start.partition("\n")[0].strip() != "{"


def read(reading: FileReading) -> Iterator[Document]:
    for entry in reading.entries:
        records: Iterable[tuple[int | None, Any]]
        if is_lines(entry):
            records = ((number, parse_line(line, number, entry.label)) for number, line in numbered_lines(entry))
        else:
            records = ((None, item) for item in items(entry, "item" if opening(entry).startswith("[") else ""))
        parser = None
        for number, record in records:
            parser = parser or Parser(reading, entry, record)
            yield parser.document(record, number)


def dump(document: Document) -> bytes:
    """A document's line."""
    record: dict[str, Any] = {"id": document.id, "text": document.text, "meta": document.meta}
    if document.rater is not None:
        record["rater"] = document.rater
    if document.mentions is not None:
        record["mentions"] = [mention.to_json() for mention in document.mentions]
    line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    # Many programs split lines at these too.
    if not document.text.isascii():
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line


def write(documents: Iterable[Document], output: Output) -> None:
    with atomic_file(output.path) as stream:
        stream.writelines(map(dump, documents))
