"""A table with several rows for a note: a row a mention, or a row an answer."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from unicodedata import normalize

from assertion.errors import InputError
from assertion.formats.common.columns import column_key, without_remark
from assertion.formats.common.file_reading import known_text, place
from assertion.formats.common.labels import MOST_LABELS, Label
from assertion.formats.common.quotes import sole_occurrence
from assertion.formats.common.raw_mentions import RawMention, offset
from assertion.formats.common.synonyms import LABELS, fold
from assertion.formats.common.table_notes import NULLS, NoteTable
from assertion.records import Document
from assertion.schema import STANDARD

NOT_LABELS = {"type", "class", "value", "time", "subject"}  # as columns, these describe the note
# What our export says under "source" in the one row of a note that has no mention.
NONE_FOUND, NOT_MARKED = "no mention found", "not marked"


def question_columns(table: NoteTable) -> list[str]:
    """The columns that are named after one of the schema's questions."""
    questions = table.reading.options.schema.questions
    names = {fold(words) for question in questions for words in (question.name, question.text)}
    return [column for column in table.columns if fold(column) in names and column not in table.roles.values()]


@dataclass
class _OpenNote:
    """A note that has more rows still to be read."""

    note: Document
    raws: list[RawMention] = field(default_factory=list)
    raters: list[str | None] = field(default_factory=list)
    answers: dict[str | None, list[Label]] = field(default_factory=dict)
    varying: set[str] = field(default_factory=set)  # columns that change within the note, so are about its mentions
    sound: bool = True


class LabelRows:
    """Gathers each note's rows."""

    def __init__(self, table: NoteTable, lists_mentions: bool) -> None:
        self.table, self.reading, self.lists_mentions = table, table.reading, lists_mentions
        self.spellings: dict[str, str] = {}  # each rater's name as it first came
        self.questions = question_columns(table)
        role_of = {column: role for role, column in table.roles.items()}
        self.label_names = {}  # column -> the name that its labels go by
        known = {*LABELS} - NOT_LABELS | {*map(column_key, self.reading.options.schema.names)}
        for column in table.columns if lists_mentions else ():
            key, role = column_key(column), role_of.get(column)
            if role in STANDARD.names or (not role and key in known and column not in self.questions):
                self.label_names[column] = without_remark(column) if key in known else role or column
        sentences = (column for column in table.columns if column_key(column) == "sentence")
        self.not_meta = {*self.label_names, *self.questions, *sentences}
        self.is_export = {"source", "sentence", "meta"} <= set(table.columns)
        if self.is_export:  # in any other table, "source" describes the note
            self.not_meta.add("source")

    def documents(self) -> Iterator[Document]:
        table = self.table
        last_lines = self._survey()
        pending: dict[str, _OpenNote] = {}
        for line, record in table.records():
            id = table.id(record, line)
            if id not in pending:
                note = Document(id, "", self._meta(record), file=table.file, line=line)
                note.id_made_up = "id" not in table.roles
                pending[id] = _OpenNote(note)
            open_note = pending[id]
            try:
                self._add(open_note, record, line)
            except InputError as error:
                open_note.sound = False
                self.reading.add_fault(InputError(error.cause, table.file, line))
            if last_lines[id] == line and pending.pop(id).sound:
                with self.reading.one_document(table.file, open_note.note.line):
                    yield from self._finish(open_note)

    def _survey(self) -> dict[str, int]:
        """A first pass, to learn the flags and each note's last line. A note is then kept in memory only until that
        line.
        """
        last_lines = {}
        labels: set[Label] = set()
        for line, record in self.table.records(again=True):
            last_lines[self.table.id(record, line)] = line
            if len(labels) < MOST_LABELS:
                labels.update(self._labels(record))
        self.reading.labels.learn_flags(labels)
        return last_lines

    def _meta(self, record: dict[str, str]) -> dict[str, object]:
        return self.table.meta({column: cell for column, cell in record.items() if column not in self.not_meta})

    def _labels(self, record: dict[str, str]) -> list[Label]:
        cells = ((name, record[column].strip()) for column, name in self.label_names.items())
        return [(name, value) for name, value in cells if value not in NULLS]

    def _add(self, open_note: _OpenNote, record: dict[str, str], line: int) -> None:
        table, note = self.table, open_note.note
        text, meta = record[table.roles["text"]] if "text" in table.roles else "", self._meta(record)
        note.text = note.text or text
        if text and text != note.text:
            raise InputError(f"the id “{note.id}” came before, with a different text")
        if note.meta.get("patient", meta.get("patient")) != meta.get("patient", note.meta.get("patient")):
            raise InputError(f"the id “{note.id}” came before, with a different patient")
        if meta != note.meta:
            changed = {name for name, value in meta.items() if note.meta.get(name) != value}
            open_note.varying |= changed - {"patient"}
            if "patient" in meta:
                note.meta["patient"] = meta["patient"]
        name = table.cell(record, "rater")
        rater = self.spellings.setdefault(normalize("NFKC", name).casefold(), name) or None
        self.reading.summary.count(
            "Rows whose rater is written in another letter case, taken as the same", name != (rater or "")
        )
        if self.is_export and record["source"] in (NONE_FOUND, NOT_MARKED):
            looked = record["source"] == NONE_FOUND
        else:  # a rater's or a system's row without a mention means that the note has none
            looked = self.lists_mentions and bool(rater or (self.reading.options.from_system and not self.is_export))
        if looked and rater not in open_note.raters:
            open_note.raters.append(rater)
        answers = [(column, record[column]) for column in self.questions]
        if "answer" in table.roles:
            answers.append((table.cell(record, "question"), record[table.roles["answer"]]))
        if rater or any(value.strip() for _, value in answers):
            open_note.answers.setdefault(rater, []).extend(answers)
        if raw := self._raw_mention(record, line, rater):
            open_note.raws.append(raw)

    def _raw_mention(self, record: dict[str, str], line: int, rater: str | None) -> RawMention | None:
        quote, start, end, code = (self.table.cell(record, role) for role in ("mention", "start", "end", "code"))
        labels = self._labels(record)
        if not start and not end and quote in NULLS and not (quote and labels):
            if labels:
                raise InputError("the row has a label, but no mention")
            return None
        spans = []
        if start or end:
            spans = [(offset(start), offset(end) if end else offset(start) + len(quote))]
        return RawMention(spans, quote, labels, code, line, rater)

    def _finish(self, open_note: _OpenNote) -> list[Document]:
        note, raws, reading = open_note.note, open_note.raws, self.reading
        if not note.text.strip():
            if reading.options.text_of:
                note.text = known_text(note.id, reading.options)
            elif raws or any(open_note.answers.values()):
                raise InputError(f"no row has the text of “{note.id}”")
            else:
                reading.summary.count("Rows with no text, left out")
                return []
        for name in sorted(open_note.varying):
            note.meta.pop(name, None)
            reading.summary.count(f"Notes whose “{name[:60]}” was left out, since it differs from row to row")
        if not reading.options.from_system:  # a person's label is never put on a guessed occurrence
            raws = [raw if raw.spans else _locate(raw, note) for raw in raws]
        return reading.by_rater(note, raws, raters=open_note.raters, answers=open_note.answers)


def _locate(raw: RawMention, note: Document) -> RawMention:
    with place(note.file, raw.line):
        return raw._replace(spans=[sole_occurrence(note.text, raw.quote or "")])
