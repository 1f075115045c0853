"""MedTator's XML, a file a note: its text under TEXT, and an element for each annotation under TAGS."""

from collections.abc import Iterator
from typing import Any

from assertion.errors import InputError
from assertion.formats.common.file_reading import FileReading, place
from assertion.formats.common.folders import NoteNamer, share_notes
from assertion.formats.common.offsets import UTF_16
from assertion.formats.common.raw_mentions import UNRATED, RawMention, offset, split_codes
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.formats.common.xml_items import whole_xml
from assertion.records import Document
from assertion.schema import TYPE

WHOLE_NOTE = "-1~-1"
PREFIX = "prefix"  # of a file's name, as in A_note1.txt.xml and B_note1.txt.xml


def read(reading: FileReading) -> Iterator[Document]:
    entries, chosen = reading.entries, reading.options.columns.get("rater")
    folders = NoteNamer(reading, entries, _text)
    prefixed = all("_" in entry.name and "/" not in entry.name for entry in entries)
    if prefixed:
        reading.header = [PREFIX]
        prefixed = chosen == PREFIX or (chosen is None and share_notes(entries, _text, "_"))
    if prefixed:
        reading.columns["rater"] = PREFIX
    for entry in (
        sorted(entries, key=lambda each: each.name.partition("_")[2]) if prefixed else folders.in_order(entries)
    ):
        with reading.one_document(entry.label):
            text, tags = _parse(entry)
            note = folders.note(entry, text, entry.stem.removesuffix(".txt"))
            if prefixed:
                note.rater, _, note.id = note.id.partition("_")
            raws = [raw for tag in tags if (raw := _raw_mention(tag, reading.summary))]
            reading.summary.count(UNRATED, not raws)
            yield reading.marked(note, raws, UTF_16) if raws else note  # a browser counts in UTF-16


def _text(entry: SourceFile) -> str:
    return _parse(entry)[0]


def _parse(entry: SourceFile) -> tuple[str, list[Any]]:
    root = whole_xml(entry.read(), entry.label)
    if (text := root.findtext("TEXT")) is None:
        raise InputError("this is not a MedTator file, since it has no <TEXT>", entry.label)
    return text, root.findall("TAGS/*")


def _raw_mention(tag: Any, summary: Summary) -> RawMention | None:
    fields = {name: value for name, value in tag.items() if name != "id" and value != "NA"}
    # MAE, whose format this is, once wrote a start and an end.
    listed = f"{fields.pop('start')}~{fields.pop('end', '')}" if "start" in fields else fields.pop("spans", "")
    if listed in ("", WHOLE_NOTE):
        summary.count("Relations and labels of a whole note, left out")
        return None
    with place(None, tag.sourceline):
        spans = [(offset(start), offset(end)) for start, _, end in (each.partition("~") for each in listed.split(","))]
    quote = tag.get("text")
    labels, code = split_codes(((name, value) for name, value in fields.items() if name != "text"), summary)
    return RawMention(spans, quote, [(TYPE, tag.tag), *labels], code, tag.sourceline)
