"""Tell which kind of vocabulary a path holds, and read it."""

from collections.abc import Generator, Iterator
from os import PathLike
from pathlib import Path

from assertion.concepts import obo, table, umls
from assertion.concepts.reading import TermReading
from assertion.concepts.terms import Term
from assertion.errors import InputError
from assertion.formats.common.sources import Source

MAX_TERMS = 5_000_000
_OTHER_FORMATS = (".json", ".jsonl", ".xml", ".owl", ".rdf", ".ttl", ".html", ".yaml", ".yml", ".rtf", ".pdf", ".docx")


def _open(path: str | PathLike[str], name: str | None) -> Source:
    path = Path(path)
    if path.name.upper() in umls.FILES and path.is_file():
        return Source(path.parent)  # its partner lies beside it
    return Source(path, name)


def holds_umls(path: str | PathLike[str], name: str | None = None) -> bool:
    with _open(path, name) as source:
        return umls.is_umls(source)


def read_terms(path: str | PathLike[str], reading: TermReading, name: str | None = None) -> Generator[Term, None, None]:
    """Stream the terms of a file, folder or zip. `name` stands for the path's own, as for an upload."""
    with _open(path, name) as source:
        count = 0
        for count, term in enumerate(_read(source, reading), 1):
            if count > MAX_TERMS:
                raise InputError(f"there are over {MAX_TERMS:,} terms, which is the limit", source.name)
            yield term
        if not count:
            raise InputError("there is no term in it", source.name)


def _read(source: Source, reading: TermReading) -> Iterator[Term]:
    if umls.is_umls(source):
        reading.summary.format = "umls"
        return umls.read_umls(source, reading)
    if len(source.entries) != 1:
        raise InputError("expected one vocabulary file in it, or UMLS's MRCONSO.RRF and MRSTY.RRF", source.name)
    entry = source.entries[0]
    if entry.suffix in _OTHER_FORMATS:  # each would pass for a list, with a line of markup as a term
        raise InputError(f"{entry.suffix} isn't a format for vocabularies: use CSV, a list, OBO or UMLS", entry.label)
    reading.summary.format = "obo" if obo.is_obo(entry) else "table"
    return obo.read_obo(entry) if reading.summary.format == "obo" else table.read_table(entry, reading)
