"""From a tally to estimates whose intervals respect clusters. Every array here has an entry for each subset."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from assertion.stats.arrays import Floats, Ints, divide, exact_sum_by
from assertion.stats.estimate import Estimate
from assertion.stats.intervals import Z, t_quantile, wilson
from assertion.stats.tally import Tally

# In `Spread.scale`, the worst case weighs as much as this many clusters. Chosen with tests/benchmarks/coverage.py.
CAUTION = 0.5
NEGLIGIBLE = 1e-12


class Spread:
    """How a statistic varies from cluster to cluster, by linearisation.

    The statistic's error is about sum(residual) / sum(size) over the mentions, both being given for each kind.
    """

    def __init__(self, tally: Tally, residual: Floats, size: Floats) -> None:
        self.tally = tally
        self.size = tally.total(size)
        self.residuals = tally.in_clusters(residual)
        self.sizes = tally.in_clusters(size)
        squares = exact_sum_by(tally.subset_of, residual**2, tally.subsets, tally.counts)
        self.independent = divide(squares, self.size**2)

    def scale(
        self, unit_variance: Floats, evidence: Floats, least: Floats | None = None, worst_case: Floats | None = None
    ) -> Floats:
        """The reciprocal of the effective sample size, where one mention alone would have `unit_variance`.

        It lies between independent mentions (`least`) and the worst case, in which a cluster is worth one mention.
        `evidence` counts the clusters that have the rarer outcome. The fewer there are, the less the observed variance
        is trusted, and the nearer the result is to the worst case. `worst_case` replaces that with a milder one.
        """
        tally = self.tally
        if least is None:
            least = divide(self.independent, unit_variance)
        per_cluster = divide(tally.over_clusters(self.sizes**2), self.size**2)
        worst = np.maximum(per_cluster, least)

        # The CR2 correction: a large cluster's residual is too small (Bell and McCaffrey 2002).
        rest = 1 - divide(self.sizes, self.size[tally.profile_subset])
        variance = divide(tally.over_clusters(divide(self.residuals**2, rest * (rest > NEGLIGIBLE))), self.size**2)
        df = np.maximum(divide(1, per_cluster) - 1, 1)
        seen = np.clip(least * divide(variance, self.independent) * (t_quantile(df) / Z) ** 2, least, worst)

        if worst_case is not None:
            worst = np.clip(worst_case, seen, worst)
        informative = (self.independent > 0) & (unit_variance > NEGLIGIBLE) & (tally.clusters_with(self.sizes) > 1)
        trust = informative * evidence / (evidence + CAUTION)
        return np.asarray(worst * divide(seen, worst) ** trust)

    def influence(self, subset: int) -> tuple[Ints, Floats]:
        clusters, residuals = self.tally.each_cluster(self.residuals, subset)
        return clusters, residuals / self.size[subset]


@dataclass(frozen=True)
class Estimates:
    """One statistic for every subset."""

    value: Floats
    low: Floats
    high: Floats
    n: Floats
    spread: Spread

    def mapped(self, rising: Callable[[Floats], Floats]) -> "Estimates":
        """The same estimates on another scale."""
        return Estimates(rising(self.value), rising(self.low), rising(self.high), self.n, self.spread)

    def pick(self, subset: int, why_undefined: str) -> Estimate:
        n = round(self.n[subset])
        if not self.spread.size[subset]:
            return Estimate.undefined(why_undefined, n)
        value, low, high = (float(part[subset]) for part in (self.value, self.low, self.high))
        low, high = max(min(round(low, 9), value), -1.0), min(max(round(high, 9), value), 1.0)
        return Estimate(value, low + 0.0, high, n, influence=partial(self.spread.influence, subset))  # no -0.0


def rarer(tally: Tally, one: Floats, other: Floats) -> Floats:
    """How many clusters hold the rarer of two outcomes, each given for each kind."""
    return np.minimum(tally.clusters_with(tally.in_clusters(one)), tally.clusters_with(tally.in_clusters(other)))


def proportion(tally: Tally, hit: Floats, counted: Floats) -> Estimates:
    """The share of hits among the counted mentions, with a Wilson interval on the effective sample size.

    Each argument has an entry for each kind; `hit` and `counted` are 0 or 1.
    """
    total = tally.total(counted)
    share = divide(tally.total(hit * counted), total)
    spread = Spread(tally, (hit - share[tally.subset_of]) * counted, counted)
    scale = spread.scale(share * (1 - share), rarer(tally, hit * counted, (1 - hit) * counted), divide(1, total))
    return Estimates(share, *wilson(share, scale), total, spread)


def f_score(jaccard: Estimates) -> Estimates:
    """F1 from the proportion tp / (tp + fp + fn), of which it is a rising function."""
    return jaccard.mapped(lambda share: 2 * share / (1 + share))
