"""The exchange format: JSON Lines, a document a line."""

from collections.abc import Generator, Iterable, Iterator
from typing import Any

import orjson

from assertion.errors import InputError
from assertion.formats.common.columns import choose_columns
from assertion.formats.common.decoding import lines
from assertion.formats.common.file_reading import FileReading, known_text
from assertion.formats.common.json_items import as_text, exact, identifier, items, member, opening, parse_line
from assertion.formats.common.labels import LabelMap, not_in_schema
from assertion.formats.common.outputs import Output, atomic_file
from assertion.formats.common.quotes import align_quotes, checked_spans, fits, sole_occurrence, trimmed
from assertion.formats.common.raw_mentions import SKIPPED, offset
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.records import Cue, Document, Mention, Quote
from assertion.schema import RESERVED_NAMES

ROLES = ("id", "text", "patient", "rater")
OWN_FIELDS = ("meta", "mentions", "answers")
OTHER_TOOLS_FIELDS = ("label", "labels", "entities", "spans", "annotations")


class Parser:
    """Turns one file's records into documents. It pickles, so that workers can parse their own lines."""

    def __init__(self, reading: FileReading, entry: SourceFile, first: Any) -> None:
        reading.labels.use_synonyms = False  # in our own format an unknown word is not guessed at: the user is asked
        self.labels: LabelMap = reading.labels
        self.summary: Summary = reading.summary
        self.file, self.options, self.values = entry.label, reading.options, reading.options.schema.values
        self.mention_fields = {*RESERVED_NAMES, *self.values}
        reading.header = [key for key in first if key not in OWN_FIELDS] if isinstance(first, dict) else []
        reading.columns = choose_columns(
            reading.header, ROLES, reading.options.columns, preferred={role: role for role in ROLES}
        )
        chosen = reading.options.columns
        self.patient_field = chosen.get("patient") if "patient" not in reading.columns else None  # then it is in meta
        self.id, self.text, self.patient, self.rater = (
            reading.columns.get(role, chosen.get(role, role)) for role in ROLES
        )
        self.known = {self.id, self.text, self.patient, self.rater, *OWN_FIELDS}

    def document(self, record: Any, line: int | None, spans_only: bool = False) -> Document:
        try:
            return self._document(record, line, spans_only)
        except InputError as error:
            raise InputError(error.cause, self.file, line) from None

    def _document(self, record: Any, line: int | None, spans_only: bool) -> Document:
        if not isinstance(record, dict):
            raise InputError("a document must be a JSON object with “id” and “text”")
        text, meta, listed = record.get(self.text), record.get("meta"), record.get("mentions")
        if text is None and self.options.text_of:
            text = known_text(identifier(record.get(self.id), self.id), self.options)
        if not isinstance(text, str):
            raise InputError(f"“{self.text}” is missing, or is not a string")
        if meta is not None and not isinstance(meta, dict):
            raise InputError("“meta” must be an object")
        if listed is not None and not isinstance(listed, list):
            raise InputError("“mentions” must be a list")
        meta = meta or {}
        if not self.known.issuperset(record):
            meta = {key: value for key, value in record.items() if key not in self.known} | meta
            for key in OTHER_TOOLS_FIELDS:
                if isinstance(marks := record.get(key), list) and marks and isinstance(marks[0], dict | list):
                    self.summary.count(f"Annotations under “{key}”, kept in meta and not read as mentions", len(marks))
        if record.get(self.patient) is not None:
            meta["patient"] = record[self.patient]
        elif self.patient_field:
            if self.patient_field not in meta:
                raise InputError(f"there is no field “{self.patient_field}” to name the patient")
            meta["patient"] = meta[self.patient_field]
        rater = identifier(record[self.rater], self.rater).strip() if record.get(self.rater) not in (None, "") else None
        document = Document(identifier(record.get(self.id), self.id), text, meta, None, rater, self.file, line)
        if listed is not None:
            document.mentions, quotes = [], []
            for item in listed:
                if isinstance(found := self._mention(item, text, line, spans_only), Mention):
                    document.mentions.append(found)
                elif found:
                    quotes.append(found)
            if quotes:
                document.mentions, document.unplaced = align_quotes(text, quotes, document.mentions, self.summary)
        if "answers" in record and not spans_only:
            document.answers = self.labels.answers((q, as_text(a)) for q, a in member(record, "answers", dict).items())
        return document

    def _mention(self, item: Any, text: str, line: int | None, spans_only: bool) -> Mention | Quote | None:
        if not isinstance(item, dict) or not (("start" in item and "end" in item) or item.get("text")):
            raise InputError("a mention must be an object with “start” and “end”, or with its “text”")
        quote, code = str(item.get("text") or ""), item.get("code")
        code = identifier(code, "code") if code not in (None, "") else None
        if (labels := {} if spans_only else self._labels(item, line)) is None:
            self.summary.count(SKIPPED)
            return None
        if not quote or item.get("start") is not None or item.get("end") is not None:
            start, end = offset(item.get("start")), offset(item.get("end"))
        elif self.options.by_people:  # a person's label is never put on a guessed occurrence
            start, end = sole_occurrence(text, quote)
        else:
            return Quote(quote, labels, code)
        if quote and self.options.from_system and not fits(text, [(start, end)], quote):
            return Quote(quote, labels, code)  # a language model's offsets are often wrong, so its words decide
        if quote or not 0 <= start < end <= len(text):
            [(start, end)] = checked_spans(text, [(start, end)], quote, self.summary)
        if spans_only:
            return Mention(start, end, code=code)
        if not (span := trimmed(text, start, end, self.summary)):
            return None
        mention = Mention.labelled(*span, labels, code)
        if cues := item.get("cues"):
            mention.cues = _cues(cues)
        if confidence := item.get("confidence"):
            mention.confidence = _confidence(exact(confidence))
        return mention

    def _labels(self, item: dict[str, Any], line: int | None) -> dict[str, str] | None:
        if not self.mention_fields.issuperset(item):
            for name in item:
                self.summary.count(not_in_schema(name), name not in self.mention_fields and item[name] is not None)
        labels, as_they_are = {}, not self.labels.chosen
        for name, values in self.values.items():
            if (value := item.get(name)) is not None:
                labels[name] = value = str(value)
                as_they_are = as_they_are and value in values
        return labels if as_they_are else self.labels.resolve(labels.items(), self.file, line)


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
        yield from documents_of(reading, entry, records(reading, entry))


def records(reading: FileReading, entry: SourceFile) -> Iterator[tuple[int | None, Any]]:
    """Each record, with its line if it has one to itself."""
    if not is_lines(entry):
        yield from ((None, item) for item in items(entry, "item" if opening(entry).startswith("[") else ""))
        return
    for number, line in numbered_lines(entry):
        try:
            yield number, parse_line(line, number, entry.label)
        except InputError as error:
            reading.add_fault(error)


def documents_of(
    reading: FileReading, entry: SourceFile, records: Iterable[tuple[int | None, Any]]
) -> Iterator[Document]:
    parser = None
    for line, record in records:
        parser = parser or Parser(reading, entry, record)
        try:
            yield parser.document(record, line)
        except InputError as error:
            reading.add_fault(error)


def dump(document: Document) -> bytes:
    """A document's line."""
    record: dict[str, Any] = {"id": document.id, "text": document.text, "meta": document.meta}
    if document.rater is not None:
        record["rater"] = document.rater
    if document.mentions is not None:
        record["mentions"] = [mention.to_json() for mention in document.mentions]
        for text, labels, code in document.unplaced:
            record["mentions"].append({"text": text, **labels, **({"code": code} if code else {})})
    if document.answers:
        record["answers"] = document.answers
    line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    # Many programs split lines at these too.
    if not document.text.isascii():
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line


def write(documents: Iterable[Document], output: Output) -> None:
    with atomic_file(output.path) as stream:
        stream.writelines(map(dump, documents))
