"""Notes as .txt and .docx files, a note a file."""

import io
from collections.abc import Iterator
from typing import Any

from assertion.errors import InputError
from assertion.formats import limits
from assertion.formats.archives import open_zip
from assertion.formats.decoding import read_text
from assertion.formats.folders import Folders
from assertion.formats.job import Job
from assertion.formats.sources import Entry
from assertion.formats.synonyms import INLINE_TAG
from assertion.records import Document

WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
CHARACTERS = {WORD + "tab": "\t", WORD + "br": "\n", WORD + "cr": "\n", WORD + "noBreakHyphen": "-"}
# Deleted and moved text, tab stops, and the second copy that Word keeps of a text box.
UNSEEN = {WORD + "del", WORD + "moveFrom", WORD + "pPr"} | {
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
}


def read(job: Job) -> Iterator[Document]:
    folders = Folders(job, job.entries)
    for entry in job.entries:
        text = _word_text(entry) if entry.suffix == ".docx" else read_text(entry)
        job.summary.count(
            "Notes whose CONDITION tags stay in their text; the format inline reads them", bool(INLINE_TAG.search(text))
        )
        if text.strip():
            yield folders.note(entry, text)
        else:
            job.summary.count("Files with no text, left out")


def _word_text(entry: Entry) -> str:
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
