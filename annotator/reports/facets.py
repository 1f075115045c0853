"""Ways to divide mentions into groups: by term, section, metadata and so on."""

import hashlib
import re
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.conf import settings

from annotator.reports.derived.segments import Rows
from annotator.studies.models import Study
from assertion.stats import MISSING
from assertion.stats.arrays import Bools, Ints, renumber

META = "meta."
NOT_GIVEN, THE_REST = "(not given)", "(all other values)"
MOST_VALUES = 40

# What may be shown to someone who can't read the notes: a few short categories, each shared by several patients.
MOST_OPEN_VALUES, FEWEST_CLUSTERS = 20, 5
CATEGORY = re.compile(r"(?!.*\d{3})[^\s@]{1,30}( [^\s@]{1,30}){0,3}|(19|20)\d\d")
IDENTIFYING_WORDS = """
    id ids identifier uid uuid key no nr num number mrn ssn csn nhs hadm account patient pt subject person name
    surname initials author provider physician doctor clinician attending nurse signer by address street city town
    zip postcode phone fax email date dob dod birth born time datetime timestamp file path url text comment comments
"""
IDENTIFYING = re.compile(rf"\b({'|'.join(IDENTIFYING_WORDS.split())})\b|name|birth|date|mrn|(patient|subject)id")


class Facet(NamedTuple):
    """Each mention's group, or MISSING, and the groups' names."""

    codes: Ints
    names: list[str]

    def query(self, by: str, code: int) -> dict[str, str]:
        return {"by": by, "key": token(self.names[code])}

    def having(self, key: str) -> Bools:
        return np.isin(self.codes, [code for code, name in enumerate(self.names) if token(name) == key])


def token(name: str) -> str:
    """Stands for a group in an address, where a note's words must not go."""
    return hashlib.blake2b(name.encode(), key=settings.SECRET_KEY.encode()[:64], digest_size=8).hexdigest()


class Metadata:
    """The documents' metadata fields. Unless `quoting`, those that may hold an identifier or free text are withheld."""

    def __init__(self, study: Study, rows: Rows, clusters: Ints, *, quoting: bool) -> None:
        self.study, self.rows, self.clusters, self.quoting = study, rows, clusters, quoting
        self._field, self._words = rows.words("field")
        self._value, _ = rows.words("value")

    @cached_property
    def fields(self) -> dict[str, int]:
        found = {self._words[code]: code for code in renumber(self._field)[0].tolist()}
        return {name: code for name, code in found.items() if self.quoting or self._is_open(name, code)}

    def _is_open(self, name: str, code: int) -> bool:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", name).lower()
        if name == self.study.group_by or IDENTIFYING.search(spaced):
            return False
        values, _ = renumber(self._value[self._field == code])
        categories = len(values) <= MOST_OPEN_VALUES and all(CATEGORY.fullmatch(self._words[each]) for each in values)
        return categories and len(self._by_document(code).names) > 2

    def facet(self, field: str, places: Ints) -> Facet:
        """For mentions whose documents are at these `places`. A field that is unknown or withheld has no groups."""
        if field not in self.fields:
            return Facet(np.full(len(places), MISSING), [])
        codes, names = self._by_document(self.fields[field])
        return Facet(codes[places], names)

    def _by_document(self, field: int) -> Facet:
        own = self._field == field
        places, (values, value) = self.rows.places[own], renumber(self._value[own])
        shown = np.sort(np.argsort(-np.bincount(value), kind="stable")[:MOST_VALUES])
        if not self.quoting:
            shown = shown[[len(np.unique(self.clusters[places[value == each]])) >= FEWEST_CLUSTERS for each in shown]]
        group = np.full(len(values), len(shown))
        group[shown] = np.arange(len(shown))
        codes = np.full(len(self.clusters), len(shown) + 1)
        codes[places] = group[value]
        return Facet(codes, [*(self._words[each] for each in values[shown]), THE_REST, NOT_GIVEN])
