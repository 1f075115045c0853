"""Text with its labels written inline, for the demo's notes and for tests."""

import re
from importlib.resources import files
from typing import Any

from assertion import STANDARD, Document, Mention


def note(name: str, marked: str, **meta: Any) -> Document:
    """A document from, say, "No [edema|absent]; [gout|historical other]".

    Attributes not named take their default, and "[edema|]" is unlabelled. With no brackets, `mentions` is None.
    """
    text, mentions = "", []
    for plain, term, bar, values in re.findall(r"([^\[]+)|\[([^\]|]+)(\|?)([^\]]*)\]", marked):
        if term:
            mention, named = Mention(len(text), len(text) + len(term)), values.split()
            for attribute in STANDARD.attributes if named or not bar else ():
                mention.set(attribute.name, next((v for v in named if v in attribute.values), attribute.default))
            mentions.append(mention)
        text += plain or term
    return Document(name, text, meta, mentions or None)


def demo_notes() -> list[Document]:
    notes = []
    for block in files(__package__).joinpath("notes.txt").read_text(encoding="utf-8").split("\n=== ")[1:]:
        header, _, body = block.partition("\n")
        name, kind, patient = header.split(", ")
        notes.append(note(name, body.strip(), kind=kind, patient=patient))
    return notes
