"""Vocabularies as tables and plain lists."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from os import PathLike

from assertion.concepts.terms import Term, checked
from assertion.errors import InputError
from assertion.formats.common.columns import column_key
from assertion.formats.common.decoding import lines
from assertion.formats.common.outputs import atomic_file
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.tables import HEAD, Row, csv_chunks, is_workbook, read_rows

FORMAT_VERSION = "1"
# For each role, the likeliest name first.
COLUMNS = {
    role: names.split()
    for role, names in {
        "term": "term terms text phrase str literal conceptname preferredterm preferredlabel name description label",
        "code": "code cui conceptcode icd10 icd10code icd10cm icdcode snomedcode sctid conceptid classid id",
        "synonyms": "synonyms synonym aliases abbreviations abbreviation",
        "case": "matchcase casesensitive exactcase",
        "version": "formatversion",
    }.items()
}
# These may be terms themselves, so they count as a header only in the first row, or beside a known name.
LOOSE_NAMES = ["concept", "finding", "condition", "diagnosis", "disease", "symptom"]
NAMES = [name for names in COLUMNS.values() for name in names]
FLAGS = dict.fromkeys(["yes", "y", "true", "1", "x"], True) | dict.fromkeys(["no", "n", "false", "0", ""], False)
_CODE = re.compile(r"\S*\d\S*")


def write_table(terms: Iterable[Term], path: str | PathLike[str]) -> None:
    rows = ((text, code, "yes" if match_case else "no", FORMAT_VERSION) for text, code, match_case in terms)
    with atomic_file(path) as stream:
        stream.writelines(csv_chunks(chain([("term", "code", "match_case", "format_version")], rows)))


def read_table(entry: SourceFile) -> Iterator[Term]:
    """The terms of a table with a header, of a table of terms and codes without one, or of a list."""
    with closing(read_rows(entry, NAMES)) as rows:
        head = list(islice(rows, HEAD))
        if not head:
            return
        columns = _named_columns(head[0].cells)
        if "term" in columns:
            width = len(head.pop(0).cells)
        elif columns:
            raise InputError("no column holds the terms: name one “term”", entry.label, head[0].line)
        elif guessed := _unnamed_columns(head):
            columns, width = guessed, 2
        elif _is_list(entry):
            yield from _list_terms(entry)
            return
        elif any(any(row.cells[1:]) for row in head):
            raise InputError("can't tell the terms from the codes: add a header row, as in “term,code”", entry.label)
        else:
            columns, width = {"term": 0}, 1
        for row in chain(head, rows):
            if any(map(str.strip, row.cells[width:])):
                cause = "the row has more cells than there are columns; put a term with a comma in quotation marks"
                raise InputError(cause, entry.label, row.line)
            yield from _row_terms(row, columns, entry.label)


def _named_columns(header: Sequence[str]) -> dict[str, int]:
    keys = [column_key(cell) for cell in header]
    roles = COLUMNS | {"term": COLUMNS["term"] + LOOSE_NAMES}
    found = {role: [keys.index(name) for name in names if name in keys] for role, names in roles.items()}
    if not found["term"]:
        found["term"], found["synonyms"] = found["synonyms"], []
    return {role: places[0] for role, places in found.items() if places}


def _unnamed_columns(head: Sequence[Row]) -> dict[str, int] | None:
    """Two columns, of which exactly one holds nothing but codes."""
    if any(len(row.cells) != 2 for row in head):
        return None
    codes = [i for i in (0, 1) if all(_CODE.fullmatch(row.cells[i].strip()) for row in head)]
    return {"code": codes[0], "term": 1 - codes[0]} if len(codes) == 1 else None


def _is_list(entry: SourceFile) -> bool:
    if entry.suffix in (".csv", ".tsv") or is_workbook(entry):
        return False
    with closing(lines(entry)) as stream:
        return not any("\t" in line.strip() for line in islice(stream, HEAD))


def _list_terms(entry: SourceFile) -> Iterator[Term]:
    for number, line in enumerate(map(str.strip, lines(entry)), 1):
        # "#" is also shorthand for a fracture, as in "#NOF", so a comment needs a space after it.
        if line.strip("#") and not line.lstrip("#").startswith(" "):
            yield checked(Term(line), entry.label, number)


def _row_terms(row: Row, columns: dict[str, int], file: str) -> Iterator[Term]:
    cells = {role: row.cells[place].strip() for role, place in columns.items() if place < len(row.cells)}
    if (cells.get("version") or FORMAT_VERSION) not in (FORMAT_VERSION, f"{FORMAT_VERSION}.0"):
        raise InputError(f"format version {cells['version'][:20]} needs a later release of Pertinent", file, row.line)
    match_case = FLAGS.get(cells.get("case", "").lower())
    if match_case is None:
        raise InputError(f"match_case must be yes or no, not “{cells['case'][:20]}”", file, row.line)
    if not cells.get("term"):
        raise InputError("the term is empty", file, row.line)
    for text in [cells["term"], *filter(str.strip, re.split(r"[|;]", cells.get("synonyms", "")))]:
        yield checked(Term(text, cells.get("code"), match_case), file, row.line)
