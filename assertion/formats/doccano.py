"""doccano's JSON Lines. Its export is a zip with a file for each rater, or all.jsonl where they shared the work."""

from collections.abc import Iterator
from typing import Any

from assertion.errors import InputError
from assertion.formats import jsonl
from assertion.formats.common.columns import choose_columns
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.json_items import any_member, as_text, identifier, member
from assertion.formats.common.raw_mentions import UNRATED, RawMention, offset
from assertion.records import Document
from assertion.schema import TYPE

SPANS = ("label", "labels", "entities")
OTHERS = ("relations", "Comments", "cats")


def read(reading: FileReading) -> Iterator[Document]:
    for entry in reading.entries:
        name = entry.stem.rpartition("/")[2]
        rater = name if len(reading.entries) > 1 and name != "all" else None
        for line, record in jsonl.records(reading, entry):
            with reading.one_document(entry.label, line):
                note = _note(reading, record)
                note.rater, note.file, note.line = rater, entry.label, line
                marks = [mark for key in SPANS for mark in member(record, key, list)]
                raws = [_raw_mention(mark, line) for mark in marks if not isinstance(mark, str)]
                others = len(marks) - len(raws) + sum(len(member(record, key, list)) for key in OTHERS)
                reading.summary.count("Relations, comments and labels of a whole note, left out", others)
                reading.summary.count(UNRATED, not raws)
                yield reading.marked(note, raws) if raws else note


def _note(reading: FileReading, record: Any) -> Document:
    text = member(record, "text", str, required=True)
    meta = {key: value for key, value in record.items() if key not in ("text", "meta", *SPANS, *OTHERS)}
    meta |= member(record, "meta", dict)
    if list(meta) != reading.header:
        reading.header = list(meta)
        reading.columns = choose_columns(reading.header, ["id", "patient"], reading.options.columns)
    if "patient" in reading.columns:
        meta["patient"] = meta.pop(reading.columns["patient"])
    if "id" in reading.columns:
        return Document(identifier(meta.pop(reading.columns["id"]), "id"), text, meta)
    return Document(reading.made_up_id(text, meta), text, meta, id_made_up=True)


def _raw_mention(mark: Any, line: int | None) -> RawMention:
    if not isinstance(mark, list):
        mark = [any_member(mark, key) for key in ("start_offset", "end_offset", "label")]
    if len(mark) != 3:
        raise InputError("a span must be a list of its start, its end and its label")
    return RawMention([(offset(mark[0]), offset(mark[1]))], None, [(TYPE, as_text(mark[2]))], line=line)
