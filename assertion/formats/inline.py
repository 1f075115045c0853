"""The 2012 paper's inline tags: <CONDITION NUM="1" HIST="1" EXP="0">stroke</CONDITION>. EXP=1 is the patient.

What those tags can't say goes into further attributes, and a mention that crosses another is closed by its NUM.
"""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

from assertion.errors import InputError
from assertion.formats.common import limits
from assertion.formats.common.decoding import read_text
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.folders import NoteNamer, note_files
from assertion.formats.common.outputs import Output
from assertion.formats.common.raw_mentions import RawMention
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.records import Document, Mention

QUOTES = "\"'“”„‘’″"
PAIR = re.compile(rf"\s*+(\w++)\s*=\s*(?:[{QUOTES}]([^<>{QUOTES}]*)[{QUOTES}]|([\w.-]++))")
TAG = re.compile(rf"<(/?)CONDITION\b(?:((?:{PAIR.pattern})*+)\s*>)?", re.IGNORECASE)
# Only what would be taken for a tag is escaped, since notes are full of "<" and "&".
TO_ESCAPE = re.compile(r"(?:<|&((?:amp;)*lt;))(?=/?CONDITION)", re.IGNORECASE)
ESCAPED = re.compile(r"&(?-i:lt;|amp;((?i:(?:amp;)*lt;)))(?=/?CONDITION)", re.IGNORECASE)


def read(reading: FileReading) -> Iterator[Document]:
    folders = NoteNamer(reading, reading.entries, lambda entry: _parse(entry)[0])
    for entry in folders.in_order(reading.entries):
        with reading.one_document(entry.label):
            text, raws = _parse(entry)
            note = folders.note(entry, text)
            yield reading.marked(note, raws) if raws or entry.stem not in folders.listed else note


def _parse(entry: SourceFile) -> tuple[str, list[RawMention]]:
    tagged = read_text(entry)
    pieces = []
    position = length = 0
    line = 1
    opened: dict[int, tuple[int, dict[str, str], int]] = {}  # by the tag's position: start, attributes, line
    numbered: dict[str | None, int] = {}
    closed = []
    for tag in TAG.finditer(tagged):
        pieces.append(_unescape(tagged[position : tag.start()]))
        length += len(pieces[-1])
        line += tagged.count("\n", position, tag.end())
        position = tag.end()
        if tag[2] is None:
            raise InputError("this CONDITION tag is broken", entry.label, line)
        attributes = {name.upper(): quoted or bare for name, quoted, bare in PAIR.findall(tag[2])}
        if not tag[1]:
            if len(opened) == limits.TAG_DEPTH:
                raise InputError(f"over {limits.TAG_DEPTH} CONDITION tags are open at once", entry.label, line)
            opened[position] = length, attributes, line
            numbered[attributes.get("NUM")] = position
            continue
        key = numbered.get(attributes["NUM"], -1) if "NUM" in attributes else next(reversed(opened), -1)
        if key not in opened:
            raise InputError("this tag closes a CONDITION that is not open", entry.label, line)
        closed.append((key, length, *opened.pop(key)))
    if opened:
        raise InputError("this CONDITION is never closed", entry.label, next(iter(opened.values()))[2])
    text = "".join(pieces) + _unescape(tagged[position:])
    return text, [_raw_mention(start, end, attributes, line) for _, end, start, attributes, line in sorted(closed)]


def _raw_mention(start: int, end: int, attributes: dict[str, str], line: int) -> RawMention:
    attributes.pop("EXACT", None)  # in exports of version 0.1, on a mention with a space at its edge
    attributes.pop("NUM", None)
    code = unquote(attributes.pop("CODE", ""))
    return RawMention([(start, end)], None, [(name, unquote(value)) for name, value in attributes.items()], code, line)


def _unescape(text: str) -> str:
    return ESCAPED.sub(lambda match: "&" + match[1] if match[1] else "<", text) if "&" in text else text


def _escape(text: str) -> str:
    return TO_ESCAPE.sub(lambda match: "&amp;" + match[1] if match[1] else "&lt;", text)


def write(documents: Iterable[Document], output: Output) -> None:
    with note_files(output) as files:
        for document in documents:
            files.write(document, {".txt": "".join(_tagged(document, output.summary))})


def _tagged(document: Document, summary: Summary) -> Iterator[str]:
    text = document.text
    mentions = sorted(document.mentions or (), key=lambda mention: (mention.start, -mention.end))
    # At one position, mentions close before others open, and the last opened closes first.
    tags = [(mention.start, 1, number) for number, mention in enumerate(mentions, 1)]
    tags += [(mention.end, 0, -number) for number, mention in enumerate(mentions, 1)]
    position = 0
    opened: dict[int, None] = {}
    for at, opens, number in sorted(tags):
        yield _escape(text[position:at])
        position, number = at, abs(number)
        if opens:
            opened[number] = None
            yield _opening_tag(mentions[number - 1], number, summary)
            continue
        crosses = number != next(reversed(opened))
        summary.count("Mentions that cross another, closed by a tag with NUM that other tools may not read", crosses)
        yield f'</CONDITION NUM="{number}">' if crosses else "</CONDITION>"
        del opened[number]
    yield _escape(text[position:])


def _opening_tag(mention: Mention, number: int, summary: Summary) -> str:
    attributes = {
        "NUM": str(number),
        "HIST": mention.temporality and str(int(mention.temporality == "historical")),
        "EXP": mention.experiencer and str(int(mention.experiencer == "patient")),
    }
    further = {
        "STATUS": mention.status,
        "TEMPORALITY": "hypothetical" if mention.temporality == "hypothetical" else None,
        **{name.upper(): quote(value) for name, value in (mention.own or {}).items()},
        "CODE": mention.code and quote(mention.code, safe=":"),
    }
    summary.count("Mentions with attributes beyond NUM, HIST and EXP, which other tools ignore", any(further.values()))
    return "<CONDITION" + "".join(f' {name}="{value}"' for name, value in (attributes | further).items() if value) + ">"
