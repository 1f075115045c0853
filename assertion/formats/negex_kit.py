"""The NegEx/ConText test kit: a row a mention, with its sentence, in which the mention stands in capitals."""

from collections.abc import Iterator

from assertion.errors import InputError
from assertion.formats.columns import column_key, made_up_id
from assertion.formats.job import Job
from assertion.formats.marks import Mark, occurrences
from assertion.formats.table_notes import Table
from assertion.records import ATTRIBUTES, Document

ROLES = ("text", "mention", *ATTRIBUTES)


def read(job: Job) -> Iterator[Document]:
    for entry in job.entries:
        table = Table(job, entry, ROLES, {"text": "sentence", "mention": "condition"})
        if "mention" not in table.roles:
            raise InputError("choose the column for the mention (in a command, --mention-column)", table.file)
        # The rows of one sentence differ in which words are capitals, so each row is a document.
        number = next((column for column in table.columns if column_key(column) == "linenumber"), None)
        report = next((column for column in table.columns if column_key(column) in ("reportno", "report")), None)
        for line, record in table.records():
            text = record[table.roles["text"]]
            id = record[number].strip() if number else made_up_id(*record.values())
            meta = {"report": record[report].strip()} if report else {}
            if mark := _mark(table, record, line):
                yield Document(id, text, meta, job.mentions(text, [mark], table.file), file=table.file, line=line)


def _mark(table: Table, record: dict[str, str], line: int) -> Mark | None:
    text, words = record[table.roles["text"]], table.cell(record, "mention")
    spans = occurrences(text, words)
    if not spans:  # the published kit has such rows, where a sentence was cut within its mention
        table.job.summary.count("Rows left out, since their mention is not in their sentence")
        return None
    spans = [(start, end) for start, end in spans if text[start:end].isupper()] or spans
    table.job.summary.count("Mentions that stand more than once in their sentence, taken at the first", len(spans) > 1)
    return Mark(spans[:1], words, [(name, table.cell(record, name)) for name in ATTRIBUTES], line=line)
