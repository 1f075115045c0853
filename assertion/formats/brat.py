"""brat standoff: each note is a .txt file, with its annotations in an .ann file of the same name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote, unquote

from assertion.errors import InputError
from assertion.formats.common.decoding import read_text
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.folders import NoteNamer, note_files
from assertion.formats.common.labels import Label
from assertion.formats.common.outputs import Output
from assertion.formats.common.raw_mentions import RawMention, first_code
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.records import Document
from assertion.schema import TYPE, Schema

SPAN = re.compile(r"(T\S*)\s+(\S+) +(\d{1,15} +\d{1,15}(?: *; *\d{1,15} +\d{1,15})*)(?:\s(.*))?")
EVENT = re.compile(r"(E\S*)\s+\S+:(\S+)(?:\s.*)?")
ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+)\s+(\S+)(?:\s+(.*))?")
CODE = re.compile(r"N\S*\s+\S+\s+(\S+)\s+(\S+)(?:\s.*)?")
RELATION_OR_COMMENT = re.compile(r"(?:R\S*|\*|#\S*)\s.*")
ONE_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
OWN_CODES = "Code:"  # brat wants a database's name before each code
LINE_END = re.compile(r"\r?\n|\r(?=[TEAMNR#*]\w*\t|$)")  # any other CR is within a quote, where brat leaves it
ANY_TYPE = "Mention"


def read(reading: FileReading) -> Iterator[Document]:
    entries = reading.source.with_siblings((".txt", ".ann")) if reading.source.single else reading.entries
    notes = [entry for entry in entries if entry.suffix == ".txt"]
    standoff = {entry.stem: entry for entry in entries if entry.suffix == ".ann"}
    if orphans := standoff.keys() - {entry.stem for entry in notes}:
        raise InputError("there is no .txt file of the same name beside it", standoff[min(orphans)].label)
    folders = NoteNamer(reading, notes, read_text)
    _learn_flags(reading, standoff.values())
    for entry in folders.in_order(notes):
        with reading.one_document(entry.label):
            note = folders.note(entry, read_text(entry))
            if annotations := standoff.get(entry.stem):
                note.file = annotations.label
                if raws := _raw_mentions(annotations, reading.summary):
                    reading.marked(note, raws, has_bom=entry.has_bom)
                elif entry.stem not in folders.listed:
                    reading.summary.count("Notes with an empty .ann, taken as unrated since brat makes one on opening")
            yield note


def _attribute(match: re.Match[str]) -> Label:
    return match[1], unquote(match[3] or "").strip() or "true"


def _learn_flags(reading: FileReading, standoff: Iterable[SourceFile]) -> None:
    """Find the yes-or-no attributes, among those that annotation.conf declares and those that the files use."""
    labels: set[Label] = set()
    types: dict[str, set[str]] = {}
    for entry in reading.source.settings("annotation.conf"):
        for name, values, kinds in _declared_attributes(read_text(entry)):
            labels.update((name, value) for value in values)
            types.setdefault(name, set()).update(kinds)
    for entry in standoff:
        with suppress(InputError):  # it is reported when its note is read
            matches = map(ATTRIBUTE.fullmatch, LINE_END.split(read_text(entry)))
            labels.update(map(_attribute, filter(None, matches)))
    reading.labels.learn_flags(labels, types)
    reading.source.rewind()


def _declared_attributes(configuration: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each attribute's name, its values, and the types of span that can have it (none, if all can)."""
    groups: defaultdict[str, list[str]] = defaultdict(list)  # brat's own and the file's macros, such as <EVENT>
    section = ""
    for line in map(str.strip, configuration.splitlines()):
        if not line or line.startswith("#"):
            continue
        if line.startswith("["):
            section = line.strip("[]").lower()
        elif macro := re.fullmatch(r"(<[^>]+>)\s*=\s*(.*)", line):
            groups[macro[1]] = macro[2].split("|")
        elif section in ("entities", "spans", "events"):
            groups["<EVENT>" if section == "events" else "<ENTITY>"].append(line.split()[0].lstrip("!"))
        elif section == "attributes":
            fields = {key: listed.split("|") for key, listed in re.findall(r"\b(Arg|Value):([^,\s]+)", line)}
            kinds = [kind for each in fields.get("Arg", []) for kind in groups.get(each, [each])]
            yield line.split()[0], fields.get("Value", ["true"]), [] if "<ANY>" in kinds else kinds


def _raw_mentions(entry: SourceFile, summary: Summary) -> list[RawMention]:
    spans: dict[str, RawMention] = {}
    events: defaultdict[str, list[str]] = defaultdict(list)  # by the span that triggers them
    labels: defaultdict[str, list[Label]] = defaultdict(list)  # by span or event
    codes: defaultdict[str, list[str]] = defaultdict(list)
    references: dict[str, int] = {}
    relations = set()
    for number, line in enumerate(LINE_END.split(read_text(entry)), 1):
        line = line.lstrip()
        if match := SPAN.fullmatch(line):
            if match[1] in spans:
                raise InputError(f"{match[1]} is defined twice", entry.label, number)
            offsets = [int(digits) for digits in match[3].replace(";", " ").split()]
            fragments = list(zip(offsets[::2], offsets[1::2], strict=True))
            spans[match[1]] = RawMention(fragments, match[4], [(TYPE, unquote(match[2]))], line=number)
        elif match := ATTRIBUTE.fullmatch(line):
            labels[match[2]].append(_attribute(match))
            references[match[2]] = number
        elif match := EVENT.fullmatch(line):
            events[match[2]].append(match[1])
            references[match[2]] = number
        elif match := CODE.fullmatch(line):
            codes[match[1]].append(unquote(match[2].removeprefix(OWN_CODES)))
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
        raw._replace(
            labels=[*raw.labels, *labels[id], *labels[event]], code=first_code(codes[id] + codes[event], summary)
        )
        for id, raw in spans.items()
        for event in events.get(id, [""])
    ]


def write(documents: Iterable[Document], output: Output) -> None:
    with note_files(output) as files:
        files.add("annotation.conf", _configuration(output.schema).encode())
        for document in documents:
            files.write(document, {".txt": document.text, ".ann": "".join(_lines(document, output.summary))})


def _configuration(schema: Schema) -> str:
    values = {name: "|".join(map(quote, values)) for name, values in schema.values.items() if name != TYPE}
    lines = [
        *["[entities]", ANY_TYPE, *map(quote, schema.types), ""],
        *["[relations]", "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>", "", "[events]", ""],
        *["[attributes]", *(f"{name}\tArg:<ENTITY>, Value:{listed}" for name, listed in values.items()), ""],
    ]
    return "\n".join(lines)


def _lines(document: Document, summary: Summary) -> Iterator[str]:
    attributes = 0
    for number, mention in enumerate(document.mentions or (), 1):
        # An annotation must fit on one line, so brat splits a mention into fragments at line breaks.
        parts = list(ONE_LINE.finditer(document.text, mention.start, mention.end))
        if not parts or (parts[0].start(), parts[-1].end()) != mention.span:
            summary.count("Mentions written without the line break at their start or end")
        if not parts:
            continue
        words = " ".join(part[0] for part in parts)
        labels, offsets = mention.labels(), ";".join(f"{part.start()} {part.end()}" for part in parts)
        yield f"T{number}\t{quote(labels.pop(TYPE, ANY_TYPE))} {offsets}\t{words}\n"
        for name, value in labels.items():
            attributes += 1
            yield f"A{attributes}\t{name} T{number} {quote(value)}\n"
        if mention.code:
            yield f"N{number}\tReference T{number} {OWN_CODES}{quote(mention.code, safe=':')}\t{words}\n"
