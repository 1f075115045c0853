"""Stream terms from the UMLS Metathesaurus, keeping in memory only the concepts of the wanted semantic types."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from assertion.concepts.reading import TermReading
from assertion.concepts.terms import Term, ontology_terms
from assertion.errors import InputError
from assertion.formats.common.decoding import lines
from assertion.formats.common.sources import Source, SourceFile

FILES = {"MRCONSO.RRF": 18, "MRSTY.RRF": 6}  # with their numbers of fields
LANGUAGE, SOURCE, STRING, SUPPRESS = 1, 11, 14, 16


def _file_name(entry: SourceFile) -> str:
    return PurePosixPath(entry.name).name.upper()


def is_umls(source: Source) -> bool:
    return any(_file_name(entry) in FILES for entry in source.entries)


def _rows(source: Source, name: str, concepts: set[str] | None = None) -> Iterator[list[str]]:
    entries = [entry for entry in source.entries if _file_name(entry) == name]
    if len(entries) != 1:
        fault = "is there more than once" if entries else "is missing"
        raise InputError(f"{name} {fault}: give a folder or zip with one MRCONSO.RRF and one MRSTY.RRF", source.name)
    for number, line in enumerate(lines(entries[0]), 1):
        if line.count("|") not in (FILES[name], FILES[name] - 1):  # the last field has a bar after it too
            if line.isspace():
                continue
            raise InputError(f"expected {FILES[name]} fields with | between them", entries[0].label, number)
        # Most of the millions of lines are of other concepts, and aren't worth splitting.
        if concepts is None or line[: line.find("|")] in concepts:
            yield line.split("|")


def read_umls(source: Source, reading: TermReading) -> Iterator[Term]:
    """The strings that pass the filter and that UMLS does not suppress, each with its CUI as the code."""
    keep = reading.options.umls
    types = {name.casefold() for name in keep.semantic_types}
    sources, languages = ({name.upper() for name in names} for names in (keep.sources, keep.languages))
    concepts = {cui for cui, tui, _, name, *_ in _rows(source, "MRSTY.RRF") if not types or _is_among(types, tui, name)}
    if not concepts:
        raise InputError(f"MRSTY.RRF has none of the semantic types {', '.join(keep.semantic_types)}", source.name)
    found = False
    others: set[str] = set()
    for row in _rows(source, "MRCONSO.RRF", concepts):
        if row[SUPPRESS] in ("O", "E", "Y") or (languages and row[LANGUAGE] not in languages):
            continue
        if sources and row[SOURCE].upper() not in sources:
            others.add(row[SOURCE])
            continue
        found = True
        yield from ontology_terms([reading.untagged(row[STRING])], row[0])
    if not found:
        hint = f"; those types have terms from {', '.join(sorted(others)[:12])}" if others else ""
        wanted = f"{', '.join(keep.sources) or 'any source'} in {', '.join(keep.languages) or 'any language'}"
        raise InputError(f"MRCONSO.RRF has no term of the wanted semantic types from {wanted}{hint}", source.name)


def _is_among(types: set[str], tui: str, name: str) -> bool:
    return tui.casefold() in types or name.casefold() in types
