"""i2b2 2010: NAME.txt, with its concepts in NAME.con and their assertions in NAME.ast, beside it or in folders."""

import re
from collections.abc import Iterator

from assertion.errors import InputError
from assertion.formats.common.decoding import read_text
from assertion.formats.common.file_reading import FileReading, place
from assertion.formats.common.folders import NoteNamer
from assertion.formats.common.labels import Label
from assertion.formats.common.raw_mentions import RawMention
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.synonyms import fold
from assertion.records import Document, Span
from assertion.schema import TYPE, Schema

LINE = re.compile(r'c="(.*)" (\d{1,9}):(\d{1,9}) (\d{1,9}):(\d{1,9}) *\|\|t="([^"]*)"(?: *\|\|a="([^"]*)")?')
OWN_FOLDER = re.compile(r"(?<![^/])(txt|concepts?|con|ast)/(?=[^/]*$)", re.IGNORECASE)
# i2b2 doesn't tell recent from historical, nor whether someone else's problem is denied.
ASSERTIONS = {
    "present": "present+patient",
    "absent": "absent+patient",
    "possible": "ambiguous+patient",
    "conditional": "present+hypothetical+patient",
    "hypothetical": "present+hypothetical+patient",
    "associated_with_someone_else": "other",
}


def read(reading: FileReading) -> Iterator[Document]:
    entries = reading.source.with_siblings((".txt", ".con", ".ast")) if reading.source.single else reading.entries
    notes = [entry for entry in entries if entry.suffix == ".txt"]
    standoff: dict[str, list[SourceFile]] = {OWN_FOLDER.sub("", entry.stem): [] for entry in notes}
    for entry in entries:
        if entry.suffix != ".txt":
            if (name := OWN_FOLDER.sub("", entry.stem)) not in standoff:
                raise InputError("there is no .txt file of the same name, beside it or in a folder “txt”", entry.label)
            standoff[name].append(entry)
    reading.labels.conventions = {("a", value): target for value, target in ASSERTIONS.items()}
    own = _own_attribute(reading.options.schema)
    folders = NoteNamer(reading, notes, read_text)
    for entry in folders.in_order(notes):
        name = OWN_FOLDER.sub("", entry.stem)
        with reading.one_document(entry.label):
            note = folders.note(entry, read_text(entry), name)
            if standoff[name]:
                note.file = standoff[name][0].label
                reading.marked(note, _raw_mentions(standoff[name], note.text, own))
            yield note


def _own_attribute(schema: Schema) -> dict[str, Label]:
    """If the schema has an attribute for i2b2's six assertions, the label of that attribute for each assertion."""
    for attribute in schema.attributes:
        values = {fold(value): value for value in attribute.values}
        if values.keys() >= set(map(fold, ASSERTIONS)):
            return {word: (attribute.name, values[fold(word)]) for word in ASSERTIONS}
    return {}


def _raw_mentions(entries: list[SourceFile], text: str, own: dict[str, Label]) -> list[RawMention]:
    lines = [line.span() for line in re.finditer("^.*$", text, re.MULTILINE)]
    words: dict[int, list[Span]] = {}

    def word(line: int, number: int) -> Span:
        if line not in words and 0 < line <= len(lines):
            words[line] = [each.span() for each in re.compile(r"\S+").finditer(text, *lines[line - 1])]
        if number >= len(words.get(line, ())):
            raise InputError(f"the note has no word at {line}:{number}")
        return words[line][number]

    found: dict[tuple[Span, str], RawMention] = {}  # an .ast file repeats its concepts
    for entry in entries:
        for number, line in enumerate(map(str.strip, re.split("\r\n?|\n", read_text(entry))), 1):
            if not line:
                continue
            with place(entry.label, number):
                if not (match := LINE.fullmatch(line)):
                    raise InputError("this line is not an i2b2 concept or assertion")
                span = word(int(match[2]), int(match[3]))[0], word(int(match[4]), int(match[5]))[1]
            raw = found.setdefault((span, match[6]), RawMention([span], match[1], [(TYPE, match[6])], line=number))
            if assertion := (match[7] or "").lower():
                labels = [*raw.labels, ("a", assertion), *([own[assertion]] if assertion in own else [])]
                found[span, match[6]] = raw._replace(labels=labels)
    return [found[key] for key in sorted(found)]
