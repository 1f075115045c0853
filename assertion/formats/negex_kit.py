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
            raise InputError("name the column that holds the mention, as in --mention-column NAME", table.file)
        # The rows of one sentence differ in which words are capitals, so each row is a document.
        number = next((column for column in table.columns if column_key(column) == "linenumber"), None)
        report = next((column for column in table.columns if column_key(column) in ("reportno", "report")), None)
        for line, record in table.records():
            text = record[table.roles["text"]]
            id = record[number].strip() if number else made_up_id(*record.values())
            meta = {"report": record[report].strip()} if report else {}
            mentions = job.mentions(text, [_mark(table, record, line)], table.file)
            yield Document(id, text, meta, mentions, file=table.file, line=line)


def _mark(table: Table, record: dict[str, str], line: int) -> Mark:
    text, words = record[table.roles["text"]], table.cell(record, "mention")
    spans = occurrences(text, words)
    if not spans:
        raise InputError(f"the mention “{words[:60]}” is not in its sentence", table.file, line)
    spans = [(start, end) for start, end in spans if text[start:end].isupper()] or spans
    table.job.summary.count("Mentions that stand more than once in their sentence, taken at the first", len(spans) > 1)
    return Mark(spans[:1], words, [(name, table.cell(record, name)) for name in ATTRIBUTES], line=line)
