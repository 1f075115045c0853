"""What the gold and the ratings have in common: items, clusters, and ways to group their mentions."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotator.reports.derived.kinds import DOCUMENTS, ITEMS, METADATA
from annotator.reports.derived.segments import Rows
from annotator.reports.facets import META, Facet, Metadata
from annotator.studies.access import Access
from assertion import InputError
from assertion.stats import MISSING
from assertion.stats.arrays import Bools, Ints, renumber

AIDED, UNAIDED = "aided", "unaided"


def positions(keys: Ints, wanted: Ints) -> Ints:
    """Where each wanted key is among `keys`, or MISSING."""
    distinct, codes = renumber(np.concatenate([keys, wanted]))
    place = np.full(len(distinct), MISSING)
    place[codes[: len(keys)]] = np.arange(len(keys))
    return np.asarray(place[codes[len(keys) :]])


class Items:
    """The items of the live study or of a release, with those that the reader is blind to marked."""

    def __init__(self, access: Access, tables: Mapping[str, Rows], *, quoting: bool) -> None:
        self.study, self.tables, self.quoting = access.study, tables, quoting
        self.rows, documents = tables[ITEMS.name], tables[DOCUMENTS.name]
        self._document_clusters = renumber(documents["group"])[1]
        self.clusters: Ints = self._document_clusters[self.rows.places]
        self.test: Bools = documents["test"][self.rows.places]
        self.hidden: Bools = np.isin(self.rows["item"], list(access.unfinished().values_list("item", flat=True)))

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.rows[column]

    def holding(self, rows: Rows) -> Ints:
        """The position of each row's item."""
        return positions(self["item"], rows["item"])

    @cached_property
    def metadata(self) -> Metadata:
        return Metadata(self.study, self.tables[METADATA.name], self._document_clusters, quoting=self.quoting)


class Layer:
    """Some rows that each are a mention: `kept` says which, and `item` gives each one's position among the items."""

    items: Items
    rows: Rows
    kept: Ints
    item: Ints

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.rows[column][self.kept]

    @cached_property
    def clusters(self) -> Ints:
        return self.items.clusters[self.item]

    @property
    def aided(self) -> Bools:
        """For each item, whether any rater had suggestions on screen."""
        raise NotImplementedError

    @cached_property
    def arms(self) -> Ints:
        """For each item, its side of the anchoring experiment: 0 if aided, 1 if drawn to be unaided, or MISSING."""
        arm = np.where(self.aided, 0, np.where(self.items["unaided"], 1, MISSING))
        return np.where(self.items["pilot"], MISSING, arm)

    def facet(self, by: str) -> Facet:
        if by.startswith(META):
            return self.items.metadata.facet(by.removeprefix(META), self.items.rows.places[self.item])
        if by == "aid":
            return Facet(self.arms[self.item], [AIDED, UNAIDED])
        if by not in ("term", "section"):
            raise InputError("Mentions can't be grouped in that way.")
        codes, names = self.rows.words(by)
        return Facet(codes[self.kept], names)
