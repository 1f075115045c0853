"""Vocabularies as tables and plain lists."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, islice
from os import PathLike
from typing import NamedTuple

from assertion.concepts.headings import HEADER_NAMES, Places, header_index, listed, named_places, unnamed_places
from assertion.concepts.reading import TermReading
from assertion.concepts.terms import Term, checked, is_abbreviation
from assertion.errors import InputError
from assertion.formats.common.decoding import lines
from assertion.formats.common.outputs import atomic_file
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.tables import HEAD, Row, csv_chunks, is_workbook, read_rows

FORMAT_VERSION = "1"
FLAGS = dict.fromkeys(["yes", "y", "true", "1", "x"], True) | dict.fromkeys(["no", "n", "false", "0", ""], False)
_BETWEEN_TERMS = re.compile(r"[|;\n]")
_BETWEEN_ABBREVIATIONS = re.compile(r"[|;\n,]")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_POINT_ZERO = re.compile(r"(?<=\d{5})\.0$")  # as pandas writes a whole number; ICD-9's 250.0 is shorter


class _TermRow(NamedTuple):
    terms: list[Term]  # all with the row's code
    concept: str
    saved: bool = False  # the row is from a file that Pertinent saved, so its code is kept as it is


def write_table(terms: Iterable[Term], names: Mapping[str, str], path: str | PathLike[str]) -> None:
    rows = ((text, code, names.get(code or ""), "yes" if case else "no", FORMAT_VERSION) for text, code, case in terms)
    with atomic_file(path) as stream:
        stream.writelines(csv_chunks(chain([("term", "code", "concept", "match_case", "format_version")], rows)))


def read_table(entry: SourceFile, reading: TermReading) -> Iterator[Term]:
    """The terms of a table with a header, of a table of terms and codes without one, or of a list."""
    # rows wait here until the end, since any of a concept's rows may give its code
    grouped: dict[str, list[_TermRow]] = {}
    for sheet in _sheets(entry, reading):
        for row in _sheet_rows(entry, sheet, reading):
            first = row.terms[0]
            if row.concept and not (row.saved and first.code):
                grouped.setdefault(_concept_key(row.concept), []).append(row)
            elif first.code or not reading.options.code_all:
                if row.concept and first.code:
                    reading.names.setdefault(first.code, row.concept)
                yield from row.terms
            else:
                yield from (term._replace(code=first.text) for term in row.terms)
    saved_codes = {_concept_key(name): code for code, name in reading.names.items()}
    for key, rows in grouped.items():
        name, codes = rows[0].concept, {row.terms[0].code for row in rows if row.terms[0].code}
        code = codes.pop() if len(codes) == 1 else saved_codes.get(key, name)
        reading.summary.count("Concepts with several codes, which take their name as their one code", len(codes) > 1)
        if _concept_key(reading.names.setdefault(code, name)) != key:
            reading.summary.count("Concepts joined to an earlier one that has the same code")
        found = any(_concept_key(term.text) == key for row in rows for term in row.terms)
        reading.summary.count("Concepts whose name is not among their terms, and so is not looked for", not found)
        yield from (term._replace(code=code) for row in rows for term in row.terms)


def _concept_key(name: str) -> str:
    """Other punctuation counts, since "HIV+" is not "HIV-"."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _sheets(entry: SourceFile, reading: TermReading) -> list[str | None]:
    """The sheets that have a header, or all where none has. A text file is one nameless sheet."""
    if not is_workbook(entry):
        return [None]
    with closing(read_rows(entry)) as rows:
        next(rows, None)
    reading.sheets = list(entry.sheets)
    if reading.options.sheet or len(entry.sheets) == 1:
        return [reading.options.sheet]
    headed: dict[str, bool] = {}
    for sheet in reading.sheets:
        with closing(read_rows(entry, _header_names(reading), sheet=sheet)) as rows:
            if head := list(islice(rows, HEAD)):
                top = header_index(head, reading.options.columns)
                headed[sheet] = top is not None and _holds_terms(head[top], head[top + 1 :], reading)
    chosen = [sheet for sheet in headed if headed[sheet]] or list(headed)
    reading.unread_sheets = [sheet for sheet in headed if sheet not in chosen]
    return [*chosen]


def _holds_terms(header: Row, rows: Sequence[Row], reading: TermReading) -> bool:
    try:
        return "term" in named_places(header.cells, rows, reading.options.columns, "")
    except InputError:  # it lacks a column that the user chose
        return False


def _header_names(reading: TermReading) -> list[str]:
    return [*HEADER_NAMES, *filter(None, reading.options.columns.values())]


def _sheet_rows(entry: SourceFile, sheet: str | None, reading: TermReading) -> Iterator[_TermRow]:
    file, chosen = f"{entry.label}, sheet “{sheet}”" if sheet else entry.label, reading.options.columns
    with closing(read_rows(entry, _header_names(reading), sheet=sheet, summary=reading.summary)) as rows:
        head = list(islice(rows, HEAD))
        if not head:
            return
        header: list[str] = []
        if (top := header_index(head, chosen)) is not None:
            reading.summary.count("Title rows above the header, left out", top)
            header, line, head = head[top].cells, head[top].line, head[top + 1 :]
            reading.offer(header)
            places = named_places(header, head, chosen, file)
            reading.record(header, places)
            if "term" not in places:
                cause = f"no column holds the terms: choose one of {listed(header)} (in a command, --term-column)"
                raise InputError(cause, file, line)
        elif any(chosen.values()):
            reading.offer(head[0].cells)
            places = named_places(head[0].cells, head, chosen, file)  # which names the column that is missing
        elif guessed := unnamed_places(head):
            places = guessed
        elif _is_list(entry):
            yield from _list_rows(entry, reading)
            return
        elif any(any(row.cells[1:]) for row in head):
            reading.offer(head[0].cells)
            cause = "can't tell the terms from the codes: add a header row, as in “term,code”, or choose the columns"
            raise InputError(cause, file)
        else:
            places = {"term": [0]}
        width = len(header) or len(places)
        several = bool(header) and header[places["term"][0]].strip().lower().endswith("s")  # "Terms", "Keywords"
        for row in chain(head, rows):
            if any(map(str.strip, row.cells[width:])):
                cause = "the row has more cells than there are columns; put a term with a comma in quotation marks"
                raise InputError(cause, file, row.line)
            if row.cells == header:
                reading.summary.count("Repeats of the header, left out")
            else:
                yield _term_row(row, places, several and "concept" in places, reading, file)


def _is_list(entry: SourceFile) -> bool:
    if entry.suffix in (".csv", ".tsv") or is_workbook(entry):
        return False
    with closing(lines(entry)) as stream:
        return not any("\t" in line.strip() for line in islice(stream, HEAD))


def _list_rows(entry: SourceFile, reading: TermReading) -> Iterator[_TermRow]:
    for number, line in enumerate(map(str.strip, lines(entry)), 1):
        # "#" is also shorthand for a fracture, as in "#NOF", so a comment needs a space after it.
        if line.strip("#") and not line.lstrip("#").startswith(" "):
            yield _TermRow([checked(Term(reading.untagged(line)), entry.label, number)], "")


def _term_row(row: Row, places: Places, several: bool, reading: TermReading, file: str) -> _TermRow:
    cells = {
        role: "|".join(filter(None, [row.cells[place].strip() for place in found if place < len(row.cells)]))
        for role, found in places.items()
    }
    version, flag = cells.get("version"), cells.get("match_case", "")
    if version and version not in (FORMAT_VERSION, f"{FORMAT_VERSION}.0"):
        raise InputError(f"format version {version[:20]} needs a later release of Pertinent", file, row.line)
    if (match_case := FLAGS.get(flag.lower())) is None:
        raise InputError(f"match_case must be yes or no, not “{flag[:20]}”", file, row.line)
    texts = [*filter(str.strip, _BETWEEN_TERMS.split(cells["term"]) if several else [cells["term"]])]
    if not texts:
        raise InputError("the term is empty", file, row.line)
    if synonyms := cells.get("synonyms"):
        texts += filter(str.strip, _BETWEEN_TERMS.split(synonyms))
        reading.summary.count("Cells of synonyms with a comma, which separates nothing; use ; or |", ", " in synonyms)
    code, concept = cells.get("code"), " ".join(cells.get("concept", "").split())
    if code and not version:
        if _ROUNDED.fullmatch(code):
            raise InputError(
                f"a spreadsheet has rounded the code to {code}; format that column as text", file, row.line
            )
        code = _POINT_ZERO.sub("", code)
    # What we saved is taken letter for letter, so that it keeps its fingerprint.
    terms = [Term(text if version else reading.untagged(text), code, match_case) for text in texts]
    if short := cells.get("abbreviations"):
        terms += [
            Term(text, code, match_case or is_abbreviation(text))
            for text in filter(str.strip, _BETWEEN_ABBREVIATIONS.split(short))
        ]
    if "concept" in places and not concept and not version:
        reading.summary.count("Rows with no concept, whose terms join none of the others")
    return _TermRow([checked(term, file, row.line) for term in terms], concept, bool(version))
