"""Notes as .txt and .docx files, a note a file."""

import io
from collections.abc import Iterator
from typing import Any

from assertion.errors import InputError
from assertion.formats.common import limits
from assertion.formats.common.archives import open_zip
from assertion.formats.common.decoding import read_text
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.folders import NoteNamer
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.synonyms import INLINE_TAG
from assertion.records import Document

WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
CHARACTERS = {WORD + "tab": "\t", WORD + "br": "\n", WORD + "cr": "\n", WORD + "noBreakHyphen": "-"}
# Deleted and moved text, tab stops, and the second copy that Word keeps of a text box.
UNSEEN = {WORD + "del", WORD + "moveFrom", WORD + "pPr"} | {
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
}


def read(reading: FileReading) -> Iterator[Document]:
    folders = NoteNamer(reading, reading.entries)
    for entry in reading.entries:
        text = _word_text(entry) if entry.suffix == ".docx" else read_text(entry)
        reading.summary.count(
            "Notes whose CONDITION tags stay in their text; the format inline reads them", bool(INLINE_TAG.search(text))
        )
        if text.strip():
            yield folders.note(entry, text)
        else:
            reading.summary.count("Files with no text, left out")


def _word_text(entry: SourceFile) -> str:
    """The body as it reads with changes accepted: a paragraph a line, and a table's cells parted by tabs."""
    import docx

    stream = io.BytesIO(entry.read())
    open_zip(stream, entry.label, limits.RECORD_BYTES)
    try:
        body = docx.Document(stream).element.body
        return _text(body).removesuffix("\n")
    except Exception:  # python-docx passes on whatever a damaged part happens to raise
        raise InputError("this is not a Word document, or it is damaged", entry.label) from None


def _text(element: Any) -> str:
    # python-docx's own `text` drops tracked insertions, form fields and text boxes.
    if element.tag in UNSEEN:
        return ""
    if element.tag == WORD + "t":
        return str(element.text or "")
    inner = CHARACTERS.get(element.tag) or "".join(map(_text, element))
    if element.tag == WORD + "tc":
        return inner.removesuffix("\n") + "\t"
    if element.tag == WORD + "tr":
        return inner.removesuffix("\t") + "\n"
    return inner + "\n" if element.tag == WORD + "p" else inner
