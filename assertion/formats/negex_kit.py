"""The NegEx/ConText test kit: a row a mention, with its sentence, in which the mention stands in capitals."""

from collections.abc import Iterator

from assertion.errors import InputError
from assertion.formats.common.columns import column_key, made_up_id
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.quotes import occurrences
from assertion.formats.common.raw_mentions import RawMention
from assertion.formats.common.table_notes import NoteTable
from assertion.records import Document
from assertion.schema import STANDARD

ROLES = ("text", "mention", *STANDARD.names)


def read(reading: FileReading) -> Iterator[Document]:
    for entry in reading.entries:
        table = NoteTable(reading, entry, ROLES, {"text": "sentence", "mention": "condition"})
        if "mention" not in table.roles:
            raise InputError("choose the column for the mention (in a command, --mention-column)", table.file)
        # The rows of one sentence differ in which words are capitals, so each row is a document.
        number = next((column for column in table.columns if column_key(column) == "linenumber"), None)
        report = next((column for column in table.columns if column_key(column) in ("reportno", "report")), None)
        for line, record in table.records():
            text = record[table.roles["text"]]
            id = record[number].strip() if number else made_up_id(*record.values())
            meta = {"report": record[report].strip()} if report else {}
            with reading.one_document(table.file, line):
                if raw := _raw_mention(table, record, line):
                    yield reading.marked(Document(id, text, meta, file=table.file, line=line), [raw])


def _raw_mention(table: NoteTable, record: dict[str, str], line: int) -> RawMention | None:
    text, words = record[table.roles["text"]], table.cell(record, "mention")
    spans = occurrences(text, words)
    if not spans:  # the published kit has such rows, where a sentence was cut within its mention
        table.reading.summary.count("Rows left out, since their mention is not in their sentence")
        return None
    spans = [(start, end) for start, end in spans if text[start:end].isupper()] or spans
    table.reading.summary.count(
        "Mentions that stand more than once in their sentence, taken at the first", len(spans) > 1
    )
    return RawMention(spans[:1], words, [(name, table.cell(record, name)) for name in STANDARD.names], line=line)
