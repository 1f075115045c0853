"""The exchange format: JSON Lines, a document a line."""

from collections.abc import Generator, Iterable, Iterator
from typing import Any

import orjson

from assertion.errors import InputError
from assertion.formats.columns import choose_columns
from assertion.formats.decoding import lines
from assertion.formats.job import Job
from assertion.formats.json_items import identifier, items, opening
from assertion.formats.labels import LabelMap
from assertion.formats.marks import SKIPPED, offset, span_fault
from assertion.formats.outputs import Output, atomic_file
from assertion.formats.sources import Entry
from assertion.formats.summary import Summary
from assertion.records import ATTRIBUTES, Cue, Document, Mention

ROLES = ("id", "text", "patient", "rater")
_STATUS, _TEMPORALITY, _EXPERIENCER = ((None, *values) for values in ATTRIBUTES.values())


class Parser:
    """Turns one file's records into documents. It pickles, so that workers can parse their own lines."""

    def __init__(self, job: Job, entry: Entry, first: Any) -> None:
        job.labels.use_synonyms = False  # the format is ours, so any other word is a question for the user
        self.labels: LabelMap = job.labels
        self.summary: Summary = job.summary
        self.file = entry.label
        job.header = [key for key in first if key not in ("meta", "mentions")] if isinstance(first, dict) else []
        job.columns = choose_columns(job.header, ROLES, job.options.columns, preferred={role: role for role in ROLES})
        chosen = job.options.columns
        self.patient_field = chosen.get("patient") if "patient" not in job.columns else None  # then it is in meta
        self.id, self.text, self.patient, self.rater = (job.columns.get(role, chosen.get(role, role)) for role in ROLES)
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
        status, temporality, experiencer = item.get("status"), item.get("temporality"), item.get("experiencer")
        ours = status in _STATUS and temporality in _TEMPORALITY and experiencer in _EXPERIENCER
        if self.labels.chosen or not ours:
            labels = [(name, str(item[name])) for name in ATTRIBUTES if item.get(name) is not None]
            found = self.labels.resolve(labels, self.file, line)
            if found is None:
                self.summary.count(SKIPPED)
                return None
            status, temporality, experiencer = map(found.get, ATTRIBUTES)
        cues = _cues(item["cues"]) if item.get("cues") else ()
        confidence = _confidence(item["confidence"]) if item.get("confidence") else None
        return Mention(start, end, status, temporality, experiencer, code, cues, confidence)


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


def numbered_lines(entry: Entry) -> Generator[tuple[int, str], None, None]:
    """The lines that hold something. Joining files leaves byte order marks between them."""
    return ((number, line.lstrip("\ufeff")) for number, line in enumerate(lines(entry), 1) if not line.isspace())


def parse_line(line: str, number: int, file: str) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise InputError(f"broken JSON at column {error.colno}: {error.msg}", file, number) from None


def is_lines(entry: Entry) -> bool:
    """Whether the file has a record a line, and is neither one list nor spread over lines by a pretty-printer."""
    start = opening(entry)
    return not start.startswith("[") and start.partition("\n")[0].strip() != "{"


def read(job: Job) -> Iterator[Document]:
    for entry in job.entries:
        records: Iterable[tuple[int | None, Any]]
        if is_lines(entry):
            records = ((number, parse_line(line, number, entry.label)) for number, line in numbered_lines(entry))
        else:
            records = ((None, item) for item in items(entry, "item" if opening(entry).startswith("[") else ""))
        parser = None
        for number, record in records:
            parser = parser or Parser(job, entry, record)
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
