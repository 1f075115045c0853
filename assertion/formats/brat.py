"""brat standoff: each note is a .txt file, with its annotations in an .ann file of the same name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

from assertion.errors import InputError
from assertion.formats.decoding import read_text
from assertion.formats.folders import Folders, note_files
from assertion.formats.job import Job
from assertion.formats.labels import Label
from assertion.formats.marks import Mark
from assertion.formats.outputs import Output
from assertion.formats.sources import Entry
from assertion.formats.summary import Summary
from assertion.records import ATTRIBUTES, Document

SPAN = re.compile(r"(T\S*)\s+(\S+) +(\d{1,15} +\d{1,15}(?: *; *\d{1,15} +\d{1,15})*)(?:\s(.*))?")
EVENT = re.compile(r"(E\S*)\s+\S+:(\S+)(?:\s.*)?")
ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+)\s+(\S+)(?:\s+(.*))?")
CODE = re.compile(r"N\S*\s+\S+\s+(\S+)\s+(\S+)(?:\s.*)?")
RELATION_OR_COMMENT = re.compile(r"(?:R\S*|\*|#\S*)\s.*")
ONE_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
OWN_CODES = "Code:"  # brat wants a database's name before each code
CONFIGURATION = "[entities]\nMention\n\n[relations]\n<OVERLAP>\tArg1:Mention, Arg2:Mention, <OVL-TYPE>:<ANY>\n\n" + (
    "[events]\n\n[attributes]\n"
    + "".join(f"{name}\tArg:Mention, Value:{'|'.join(values)}\n" for name, values in ATTRIBUTES.items())
)


def read(job: Job) -> Iterator[Document]:
    entries = job.source.with_siblings((".txt", ".ann")) if job.source.single else job.entries
    notes = [entry for entry in entries if entry.suffix == ".txt"]
    standoff = {entry.stem: entry for entry in entries if entry.suffix == ".ann"}
    if orphans := standoff.keys() - {entry.stem for entry in notes}:
        raise InputError("there is no .txt file of the same name beside it", standoff[min(orphans)].label)
    folders = Folders(job, notes, read_text)
    for entry in folders.in_order(notes):
        note = folders.note(entry, read_text(entry))
        if annotations := standoff.get(entry.stem):
            marks = _marks(annotations, job.summary)
            if marks or entry.stem not in folders.listed:
                note.mentions = job.mentions(note.text, marks, annotations.label)
        yield note


def _marks(entry: Entry, summary: Summary) -> list[Mark]:
    spans: dict[str, Mark] = {}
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
            spans[match[1]] = Mark(fragments, match[4], [("type", match[2])], line=number)
        elif match := ATTRIBUTE.fullmatch(line):
            labels[match[2]].append((match[1], (match[3] or "").strip() or "true"))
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
        mark._replace(labels=[*mark.labels, *labels[id], *labels[event]], code=codes.get(id) or codes.get(event))
        for id, mark in spans.items()
        for event in events.get(id, [""])
    ]


def write(documents: Iterable[Document], output: Output) -> None:
    with note_files(output) as files:
        files.add("annotation.conf", CONFIGURATION.encode())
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
            yield f"A{attributes}\t{name} T{number} {value}\n"
        if mention.code:
            yield f"N{number}\tReference T{number} {OWN_CODES}{quote(mention.code, safe=':')}\t{words}\n"
