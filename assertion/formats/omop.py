"""OMOP CDM 5.4: the NOTE table in, NOTE_NLP out."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import count

from assertion.formats.common.file_reading import FileReading
from assertion.formats.common.outputs import Output, atomic_file
from assertion.formats.common.sentences import SentenceFinder
from assertion.formats.common.summary import Summary
from assertion.formats.common.table_notes import NoteTable
from assertion.formats.common.tables import FORMULA, Cell, csv_chunks
from assertion.records import Document, Mention
from assertion.version import __version__

NOTE = {"id": "noteid", "text": "notetext", "patient": "personid"}
NOTE_NLP = [
    "note_nlp_id", "note_id", "section_concept_id", "snippet", "offset", "lexical_variant", "note_nlp_concept_id",
    "note_nlp_source_concept_id", "nlp_system", "nlp_date", "nlp_datetime", "term_exists", "term_temporal",
    "term_modifiers",
]  # fmt: skip
WIDTH = 250
WORD = re.compile(r"\w+")
TEMPORAL = {"recent": "present", "historical": "past"}
# The modifiers that the specification names, each with our attribute and the value that makes it true.
MODIFIERS = {
    "Negation": ("status", "absent"),
    "Uncertain": ("status", "ambiguous"),
    "Conditional": ("temporality", "hypothetical"),
}


def read(reading: FileReading) -> Iterator[Document]:
    for entry in reading.entries:
        yield from NoteTable(reading, entry, list(NOTE), NOTE).notes()


def write(documents: Iterable[Document], output: Output) -> None:
    with atomic_file(output.path) as stream:
        # A database would read a byte order mark as data.
        stream.writelines(csv_chunks(_rows(documents, output.summary), bom=False))


def term_exists(mention: Mention) -> str | None:
    """Whether the patient has or had it. Unknown if nothing rules it out, and it is ambiguous or has no status."""
    if mention.status == "absent" or mention.temporality == "hypothetical" or mention.experiencer == "other":
        return "N"
    return "Y" if mention.status == "present" else None


def _after_signs(text: str, start: int, end: int) -> int:
    """The first offset from which the text doesn't look like a formula."""
    while sign := FORMULA.match(text, start, end):
        start = sign.end()
    return end - len(text[start:end].lstrip())


def _word_before(text: str, start: int, end: int) -> int | None:
    """The start of the nearest earlier word, if there is one within the column's width."""
    words = [word.start() for word in WORD.finditer(text, max(0, end - WIDTH), start)]
    return words[-1] if words else None


def _quotes(text: str, mention: Mention, sentences: SentenceFinder) -> tuple[str, int, str]:
    """The snippet, offset and lexical variant, as the note's own characters.

    Text that starts like a formula would get an apostrophe, which a database reads as data. So these start elsewhere:
    the snippet a word earlier, since a sign may mean "negative", and the variant after the sign.
    """
    first, last = sentences.bounds(mention, WIDTH)
    start, end = mention.start, min(mention.end, mention.start + WIDTH)
    if FORMULA.match(text, first, last):
        earlier = _word_before(text, first, end)
        first = _after_signs(text, first, last) if earlier is None else earlier
    if FORMULA.match(text, start, end):
        later = _after_signs(text, start, end)
        start = later if later < end else min(first, start)  # a mention such as "++" has nothing after its signs
    return text[first : min(last, first + WIDTH)], start, text[start:end]


def _modifiers(mention: Mention, offset: int, rater: str | None) -> str:
    labels = mention.labels()
    named = {name: str(labels[key] == value).lower() for name, (key, value) in MODIFIERS.items() if key in labels}
    start = str(mention.start) if offset != mention.start else None
    modifiers = {**labels, "start": start, "end": mention.end, "code": mention.code, "rater": rater}
    modifiers |= {**named, "Subject": mention.experiencer}
    return ";".join(f"{name}={str(value).replace(';', ',')}" for name, value in modifiers.items() if value)[:2000]


def _rows(documents: Iterable[Document], summary: Summary) -> Iterator[list[Cell]]:
    yield list(NOTE_NLP)
    now = datetime.now()
    run: list[Cell] = [f"Pertinent {__version__}", f"{now:%Y-%m-%d}", f"{now:%Y-%m-%d %H:%M:%S}"]
    row_ids = count(1)
    for document in documents:
        summary.count("Notes whose text and meta are left out, since NOTE_NLP holds only mentions")
        summary.count("Answers to questions, left out since NOTE_NLP holds only mentions", len(document.answers))
        if not document.mentions:
            continue
        if not re.fullmatch("[0-9]{1,18}", document.id):
            summary.count("Notes whose id is not the whole number that note_id must be; replace it before loading")
        sentences = SentenceFinder(document.text)
        for mention in document.mentions:
            snippet, offset, words = _quotes(document.text, mention, sentences)
            summary.count(f"Mentions cut to {WIDTH} characters", mention.end - mention.start > WIDTH)
            found: list[Cell] = [next(row_ids), document.id, None, snippet, offset, words, None, None]
            yield [
                *found,
                *run,
                term_exists(mention),
                TEMPORAL.get(mention.temporality or ""),
                _modifiers(mention, offset, document.rater),
            ]
