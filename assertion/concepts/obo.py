"""Read the names and exact synonyms of an OBO ontology."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from assertion.concepts.terms import Term, ontology_terms
from assertion.errors import InputError
from assertion.formats.common.decoding import lines
from assertion.formats.common.sources import SourceFile
from assertion.formats.common.tables import is_workbook

_UNQUOTED = re.compile(r"(?:[^\\!{]|\\.)*+")  # up to a comment or trailing modifiers
_QUOTED = re.compile(r'"((?:[^\\"]|\\.)*+)"\s*(\w*)')
_ESCAPE = re.compile(r"\\(.)")

_Stanza = list[tuple[int, str, str]]  # line, tag and value


def is_obo(entry: SourceFile) -> bool:
    if entry.suffix == ".obo":
        return True
    if is_workbook(entry):
        return False
    with closing(lines(entry)) as stream:
        return any(line.startswith(("format-version:", "[Term]")) for line in islice(stream, 5))


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda escape: " " if escape[1] in "ntW" else escape[1], text).strip()


def _stanzas(entry: SourceFile) -> Iterator[_Stanza]:
    stanza: _Stanza | None = None
    for number, line in enumerate(map(str.strip, lines(entry)), 1):
        if line.startswith("["):
            if stanza:
                yield stanza
            stanza = [] if line.lower().startswith("[term]") else None
        elif stanza is not None:
            tag, _, value = line.partition(":")
            if tag in ("id", "name", "is_obsolete", "synonym", "exact_synonym"):
                stanza.append((number, tag, value.strip()))
    if stanza:
        yield stanza


def read_obo(entry: SourceFile) -> Iterator[Term]:
    """Every term that is not obsolete. Broader, narrower and related synonyms name other things, and are left out."""
    synonyms: list[Term] = []
    for stanza in _stanzas(entry):
        values: dict[str, str] = {}
        exact = []
        for number, tag, value in stanza:
            if not tag.endswith("synonym"):
                values[tag] = _unescape(_UNQUOTED.findall(value)[0])
            elif not (quoted := _QUOTED.match(value)):
                raise InputError("a synonym must stand in quotation marks", entry.label, number)
            elif tag == "exact_synonym" or quoted[2].upper() == "EXACT":
                exact.append(_unescape(quoted[1]))
        if "id" not in values:
            raise InputError("this term has no id", entry.label, stanza[0][0])
        if values.get("is_obsolete", "").lower() != "true":
            yield from ontology_terms([values.get("name", "")], values["id"])
            synonyms += ontology_terms(exact, values["id"])
    yield from synonyms  # last, so that one concept's name wins over another's synonym
