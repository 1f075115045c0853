"""brat standoff: each note is a .txt file, with its annotations in an .ann file of the same name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

from assertion.errors import InputError
from assertion.formats.common.decoding import read_text
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.folders import NoteNamer, note_files
from assertion.formats.common.labels import Label
from assertion.formats.common.outputs import Output
from assertion.formats.common.raw_mentions import RawMention
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.records import Document

SPAN = re.compile(r"(T\S*)\s+(\S+) +(\d{1,15} +\d{1,15}(?: *; *\d{1,15} +\d{1,15})*)(?:\s(.*))?")
EVENT = re.compile(r"(E\S*)\s+\S+:(\S+)(?:\s.*)?")
ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+)\s+(\S+)(?:\s+(.*))?")
CODE = re.compile(r"N\S*\s+\S+\s+(\S+)\s+(\S+)(?:\s.*)?")
RELATION_OR_COMMENT = re.compile(r"(?:R\S*|\*|#\S*)\s.*")
ONE_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
OWN_CODES = "Code:"  # brat wants a database's name before each code
CONFIGURATION = (
    "[entities]\nMention\n\n[relations]\n<OVERLAP>\tArg1:Mention, Arg2:Mention, <OVL-TYPE>:<ANY>\n\n"
    "[events]\n\n[attributes]\n"
)


def read(reading: FileReading) -> Iterator[Document]:
    entries = reading.source.with_siblings((".txt", ".ann")) if reading.source.single else reading.entries
    notes = [entry for entry in entries if entry.suffix == ".txt"]
    standoff = {entry.stem: entry for entry in entries if entry.suffix == ".ann"}
    if orphans := standoff.keys() - {entry.stem for entry in notes}:
        raise InputError("there is no .txt file of the same name beside it", standoff[min(orphans)].label)
    folders = NoteNamer(reading, notes, read_text)
    for entry in folders.in_order(notes):
        note = folders.note(entry, read_text(entry))
        if annotations := standoff.get(entry.stem):
            raws = _raw_mentions(annotations, reading.summary)
            if raws or entry.stem not in folders.listed:
                note.mentions = reading.mentions(note.text, raws, annotations.label)
        yield note


def _raw_mentions(entry: SourceFile, summary: Summary) -> list[RawMention]:
    spans: dict[str, RawMention] = {}
    events: defaultdict[str, list[str]] = defaultdict(list)  # by the span that triggers them
    labels: defaultdict[str, list[Label]] = defaultdict(list)  # by span or event
    codes: dict[str, str] = {}
    references: dict[str, int] = {}
    relations = set()
    for number, line in enumerate(re.split("\r\n|\r|\n", read_text(entry)), 1):
        line = line.lstrip()
        if match := SPAN.fullmatch(line):
            if match[1] in spans:
                raise InputError(f"{match[1]} is defined twice", entry.label, number)
            offsets = [int(digits) for digits in match[3].replace(";", " ").split()]
            fragments = list(zip(offsets[::2], offsets[1::2], strict=True))
            spans[match[1]] = RawMention(fragments, match[4], [("type", match[2])], line=number)
        elif match := ATTRIBUTE.fullmatch(line):
            labels[match[2]].append((match[1], unquote(match[3] or "").strip() or "true"))
            references[match[2]] = number
        elif match := EVENT.fullmatch(line):
            events[match[2]].append(match[1])
            references[match[2]] = number
        elif match := CODE.fullmatch(line):
            codes[match[1]] = unquote(match[2].removeprefix(OWN_CODES))
            references[match[1]] = number
        elif RELATION_OR_COMMENT.fullmatch(line):
            relations.add(line.split()[0])
            summary.count("Relations and comments, left out")
        elif line:
            raise InputError("this line is not a brat annotation", entry.label, number)
    if unknown := references.keys() - spans.keys() - relations - {event for ids in events.values() for event in ids}:
        name = min(unknown, key=references.__getitem__)
        raise InputError(f"{name[:20]} is not defined in this file", entry.label, references[name])
    return [
        raw._replace(labels=[*raw.labels, *labels[id], *labels[event]], code=codes.get(id) or codes.get(event))
        for id, raw in spans.items()
        for event in events.get(id, [""])
    ]


def write(documents: Iterable[Document], output: Output) -> None:
    with note_files(output) as files:
        values = {name: "|".join(map(quote, values)) for name, values in output.schema.values.items()}
        attributes = "".join(f"{name}\tArg:Mention, Value:{listed}\n" for name, listed in values.items())
        files.add("annotation.conf", (CONFIGURATION + attributes).encode())
        for document in documents:
            files.write(document, {".txt": document.text, ".ann": "".join(_lines(document, output.summary))})


def _lines(document: Document, summary: Summary) -> Iterator[str]:
    attributes = 0
    for number, mention in enumerate(document.mentions or (), 1):
        # An annotation is one line, so brat parts a mention where the text breaks.
        parts = list(ONE_LINE.finditer(document.text, mention.start, mention.end))
        if not parts or (parts[0].start(), parts[-1].end()) != mention.span:
            summary.count("Mentions written without the line break at their start or end")
        if not parts:
            continue
        words = " ".join(part[0] for part in parts)
        yield f"T{number}\tMention {';'.join(f'{part.start()} {part.end()}' for part in parts)}\t{words}\n"
        for name, value in mention.labels().items():
            attributes += 1
            yield f"A{attributes}\t{name} T{number} {quote(value)}\n"
        if mention.code:
            yield f"N{number}\tReference T{number} {OWN_CODES}{quote(mention.code, safe=':')}\t{words}\n"
