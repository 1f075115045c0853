"""BioC, as XML and as JSON."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

import orjson
from lxml import etree
from lxml.builder import E

from assertion.errors import InputError
from assertion.formats.common import limits, own_field
from assertion.formats.common.columns import choose_columns
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.json_items import any_member, as_text, identifier, items, member, opening
from assertion.formats.common.offsets import CODE_POINTS, UTF_8, OffsetConverter, OffsetUnit
from assertion.formats.common.outputs import Output, atomic_file
from assertion.formats.common.quotes import fits
from assertion.formats.common.raw_mentions import RawMention, offset, split_codes
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.summary import Summary
from assertion.formats.common.synonyms import COLUMNS, fold
from assertion.formats.common.xml_items import elements
from assertion.records import Document

NOT_XML = re.compile("[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]")


class PassageText(NamedTuple):
    """A passage's or a sentence's text."""

    offset: int
    text: str
    filler: str  # for the gap before it


def read(reading: FileReading) -> Iterator[Document]:
    for entry in reading.entries:
        for number, document in enumerate(_documents(entry), 1):
            line = document.get("line") if isinstance(document, dict) else None
            with reading.one_document(entry.label, line if type(line) is int else None, f"document {number}"):
                yield from _read_document(reading, document, entry.label)


def _documents(entry: SourceFile) -> Iterator[Any]:
    """Each document, shaped as BioC JSON. The bioc package's readers keep the whole file in memory."""
    start = entry.suffix != ".xml" and opening(entry)
    if not start or start.startswith("<"):
        return map(_as_json, elements(entry, "collection", "document"))
    first = re.search(r'(?<!\\)"(documents|passages)"\s*:', start)
    path = ["item"] * start.startswith("[") + ["documents.item"] * (not first or first[1] == "documents")
    return items(entry, ".".join(path))


def _as_json(element: Any) -> dict[str, Any]:
    node: dict[str, Any] = {"infons": {}, "line": element.sourceline}
    for child in element:
        tag = child.tag
        if tag == "infon":
            node["infons"][child.get("key", "")] = child.text or ""
        elif tag == "location":
            node.setdefault("locations", []).append(dict(child.items()))
        elif tag in ("passage", "sentence", "annotation", "relation"):
            node.setdefault(tag + "s", []).append(_as_json(child))
        elif tag in ("id", "offset", "text"):
            if len(child):
                raise InputError(f"<{tag}> holds markup, which BioC doesn't allow", line=child.sourceline)
            node[tag] = child.text or ""
    return node


def _read_document(reading: FileReading, document: Any, file: str) -> Iterator[Document]:
    meta = dict(member(document, "infons", dict))
    own = own_field.unpack(meta.pop(own_field.KEY, None))
    pieces, parts = [], [document]
    for passage in member(document, "passages", list):
        sentences = member(passage, "sentences", list)
        parts += [passage, *sentences]
        for number, part in enumerate([passage] if member(passage, "text", str) else sentences):
            pieces.append(
                PassageText(offset(any_member(part, "offset")), member(part, "text", str), " " if number else "\n")
            )
    pieces = sorted(piece for piece in pieces if piece.text)
    base = pieces[0].offset if pieces else 0
    raws = [_raw_mention(each, base, reading.summary) for part in parts for each in member(part, "annotations", list)]
    reading.summary.count("Relations, left out", sum(len(member(part, "relations", list)) for part in parts))

    text, unit = _text_and_unit(pieces, raws)
    text = _restore(text, member(own, "controls", dict))
    if own.get("controls"):
        raws = [raw._replace(quote=None) for raw in raws]  # the file's quotes have spaces in place of those characters

    if not own and meta:
        reading.header = list(meta)
        reading.columns = choose_columns(reading.header, ["patient"], reading.options.columns)
        if reading.columns:
            meta["patient"] = meta.pop(reading.columns["patient"])
    id = identifier(own.get("id", document.get("id")), "id")
    note = Document(id if own else id.strip(), text, meta | own.get("meta", {}), file=file)
    yield from reading.by_rater(note, raws, unit, own.get("raters", ()), own_field.answers(own))


def _text_and_unit(pieces: list[PassageText], raws: list[RawMention]) -> tuple[str, OffsetUnit]:
    """The note's text, and whether offsets count characters or bytes, which decides the gaps between passages."""
    text = _join(pieces, len)
    if len(pieces) > 1 and not text.isascii():
        with suppress(InputError):  # raised if counting in bytes makes the passages overlap
            other = _join(pieces, lambda words: len(words.encode()))
            convert = OffsetConverter(other, UTF_8)
            in_bytes = sum(fits(other, [(convert(a), convert(b)) for a, b in raw.spans], raw.quote) for raw in raws)
            if in_bytes > sum(fits(text, raw.spans, raw.quote) for raw in raws):
                return other, UTF_8
    return text, CODE_POINTS


def _join(pieces: list[PassageText], length: Callable[[str], int]) -> str:
    """The note's text. BioC doesn't keep what stood between passages, only how long it was."""
    joined, position = [], pieces[0].offset if pieces else 0
    for piece in pieces:
        if piece.offset < position:
            raise InputError(f"the passage at offset {piece.offset} starts before the last one ends")
        if piece.offset - pieces[0].offset > limits.NOTE_CHARACTERS:
            raise InputError(f"a passage's offset is past {limits.NOTE_CHARACTERS:,}, the limit for a note")
        joined += [piece.filler * (piece.offset - position), piece.text]
        position = piece.offset + length(piece.text)
    return "".join(joined)


def _restore(text: str, controls: dict[str, Any]) -> str:
    """Put back the characters that XML can't hold."""
    if not controls:
        return text
    return re.sub(" ", lambda space: as_text(controls.get(str(space.start()), " "))[:1] or " ", text)


def _raw_mention(annotation: Any, base: int, summary: Summary) -> RawMention:
    spans = []
    for location in member(annotation, "locations", list):
        start = offset(any_member(location, "offset")) - base
        spans.append((start, start + offset(location.get("length"))))
    fields, rater = [], None
    for name, value in member(annotation, "infons", dict).items():
        if fold(name) in COLUMNS["rater"]:
            rater = as_text(value).strip() or None
        else:
            fields.append((name, as_text(value).strip()))
    labels, code = split_codes(fields, summary)
    line = annotation.get("line")
    return RawMention(spans, member(annotation, "text", str), labels, code, line if type(line) is int else None, rater)


def write(documents: Iterable[Document], output: Output) -> None:
    """A note is a document with one passage, and each annotation names its rater."""
    xml = output.format == "bioc"
    about = {"source": "Pertinent", "date": date.today().isoformat(), "key": ""}
    converted = (_document(group, xml, output.summary) for group in own_field.by_note(documents))
    with atomic_file(output.path) as stream:
        if xml:
            head = "".join(f"<{name}>{value}</{name}>" for name, value in about.items())
            stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<collection>{head}\n'.encode())
            stream.writelines(etree.tostring(_as_xml("document", each), encoding="utf-8") + b"\n" for each in converted)
            stream.write(b"</collection>\n")
        else:
            stream.write(orjson.dumps(about)[:-1] + b',"infons":{},"documents":[')
            stream.writelines((b",\n" if number else b"\n") + orjson.dumps(d) for number, d in enumerate(converted))
            stream.write(b"\n]}\n")


def _as_xml(tag: str, node: dict[str, Any]) -> Any:
    element = E(tag)
    for name, value in node.items():
        if name == "infons":
            element.extend(E.infon(words, key=key) for key, words in value.items())
        elif isinstance(value, list):
            element.extend(_as_xml(name.removesuffix("s"), child) for child in value)
        elif tag == "location" or (tag, name) == ("annotation", "id"):
            element.set(name, str(value))
        else:
            element.append(E(name, str(value)))
    return element


def _document(group: list[Document], xml: bool, summary: Summary) -> dict[str, Any]:
    def fit(text: str) -> str:
        return NOT_XML.sub(" ", text) if xml else text

    note = group[0]
    text = fit(note.text)
    annotations = []
    for number, (rater, m) in enumerate(((d.rater, m) for d in group for m in d.mentions or ()), 1):
        about = {"type": "Mention", **m.labels(), "code": m.code, "annotator": rater}
        infons = {name: fit(value) for name, value in about.items() if value}
        places = [{"offset": m.start, "length": m.end - m.start}]
        annotations.append({"id": str(number), "infons": infons, "locations": places, "text": text[m.start : m.end]})
    more: dict[str, Any] = {"id": note.id} if fit(note.id) != note.id else {}
    if text != note.text:
        summary.count("Notes with control characters that XML can't hold, which other tools will see as spaces")
        more["controls"] = {str(match.start()): match[0] for match in NOT_XML.finditer(note.text)}
    strings = {name: value for name, value in note.meta.items() if isinstance(value, str) and name != own_field.KEY}
    infons = {name: value for name, value in strings.items() if (name + value).isprintable()}
    rest = {name: value for name, value in note.meta.items() if name not in infons}
    infons[own_field.KEY] = fit(own_field.pack(group, rest, **more))
    passage = {"infons": {}, "offset": 0, "text": text, "sentences": [], "annotations": annotations, "relations": []}
    return {"id": fit(note.id), "infons": infons, "passages": [passage], "annotations": [], "relations": []}
