"""The chance-corrected coefficients. Each is 1 - disagreement / (disagreement expected by chance).

The variances are linearised as in Gwet (2008), then summed by cluster.
"""

import numpy as np

from assertion.stats.arrays import Floats, Ints, add_by, divide, exact_sum_by, on_grid
from assertion.stats.clustering import NEGLIGIBLE, Estimates, Spread, rarer
from assertion.stats.intervals import KappaModel, wilson
from assertion.stats.tally import Tally

# Allows for mentions with a rare label that the sample missed. Chosen with tests/benchmarks/rare_labels.py.
UNSEEN = 0.5


class Votes:
    """Coefficients for any number of raters. `votes` has a row for each kind: how many raters gave each label."""

    def __init__(self, tally: Tally, votes: Ints) -> None:
        self.tally, self.votes = tally, votes
        self.raters = votes.sum(axis=1).astype(float)
        self.shares = votes / self.raters[:, None]
        self.agreeing: Floats = (votes * (votes - 1)).sum(axis=1) / (self.raters * (self.raters - 1))
        self.ones = np.ones(len(votes))
        self.n = tally.total(self.ones)

    def _means(self, size: Floats) -> tuple[Floats, Floats]:
        """Each subset's observed agreement and label shares."""
        total = self.tally.total(size)
        means = [divide(self.tally.total(column * size), total) for column in (self.agreeing, *self.shares.T)]
        return means[0], np.stack(means[1:], axis=1)

    def observed(self) -> Estimates:
        """The share of pairs of raters who agree on a mention, averaged over mentions."""
        observed, _ = self._means(self.ones)
        return self._on_agreement_scale(observed, self.agreeing - observed[self.tally.subset_of])

    def _on_agreement_scale(self, observed: Floats, residual: Floats) -> Estimates:
        spread = Spread(self.tally, residual, self.ones)
        scale = spread.scale(observed * (1 - observed), rarer(self.tally, self.agreeing, 1 - self.agreeing))
        return Estimates(observed, *wilson(observed, scale), self.n, spread)

    def gwet(self) -> Estimates:
        """AC1, whose chance agreement is sum(p * (1 - p)) / (labels - 1) over the labels' shares."""
        of, others = self.tally.subset_of, self.votes.shape[1] - 1
        observed, shares = self._means(self.ones)
        chance = (shares * (1 - shares)).sum(axis=1) / others
        own_chance = (self.shares * (1 - shares[of])).sum(axis=1) / others
        shortfall = (1 - observed) / (1 - chance)
        residual = self.agreeing - observed[of] - 2 * shortfall[of] * (own_chance - chance[of])
        return self._on_agreement_scale(observed, residual).mapped(lambda share: (share - chance) / (1 - chance))

    def fleiss(self) -> Estimates:
        """Fleiss' kappa, whose chance agreement is sum(p ** 2). Every mention counts the same."""
        return self._pooled(self.ones, np.ones(self.tally.subsets))

    def krippendorff(self) -> Estimates:
        """Nominal alpha. Every rating counts the same, and chance draws two ratings without replacement."""
        return self._pooled(self.raters, 1 - divide(1, self.tally.total(self.raters)))

    def _pooled(self, size: Floats, correction: Floats) -> Estimates:
        of = self.tally.subset_of
        observed, shares = self._means(size)
        chance = (shares**2).sum(axis=1)
        defined = 1 - chance > NEGLIGIBLE
        room = (1 - chance) * defined
        shortfall = divide(1 - observed, room)
        own_chance = (self.shares * shares[of]).sum(axis=1)
        residual = divide(self.agreeing - observed[of] - 2 * shortfall[of] * (own_chance - chance[of]), room[of])
        spread = Spread(self.tally, residual * size, size * defined[of])
        uncommon = np.arange(shares.shape[1]) != shares.argmax(axis=1)[of, None]
        evidence = rarer(self.tally, 1 - self.agreeing, ((self.votes > 1) & uncommon).sum(axis=1).astype(float))
        rare = (self.votes * uncommon).any(axis=1) * size
        return _kappa(1 - shortfall * correction, shares, spread, evidence, rare, self.n)


def cohen(tally: Tally, codebook: Ints, n: Floats) -> Estimates:
    """Cohen's kappa of each pair of raters, averaged within each subset with weights of the pairs' shared mentions.

    The tally's kinds are the cells of one square table after another. `codebook` says what each of a table's labels
    counts as. A pair whose kappa is undefined is left out.
    """
    labels = len(codebook)
    tables = tally.counts.reshape(-1, labels, labels)
    of = tally.subset_of[:: labels**2]
    same = codebook[:, None] == codebook
    counts_as = codebook[:, None] == np.arange(codebook.max() + 1)

    # Whole numbers until each division, so that exchanging the two raters changes nothing.
    shared = tables.sum(axis=(1, 2))
    first, second = tables.sum(axis=2) @ counts_as, tables.sum(axis=1) @ counts_as
    agreed, by_chance = (tables * same).sum(axis=(1, 2)), (first * second).sum(axis=1)
    kappa = divide(shared * agreed - by_chance, shared**2 - by_chance)
    weight = shared * (by_chance < shared**2)
    total = add_by(of, weight, tally.subsets)
    mean = divide(exact_sum_by(of, kappa * weight * 2**20, tally.subsets), total) / 2**20

    def each_cell(of_pair: Floats | Ints) -> Floats:
        return np.asarray(of_pair, dtype=float)[:, None, None]

    chance, size = each_cell(by_chance / shared**2), each_cell(weight > 0) * np.ones_like(tables)
    own_chance = (second[:, codebook, None] + first[:, None, codebook]) / each_cell(shared)
    within = divide(same - each_cell(agreed / shared) - each_cell(1 - kappa) * (own_chance - 2 * chance), 1 - chance)
    spread = Spread(tally, on_grid((within + each_cell(kappa - mean[of])) * size).ravel(), size.ravel())

    used = np.stack([add_by(of, column * (weight > 0), tally.subsets) for column in (first + second).T], axis=1)
    uncommon = codebook != used.argmax(axis=1)[of, None]
    evidence = rarer(tally, (~same * size).ravel(), (same * uncommon[:, :, None] * size).ravel())
    rare = ((uncommon[:, :, None] | uncommon[:, None, :]) * size).ravel()
    return _kappa(mean, divide(used, 2 * total[:, None]), spread, evidence, rare, n)


def _kappa(value: Floats, shares: Floats, spread: Spread, evidence: Floats, rare: Floats, n: Floats) -> Estimates:
    """Kappa's interval. It depends mostly on the mentions to which some rater gave a less common label.

    In the worst case, all such mentions of a cluster count as one. `rare` has the size of each kind of such mention,
    and 0 for the other kinds.
    """
    model, tally = KappaModel(shares), spread.tally
    variance = model.variance(value)
    together = divide(tally.over_clusters(tally.in_clusters(rare) ** 2) * n, tally.total(rare) * spread.size)
    worst_case = (together + UNSEEN) * np.maximum(divide(spread.independent, variance), divide(1, n))
    return Estimates(value, *model.interval(value, spread.scale(variance, evidence, worst_case=worst_case)), n, spread)
