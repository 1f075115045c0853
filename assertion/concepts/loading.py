"""Tell which kind of vocabulary a path holds, and read it."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from assertion.concepts import obo, table, umls
from assertion.concepts.terms import Term, UmlsFilter
from assertion.errors import InputError
from assertion.formats.common.sources import Source

MAX_TERMS = 5_000_000
_OTHER_FORMATS = (".json", ".jsonl", ".xml", ".owl", ".rdf", ".ttl", ".html", ".yaml", ".yml", ".rtf", ".pdf", ".docx")


def read_terms(path: str | PathLike[str], keep: UmlsFilter, name: str | None = None) -> Iterator[Term]:
    """Stream the terms of a file, folder or zip. `name` stands for the path's own, as for an upload."""
    path = Path(path)
    if path.name.upper() in umls.FILES and path.is_file():
        path, name = path.parent, None  # its partner lies beside it
    with Source(path, name) as source:
        count = 0
        for count, term in enumerate(_read(source, keep), 1):
            if count > MAX_TERMS:
                raise InputError(f"there are over {MAX_TERMS:,} terms, which is the limit", source.name)
            yield term
        if not count:
            raise InputError("there is no term in it", source.name)


def _read(source: Source, keep: UmlsFilter) -> Iterator[Term]:
    if umls.is_umls(source):
        return umls.read_umls(source, keep)
    if len(source.entries) != 1:
        raise InputError("expected one vocabulary file in it, or UMLS's MRCONSO.RRF and MRSTY.RRF", source.name)
    entry = source.entries[0]
    if entry.suffix in _OTHER_FORMATS:  # each would pass for a list, with a line of markup as a term
        raise InputError(f"{entry.suffix} isn't a format for vocabularies: use CSV, a list, OBO or UMLS", entry.label)
    return obo.read_obo(entry) if obo.is_obo(entry) else table.read_table(entry)
