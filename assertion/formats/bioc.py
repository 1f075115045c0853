"""BioC, as XML and as JSON."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from assertion.errors import InputError
from assertion.formats import extras, limits
from assertion.formats.bioc_export import write
from assertion.formats.columns import choose_columns
from assertion.formats.job import Job, place
from assertion.formats.json_items import any_member, as_text, identifier, items, member, opening
from assertion.formats.marks import Mark, offset, span_fault
from assertion.formats.offsets import CODE_POINTS, UTF_8
from assertion.formats.sources import Entry
from assertion.formats.synonyms import COLUMNS, fold
from assertion.formats.xml_items import elements
from assertion.records import Document

__all__ = ["read", "write"]

CODES = (*COLUMNS["code"], "identifier", "conceptid", "mesh")


class Piece(NamedTuple):
    """A passage's or a sentence's text."""

    offset: int
    text: str
    filler: str  # for the gap before it


def read(job: Job) -> Iterator[Document]:
    for entry in job.entries:
        for number, document in enumerate(_documents(entry), 1):
            line = document.get("line") if isinstance(document, dict) else None
            with place(entry.label, line if type(line) is int else None, f"document {number}"):
                found = list(_read_document(job, document, entry.label))
            yield from found


def _documents(entry: Entry) -> Iterator[Any]:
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


def _read_document(job: Job, document: Any, file: str) -> Iterator[Document]:
    meta = dict(member(document, "infons", dict))
    own = extras.unpack(meta.pop(extras.KEY, None))
    pieces, parts = [], [document]
    for passage in member(document, "passages", list):
        sentences = member(passage, "sentences", list)
        parts += [passage, *sentences]
        for number, part in enumerate([passage] if member(passage, "text", str) else sentences):
            pieces.append(Piece(offset(any_member(part, "offset")), member(part, "text", str), " " if number else "\n"))
    pieces = sorted(piece for piece in pieces if piece.text)
    base = pieces[0].offset if pieces else 0
    marks = [_mark(annotation, base) for part in parts for annotation in member(part, "annotations", list)]
    job.summary.count("Relations, left out", sum(len(member(part, "relations", list)) for part in parts))

    text, unit = _join(pieces, len), CODE_POINTS
    if len(pieces) > 1 and not text.isascii() and any(span_fault(text, list(m.spans), m.quote) for m in marks):
        text, unit = _join(pieces, lambda words: len(words.encode())), UTF_8  # then the gaps are in bytes too
    text = _restore(text, member(own, "controls", dict))
    if own.get("controls"):
        marks = [mark._replace(quote=None) for mark in marks]  # they were quoted with spaces in those places

    if not own and meta:
        job.header = list(meta)
        job.columns = choose_columns(job.header, ["patient"], job.options.columns)
        if job.columns:
            meta["patient"] = meta.pop(job.columns["patient"])
    id = identifier(own.get("id", document.get("id")), "id")
    note = Document(id if own else id.strip(), text, meta | own.get("meta", {}), file=file)
    yield from job.by_rater(note, marks, unit, own.get("raters", ()))


def _join(pieces: list[Piece], length: Callable[[str], int]) -> str:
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


def _mark(annotation: Any, base: int) -> Mark:
    spans = []
    for location in member(annotation, "locations", list):
        start = offset(any_member(location, "offset")) - base
        spans.append((start, start + offset(location.get("length"))))
    labels, code, rater = [], None, None
    for name, value in member(annotation, "infons", dict).items():
        key, value = fold(name), as_text(value).strip()
        if key in CODES:
            code = code or value
        elif key in COLUMNS["rater"]:
            rater = value or None
        else:
            labels.append((name, value))
    line = annotation.get("line")
    return Mark(spans, member(annotation, "text", str), labels, code, line if type(line) is int else None, rater)
