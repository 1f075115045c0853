"""Ways to divide mentions into groups: by term, section, metadata and so on."""

import hashlib
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from annotator.reports.tabulating import Columns, Evidence
from assertion import InputError
from assertion.stats import MISSING
from assertion.stats.arrays import Bools, Ints

META = "meta."
AIDED, UNAIDED = "aided", "unaided"
NEGATION_GROUPS = ["With a negation phrase", "Without"]
NOT_GIVEN, THE_REST = "(not given)", "(all other values)"
NO_CONCEPT = "(none of these)"
MOST_VALUES, LONGEST_VALUE = 40, 80
FEWEST_CLUSTERS = 5  # that must share a value, for it to be shown to someone who can't read the notes


class Facet(NamedTuple):
    """Each mention's group, or MISSING, and the groups' names."""

    codes: Ints
    names: list[str]

    @staticmethod
    def of(words: Sequence[str] | NDArray[Any]) -> "Facet":
        """In alphabetical order, so that no tie is broken by the order in which notes were imported."""
        code = {name: position for position, name in enumerate(sorted(set(words)))}
        return Facet(np.fromiter(map(code.__getitem__, words), np.int64, len(words)), list(code))

    def query(self, by: str, code: int) -> dict[str, str]:
        return {"by": by, "key": token(self.names[code])}

    def having(self, key: str) -> Bools:
        return np.isin(self.codes, [code for code, name in enumerate(self.names) if token(name) == key])


def token(name: str) -> str:
    """A keyed hash that stands for a group in a URL, since the group's name may be words from a note."""
    return hashlib.blake2b(name.encode(), key=settings.SECRET_KEY.encode()[:64], digest_size=8).hexdigest()


def arms_of(evidence: Evidence, aided: Bools) -> Ints:
    """For each item, its side of the anchoring experiment: 0 if aided, 1 if drawn to be unaided, or MISSING."""
    arm = np.where(aided, 0, np.where(evidence.items["unaided"], 1, MISSING))
    return np.where(evidence.items["pilot"], MISSING, arm)


class Grouping:
    """The groups that one reader may see. `shared` names the metadata fields open to them; None means all."""

    def __init__(self, evidence: Evidence, shared: Collection[str] | None) -> None:
        self.evidence, self.shared = evidence, shared

    @cached_property
    def fields(self) -> list[str]:
        known = sorted({name for meta in self.evidence.notes["meta"] for name in meta})
        return [name for name in known if self.shared is None or name in self.shared]

    def facet(self, mentions: Columns, by: str, arms: Ints) -> Facet:
        if by.startswith(META):
            codes, names = self._of_notes(by.removeprefix(META))
            return Facet(codes[self.evidence.items["note"][mentions["item"]]], names)
        if by == "aid":
            return Facet(arms[mentions["item"]], [AIDED, UNAIDED])
        if by == "group" and "task" not in mentions:
            return Facet((~mentions["negating"]).astype(np.int64), NEGATION_GROUPS)
        if by == "concept":
            concepts = self.evidence.record.concepts
            return Facet.of([concepts.get(code, NO_CONCEPT) for code in mentions["code"].tolist()])
        if by not in ("term", "section"):
            raise InputError("Mentions can't be grouped in that way.")
        return Facet.of(mentions[by])

    def _of_notes(self, field: str) -> Facet:
        """A field that is unknown or withheld has no groups. Rare values are pooled."""
        metas, clusters = self.evidence.notes["meta"], self.evidence.note_clusters
        if field not in self.fields:
            return Facet(np.full(len(metas), MISSING), [])
        given = ("" if meta.get(field) is None else " ".join(str(meta[field]).split()) for meta in metas)
        value, names = Facet.of([text[:LONGEST_VALUE] for text in given])
        commonest = [code for code in np.argsort(-np.bincount(value), kind="stable").tolist() if names[code]]
        shown = sorted(commonest[:MOST_VALUES])
        if self.shared is not None:
            shown = [code for code in shown if len(np.unique(clusters[value == code])) >= FEWEST_CLUSTERS]
        group = np.array([len(shown) + (not name) for name in names])
        group[shown] = np.arange(len(shown))
        return Facet(group[value], [*(names[code] for code in shown), THE_REST, NOT_GIVEN])
