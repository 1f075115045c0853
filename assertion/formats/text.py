"""Notes as .txt and .docx files, a note a file."""

from collections.abc import Iterator

from assertion.formats.common.decoding import read_text
from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.folders import NoteNamer
from assertion.formats.common.synonyms import INLINE_TAG
from assertion.formats.common.word import word_text
from assertion.records import Document


def read(reading: FileReading) -> Iterator[Document]:
    folders = NoteNamer(reading, reading.entries)
    for entry in reading.entries:
        with reading.one_document(entry.label):
            text = word_text(entry, reading.summary) if entry.suffix == ".docx" else read_text(entry)
            if INLINE_TAG.search(text):
                reading.summary.count("Notes whose CONDITION tags stay in their text; the format inline reads them")
            if text.strip():
                yield folders.note(entry, text)
            else:
                reading.summary.count("Files with no text, left out")
