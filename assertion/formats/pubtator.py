"""PubTator: a title, an abstract, and then a line for each annotation, all under the document's id."""

import re
from collections.abc import Iterator
from itertools import groupby

from assertion.errors import InputError
from assertion.formats.common.decoding import lines
from assertion.formats.common.file_reading import FileReading, place
from assertion.formats.common.raw_mentions import RawMention, first_code, offset
from assertion.records import Document
from assertion.schema import TYPE

PASSAGE = re.compile(r"[^|\t]+\|[ta]\|(.*)")
NO_CODE = ("-1", "-", "None")


def read(reading: FileReading) -> Iterator[Document]:
    for entry in reading.entries:
        numbered = ((number, line.rstrip("\r\n")) for number, line in enumerate(lines(entry), 1) if not line.isspace())
        for id, group in groupby(numbered, lambda each: re.split(r"[|\t]", each[1], maxsplit=1)[0]):
            own = list(group)
            with reading.one_document(entry.label, own[0][0]):
                yield from _read_document(reading, Document(id.strip(), "", file=entry.label, line=own[0][0]), own)


def _read_document(reading: FileReading, note: Document, own: list[tuple[int, str]]) -> list[Document]:
    passages, raws = [], []
    for number, line in own:
        cells = line.rstrip("\t").split("\t")
        if passage := PASSAGE.fullmatch(line):
            passages.append(passage[1])
        elif len(cells) >= 5 and cells[1].isdigit():
            codes = [code.strip() for code in re.split("[|;]", "".join(cells[5:6])) if code not in NO_CODE]
            with place(note.file, number):
                span = offset(cells[1]), offset(cells[2])
            raws.append(RawMention([span], cells[3], [(TYPE, cells[4])], first_code(codes, reading.summary), number))
        elif len(cells) >= 4 and not cells[1].isdigit():
            reading.summary.count("Relations, left out")
        else:
            raise InputError("this line is not a PubTator title, abstract or annotation", line=number)
    if not passages:
        raise InputError("these annotations have no title or abstract above them")
    note.text = "\n".join(passages)
    return reading.by_rater(note, raws)
