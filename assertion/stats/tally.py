"""How many mentions of each kind every cluster holds: all that an estimate or its interval needs to know."""

import numpy as np

from assertion.stats.arrays import Floats, Ints, add_by, bound, exact_sum_by, expand, runs


class Tally:
    """Counts by subset, cluster and kind, so that one pass serves every subset of a breakdown.

    A kind is a cell of a table, such as "gold absent, predicted present", within one subset. `subset_of` gives each
    kind's subset, in ascending order. Clusters with the same counts share one profile, so that 100,000 small
    clusters usually cost no more than a few thousand.
    """

    def __init__(self, kind: Ints, cluster: Ints, subset_of: Ints, subsets: int) -> None:
        self.subset_of, self.subsets = subset_of, subsets
        self.counts = np.bincount(kind, minlength=len(subset_of))

        first_kind = np.searchsorted(subset_of, np.arange(subsets))
        place = np.arange(len(subset_of)) - first_kind[subset_of]
        clusters, places = bound(cluster), bound(place)
        if subsets * clusters * places >= 2**63:
            raise ValueError("cluster codes are too large: number them from 0")
        keys = np.sort((subset_of * clusters * places + place)[kind] + cluster * places)
        starts, count = runs(keys)
        keys = keys[starts]
        row = keys // places  # one cluster's part of one subset
        kind = keys - row * places + first_kind[row // clusters]
        row_starts, row_lengths = runs(row)
        self._row_subset, self._row_cluster = np.divmod(row[row_starts], clusters)

        # Among a million clusters, two different ones get the same 64-bit signature about once in ten million studies.
        salt = np.random.default_rng(0).integers(-(2**63), 2**63, len(subset_of))
        signatures = np.add.reduceat(salt[kind] * count, row_starts)
        _, self._row_profile, self._copies = np.unique(signatures, return_inverse=True, return_counts=True)
        example = np.empty(len(self._copies), dtype=np.int64)
        example[self._row_profile] = np.arange(len(row_starts))
        entries = expand(row_starts[example], row_lengths[example])
        self._kind, self._count = kind[entries], count[entries].astype(float)
        self._profile = np.repeat(np.arange(len(example)), row_lengths[example])
        self.profile_subset = self._row_subset[example]

    def total(self, of_kind: Floats) -> Floats:
        """Each subset's sum of a quantity that is given for each kind."""
        return add_by(self.subset_of, self.counts * of_kind, self.subsets)

    def in_clusters(self, of_kind: Floats) -> Floats:
        """Each profile's sum of a quantity that is given for each kind."""
        return add_by(self._profile, self._count * of_kind[self._kind], len(self._copies))

    def over_clusters(self, of_profile: Floats) -> Floats:
        """Each subset's sum, over its clusters, of a quantity that is given for each profile."""
        return exact_sum_by(self.profile_subset, of_profile, self.subsets, self._copies)

    def clusters_with(self, of_profile: Floats) -> Floats:
        """How many of each subset's clusters have a positive amount."""
        return add_by(self.profile_subset, self._copies * (of_profile > 0), self.subsets)

    def each_cluster(self, of_profile: Floats, subset: int) -> tuple[Ints, Floats]:
        """One subset's clusters, in order, and the quantity that each has."""
        rows = slice(*np.searchsorted(self._row_subset, [subset, subset + 1]))
        return self._row_cluster[rows], of_profile[self._row_profile[rows]]


def tally_cells(cell: Ints, cells: int, cluster: Ints, subset: Ints, subsets: int) -> Tally:
    """A tally in which every subset has the same `cells` kinds."""
    return Tally(subset * cells + cell, cluster, np.repeat(np.arange(subsets), cells), subsets)
