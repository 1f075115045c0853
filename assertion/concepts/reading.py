"""What the readers of vocabularies share: the user's choices, and what they learn beside the terms."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from assertion.concepts.options import VocabularyOptions
from assertion.formats.common.summary import Summary

# SNOMED CT ends each fully specified name with one of these, which no note does.
_SEMANTIC_TAG = re.compile(
    r"\s+\((?:disorder|finding|situation|event|procedure|regime/therapy|morphologic abnormality|body structure"
    r"|cell|cell structure|observable entity|organism|substance|product|medicinal product|medicinal product form"
    r"|clinical drug|specimen|physical object|physical force|qualifier value|assessment scale|tumor staging"
    r"|staging scale|person|occupation|life style|social concept|environment|navigational concept)\)\s*$",
    re.IGNORECASE,
)


@dataclass
class TermReading:
    """Filled in while the terms stream."""

    options: VocabularyOptions
    summary: Summary = field(default_factory=Summary)
    names: dict[str, str] = field(default_factory=dict)  # by code, of the concepts that the file names
    header: list[str] = field(default_factory=list)  # the columns to choose from
    roles: dict[str, str] = field(default_factory=dict)  # by heading, of the columns that are read
    sheets: list[str] = field(default_factory=list)
    unread_sheets: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        """What was changed or left out, in sentences fit to show to the user."""
        unread = {"Sheets": self.unread_sheets, "Columns": [name for name in self.header if name not in self.roles]}
        named = [f"{what} that were not read: {', '.join(names)}." for what, names in unread.items() if names]
        return named + self.summary.notes

    def offer(self, header: Sequence[str]) -> None:
        self.header = [name for name in dict.fromkeys([*self.header, *header]) if name.strip()]

    def record(self, header: Sequence[str], places: Mapping[str, Sequence[int]]) -> None:
        self.roles |= {header[place]: role for role, found in places.items() for place in found}

    def count_clashes(self, terms: Sequence[str]) -> None:
        if terms:
            self.summary.count(f"Terms, such as “{terms[0]}”, that have a second code and keep the first", len(terms))

    def untagged(self, text: str) -> str:
        """A term without SNOMED's tag: "Asthma (disorder)" is "Asthma"."""
        if ")" not in text:
            return text
        text, tags = _SEMANTIC_TAG.subn("", text)
        self.summary.count("Terms whose SNOMED tag, such as “(disorder)”, was taken off", tags)
        return text
