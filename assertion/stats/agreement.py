"""How well raters agree on one attribute."""

from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from assertion.stats.arrays import MISSING, Bools, Ints, bound, codes, label_codes, pairs_within, renumber, runs
from assertion.stats.clustering import Estimates
from assertion.stats.coefficients import Votes, cohen
from assertion.stats.estimate import Estimate
from assertion.stats.tally import Tally

COEFFICIENTS = ("observed", "cohen_kappa", "fleiss_kappa", "krippendorff_alpha", "gwet_ac1")
FEW_PAIRS = 3  # of raters; with more, the mean of their kappas can be noticeably biased
NO_OVERLAP = "no mention was labelled by two raters"
NO_VARIETY = "the raters all gave the same answer throughout, so chance explains their agreement"


class _Ratings:
    """The mentions that have two or more labels, in all the subsets of a breakdown."""

    def __init__(self, rows: "Agreement", subsets: Ints) -> None:
        self.n_labels = rows.n_labels
        order = np.flatnonzero((subsets != MISSING) & (rows.labels != MISSING))
        key = (rows.mentions * bound(rows.raters) + rows.raters)[order]
        rank = np.argsort(key, kind="stable")
        if not np.diff(key[rank]).all():
            raise ValueError("a rater labels the same mention twice")
        order = order[rank]
        starts, lengths = runs(rows.mentions[order])
        for name, values in ("cluster", rows.clusters[order]), ("subset", subsets[order]):
            if (np.repeat(values[starts], lengths) != values).any():
                raise ValueError(f"the judgments of one mention must have the same {name}")

        order, lengths = order[np.repeat(lengths > 1, lengths)], lengths[lengths > 1]
        self.mention = np.repeat(np.arange(len(lengths)), lengths)
        self.label, self.rater = rows.labels[order], rows.raters[order]
        self.row = order[np.cumsum(lengths) - 1]  # one of each mention's rows
        self.cluster = rows.clusters[self.row]
        self.names, self.subset = renumber(subsets[self.row])
        self.size = max(len(self.names), 1)
        self.n = np.bincount(self.subset, minlength=self.size)
        votes = np.bincount(self.mention * self.n_labels + self.label, minlength=len(lengths) * self.n_labels)
        self.votes = votes.reshape(-1, self.n_labels)
        self.known: dict[tuple[str, int | None], Estimates] = {}

    @cached_property
    def disputed(self) -> Ints:
        return np.bincount(self.subset[np.count_nonzero(self.votes, axis=1) > 1], minlength=self.size)

    @cached_property
    def patterns(self) -> tuple[Tally, Ints]:
        """The tally of each way of voting, and the votes of each kind."""
        kind = self.subset
        for column in self.votes.T:
            _, kind = renumber(kind * bound(column) + column)
        example = np.empty(kind.max(initial=-1) + 1, dtype=np.int64)
        example[kind] = np.arange(len(kind))
        return Tally(kind, self.cluster, self.subset[example], self.size), self.votes[example]

    @cached_property
    def pairings(self) -> tuple[Ints, Ints, Ints]:
        """For every two labels of one mention, their kind and cluster; and each table's subset and two raters."""
        one, other = pairs_within(self.mention)
        raters, rater = renumber(self.rater)
        mention, count = self.mention[one], len(raters)
        keys, table = renumber((self.subset[mention] * count + rater[one]) * count + rater[other])
        kind = (table * self.n_labels + self.label[one]) * self.n_labels + self.label[other]
        owners = np.stack([keys // count**2, raters[keys // count % count], raters[keys % count]], axis=1)
        return kind, self.cluster[mention], owners

    @cached_property
    def pooled_pairs(self) -> Tally:
        kind, cluster, owners = self.pairings
        return Tally(kind, cluster, np.repeat(owners[:, 0], self.n_labels**2), self.size)

    @cached_property
    def single_pairs(self) -> Tally:
        kind, cluster, owners = self.pairings
        return Tally(kind, cluster, np.repeat(np.arange(len(owners)), self.n_labels**2), len(owners))

    @property
    def tables(self) -> Ints:
        return self.pooled_pairs.counts.reshape(-1, self.n_labels, self.n_labels)

    def estimates(self, name: str, label: int | None) -> Estimates:
        if (name, label) not in self.known:
            self.known[name, label] = self._estimate(name, label)
        return self.known[name, label]

    def _estimate(self, name: str, label: int | None) -> Estimates:
        labels = np.arange(self.n_labels)
        codebook = labels if label is None else (labels == label).astype(np.int64)
        if name == "cohen_kappa":
            return self._allowing_for_bias(cohen(self.pooled_pairs, codebook, self.n.astype(float)), label)
        if name == "pairs":
            return cohen(self.single_pairs, codebook, self.tables.sum(axis=(1, 2)).astype(float))
        tally, votes = self.patterns
        method = {
            "observed": Votes.observed,
            "fleiss_kappa": Votes.fleiss,
            "krippendorff_alpha": Votes.krippendorff,
            "gwet_ac1": Votes.gwet,
        }[name]
        return method(Votes(tally, votes @ (codebook[:, None] == np.arange(bound(codebook)))))

    def _allowing_for_bias(self, kappa: Estimates, label: int | None) -> Estimates:
        """A mean of many small tables' kappas is too low. Alpha isn't, so the interval is widened to hold alpha's."""
        many = np.bincount(self.pairings[2][:, 0], minlength=self.size) > FEW_PAIRS
        if not many.any():
            return kappa
        alpha = self.estimates("krippendorff_alpha", label)
        low, high = np.minimum(kappa.low, alpha.low), np.maximum(kappa.high, alpha.high)
        return replace(kappa, low=np.where(many, low, kappa.low), high=np.where(many, high, kappa.high))


class Agreement:
    """Agreement from one row a judgment: its mention, its rater, its label and its mention's cluster.

    MISSING labels are left out, and then so are mentions with fewer than two labels. Wherever a method takes
    `label`, giving one measures that label against the rest. Nothing is computed until it is asked for.

    >>> both = Agreement([0, 0, 1, 1, 2, 2], [7, 9] * 3, [0, 0, 1, 1, 0, 1], clusters=[0, 0, 1, 1, 2, 2], n_labels=2)
    >>> both.n, round(both.coefficient("cohen_kappa").value, 2), list(both.pairs())
    (3, 0.4, [(7, 9)])
    """

    def __init__(
        self, mentions: ArrayLike, raters: ArrayLike, labels: ArrayLike, clusters: ArrayLike, *, n_labels: int
    ) -> None:
        self.n_labels = n_labels
        self.mentions = codes(mentions, "mentions")
        self.raters = codes(raters, "raters", like=self.mentions)
        self.labels = label_codes(labels, "labels", n_labels, self.mentions)
        self.clusters = codes(clusters, "clusters", like=self.mentions)
        self._subsets, self._name, self._index = np.zeros_like(self.mentions), 0, 0

    @property
    def _included(self) -> Bools:
        return np.asarray(self._subsets == self._name)

    @cached_property
    def _ratings(self) -> _Ratings:
        return _Ratings(self, self._subsets)

    def by(self, subsets: ArrayLike) -> dict[int, "Agreement"]:
        """A breakdown in one pass, by week, section or whatever else: one for each code that has shared mentions.

        Every judgment of a mention must have the same code. MISSING rows are left out.
        """
        given = np.where(self._included, codes(subsets, "subsets", like=self.mentions, least=MISSING), MISSING)
        ratings = _Ratings(self, given)
        parts = {name: copy(self) for name in ratings.names.tolist()}
        for index, (name, part) in enumerate(parts.items()):
            part._ratings, part._subsets, part._name, part._index = ratings, given, name, index
        return parts

    def where(self, chosen: ArrayLike) -> "Agreement":
        """The agreement of the rows for which `chosen` is true, be there any or none."""
        keep = self._included & codes(chosen, "chosen", like=self.mentions, below=2).astype(bool)
        labels = np.where(keep, self.labels, MISSING)
        return Agreement(self.mentions, self.raters, labels, self.clusters, n_labels=self.n_labels)

    @property
    def n(self) -> int:
        """How many mentions have two or more labels."""
        return int(self._ratings.n[self._index])

    @property
    def disputed(self) -> int:
        """How many of them have labels that differ."""
        return int(self._ratings.disputed[self._index])

    def coefficient(self, name: str, label: int | None = None) -> Estimate:
        """One of COEFFICIENTS. Cohen's kappa is the mean over pairs of raters, weighted by their shared mentions."""
        if not self.n:
            return Estimate.undefined(NO_OVERLAP)
        return self._ratings.estimates(name, label).pick(self._index, NO_VARIETY)

    def _own_tables(self) -> dict[tuple[int, int], int]:
        owners = self._ratings.pairings[2]
        own = np.flatnonzero(owners[:, 0] == self._index)
        return {(one, other): table for table, (_, one, other) in zip(own.tolist(), owners[own].tolist(), strict=True)}

    def pairs(self, label: int | None = None) -> dict[tuple[int, int], Estimate]:
        """Cohen's kappa for each pair of raters who share a mention, the lower code first."""
        return {
            pair: self._ratings.estimates("pairs", label).pick(table, NO_VARIETY)
            for pair, table in self._own_tables().items()
        }

    def pair_confusions(self) -> dict[tuple[int, int], Ints]:
        """Each pair's counts, with the first rater's labels in rows and the second's in columns."""
        return {pair: self._ratings.tables[table] for pair, table in self._own_tables().items()}

    @property
    def confusion(self) -> Ints:
        """Over all pairs of raters, how often one gave label i and the other label j.

        Neither rater comes first, so the table is symmetric, and its cells on and above the diagonal add up to
        the number of comparisons.
        """
        table = self._ratings.tables[self._ratings.pairings[2][:, 0] == self._index].sum(axis=0)
        return np.asarray(table + table.T - np.diag(table.diagonal()))

    def most_disputed(self, terms: ArrayLike, *, top: int = 20) -> dict[int, "Agreement"]:
        """The `top` terms with the most disputed mentions, in order. Ties go to the rarer term, then the lower code."""
        given, ratings = codes(terms, "terms", like=self.mentions), self._ratings
        own = ratings.subset == self._index
        names, term = renumber(given[ratings.row[own]])
        disputes = np.bincount(term[np.count_nonzero(ratings.votes[own], axis=1) > 1], minlength=len(names))
        ranked = np.lexsort((np.bincount(term), -disputes))[: min(top, int(np.count_nonzero(disputes)))]
        parts = self.by(np.where(np.isin(given, names[ranked]), given, MISSING))
        return {name: parts[name] for name in names[ranked].tolist()}
