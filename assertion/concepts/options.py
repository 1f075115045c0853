"""The user's corrections to how a vocabulary would be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from assertion.concepts.terms import UmlsFilter
from assertion.errors import InputError

TERM_COLUMNS = {
    "term": "the words to find",
    "concept": "the concept that the term names",
    "code": "the concept's code",
    "synonyms": "further terms, with ; or | between them",
    "abbreviations": "short forms, which match by case",
    "match_case": "yes where capitals count",
}


@dataclass(frozen=True)
class VocabularyOptions:
    """Whatever is left out here is guessed."""

    columns: Mapping[str, str] = field(default_factory=dict)  # one of TERM_COLUMNS -> its heading, or "" for none
    sheet: str | None = None  # by default, every sheet of terms
    umls: UmlsFilter = field(default_factory=UmlsFilter)
    code_all: bool = False  # a term with neither code nor concept is then a concept of its own

    def __post_init__(self) -> None:
        if unknown := self.columns.keys() - TERM_COLUMNS.keys():
            raise InputError(f"“{min(unknown)}” is not a column's role; those are {', '.join(TERM_COLUMNS)}")
