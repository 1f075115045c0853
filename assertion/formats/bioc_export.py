"""Write BioC: a note is a document with one passage, and each annotation names its rater."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Any

import orjson

from assertion.formats import extras
from assertion.formats.outputs import Output, atomic_file
from assertion.formats.summary import Summary
from assertion.records import Document

NOT_XML = re.compile("[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]")


def write(documents: Iterable[Document], output: Output) -> None:
    from bioc import biocjson
    from bioc.biocxml.encoder import encode_document
    from lxml import etree

    xml = output.format == "bioc"
    about = {"source": "Pertinent", "date": date.today().isoformat(), "key": ""}
    converted = (_document(group, xml, output.summary) for group in extras.by_note(documents))
    with atomic_file(output.path) as stream:
        if xml:
            head = "".join(f"<{name}>{value}</{name}>" for name, value in about.items())
            stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<collection>{head}\n'.encode())
            stream.writelines(etree.tostring(encode_document(each), encoding="utf-8") + b"\n" for each in converted)
            stream.write(b"</collection>\n")
        else:
            stream.write(orjson.dumps(about)[:-1] + b',"infons":{},"documents":[')
            for number, each in enumerate(converted):
                stream.write((b",\n" if number else b"\n") + orjson.dumps(biocjson.toJSON(each)))
            stream.write(b"\n]}\n")


def _document(group: list[Document], xml: bool, summary: Summary) -> Any:
    from bioc import BioCAnnotation, BioCDocument, BioCLocation, BioCPassage

    def fit(text: str) -> str:
        return NOT_XML.sub(" ", text) if xml else text

    note = group[0]
    passage = BioCPassage.of_text(fit(note.text))
    for document in group:
        for mention in document.mentions or ():
            annotation = BioCAnnotation()
            annotation.id = str(len(passage.annotations) + 1)
            annotation.text = passage.text[mention.start : mention.end]
            infons = {"type": "Mention", **mention.labels(), "code": mention.code, "annotator": document.rater}
            annotation.infons = {name: fit(value) for name, value in infons.items() if value}
            annotation.add_location(BioCLocation(mention.start, mention.end - mention.start))
            passage.add_annotation(annotation)

    more: dict[str, Any] = {"id": note.id} if fit(note.id) != note.id else {}
    if passage.text != note.text:
        summary.count("Notes with control characters that XML can't hold, which other tools will see as spaces")
        more["controls"] = {str(match.start()): match[0] for match in NOT_XML.finditer(note.text)}
    converted = BioCDocument.of_passages(passage)
    converted.id = fit(note.id)
    converted.infons = {
        name: value
        for name, value in note.meta.items()
        if isinstance(value, str) and (name + value).isprintable() and name != extras.KEY
    }
    rest = {name: value for name, value in note.meta.items() if name not in converted.infons}
    converted.infons[extras.KEY] = fit(extras.pack(group, rest, **more))
    return converted
