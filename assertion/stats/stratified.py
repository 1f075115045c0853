"""Accuracy and prevalence in a corpus, from a sample that was drawn at a different rate in each stratum."""

from functools import partial
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from assertion.stats.arrays import Bools, Floats, Ints, add_by, codes, divide
from assertion.stats.estimate import Estimate

TP, FP, FN, TN = CELLS = range(4)
NO_GOLD = "a stratum has no gold yet, so the sample cannot stand for the corpus"


class Ratio(NamedTuple):
    """A measure that is hits / (hits + misses), each being a sum of cells."""

    hits: list[int]
    misses: list[int]
    why_undefined: str


RATIOS = {
    "sensitivity": Ratio([TP], [FN], "nothing in the sample is positive in the gold"),
    "specificity": Ratio([TN], [FP], "nothing in the sample is negative in the gold"),
    "ppv": Ratio([TP], [FP], "the system calls nothing in the sample positive"),
    "npv": Ratio([TN], [FN], "the system calls nothing in the sample negative"),
    "f1": Ratio([TP], [FP, FN], "nothing in the sample is positive, in the gold or for the system"),
    "prevalence": Ratio([TP, FN], [FP, TN], "the sample is empty"),
}


def confusion_cells(gold: ArrayLike, predicted: ArrayLike) -> Ints:
    """From a yes or no for each unit, by the gold and by the system: its row of `StratifiedSample`'s counts."""
    real, called = np.asarray(gold, dtype=bool), np.asarray(predicted, dtype=bool)
    return np.stack([real & called, ~real & called, real & ~called, ~real & ~called], axis=1).astype(np.int64)


class StratifiedSample:
    """`counts` has a row of TP, FP, FN and TN for each unit that was drawn and has gold, and `strata` its stratum.

    A unit is what was drawn. If patients were, a row holds a single 1 to score patients, and the patient's sums to
    score notes or mentions. A unit with nothing to count still needs its row of zeros. `population` gives each
    stratum's units in the corpus, and `copies` lets a row stand for several units.

    If the units themselves are scored, and the strata are this system's own results, `calls` says for each stratum
    whether the system calls it positive. The intervals then need not allow for a cell that can't occur, such as a
    false positive where nothing was called.

    >>> counts = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    >>> sample = StratifiedSample(counts, [0, 0, 1, 1], population=[100, 1000], copies=[45, 5, 1, 99])
    >>> sample.measure("sensitivity").value
    0.9
    """

    def __init__(
        self,
        counts: ArrayLike,
        strata: ArrayLike,
        *,
        population: ArrayLike,
        calls: ArrayLike | None = None,
        copies: ArrayLike | None = None,
    ) -> None:
        self.population = codes(population, "population")
        self.strata = codes(strata, "strata", below=len(self.population))
        self.counts: Floats = np.asarray(counts, dtype=float).reshape(-1, len(CELLS))
        self.copies: Floats = np.ones(len(self.strata)) if copies is None else np.asarray(copies, dtype=float)
        if not len(self.counts) == len(self.copies) == len(self.strata) or (self.counts < 0).any():
            raise ValueError("counts needs a row of four numbers, none negative, for each entry of strata")
        self.sampled = self._by_stratum(np.ones(len(self.strata)))
        if (self.sampled.round(6) > self.population).any():
            raise ValueError("a stratum has more units in the sample than in the corpus")
        self.weights = divide(self.population, self.sampled)  # how many units of the corpus each one stands for
        self._possible: Bools = np.ones((len(self.population), len(CELLS)), dtype=bool)
        if calls is not None:
            called = codes(calls, "calls", like=self.population, below=2).astype(bool)
            self._possible = np.stack([called, called, ~called, ~called], axis=1)
            self._possible |= np.stack([self._by_stratum(cell) > 0 for cell in self.counts.T], axis=1)

    def measure(self, name: str) -> Estimate:
        """One of RATIOS: the ratio of weighted totals (Cochran 1977, section 6.11), with a 95% interval.

        Where a rare outcome hides in a thinly sampled stratum, the sample often holds none, and its variance then
        looks small. So each bound allows, with a chance of one half, for one unseen unit that would move it outwards,
        in the stratum with the largest weight where that could occur (after Fay and Kim's mid-p intervals for
        standardised rates, 2017).
        """
        ratio = RATIOS[name]
        hits, misses = (self.counts[:, cells].sum(axis=1) for cells in (ratio.hits, ratio.misses))
        n = round(float(self.copies @ (hits + misses)))
        if ((self.population > 0) & (self.sampled == 0)).any():
            return Estimate.undefined(NO_GOLD, n)
        hit_total, miss_total = self._total(hits), self._total(misses)
        if not hit_total + miss_total:
            return Estimate.undefined(ratio.why_undefined, n)
        value = hit_total / (hit_total + miss_total)
        shapes = [
            self._beta(hits, misses, more_hits=self._one_more(hits, ratio.hits)),
            self._beta(hits, misses, more_misses=self._one_more(misses, ratio.misses)),
        ]
        low, high = min(_quantile(shapes, 0.025), value), max(_quantile(shapes, 0.975), value)
        influence = partial(self._influence, hits * (1 - value) - misses * value)
        if name == "f1":  # a rising function of TP / (TP + FP + FN)
            value, low, high = (2 * share / (1 + share) for share in (value, low, high))
        return Estimate(value, low, high, n, influence=influence)

    def sampling_variance(self, amounts: Floats) -> float:
        """The variance of the weighted total of `amounts`, over all the samples that this corpus could give."""
        means = divide(self._by_stratum(amounts), self.sampled)
        spread = divide(self._by_stratum((amounts - means[self.strata]) ** 2), self.sampled - 1)
        # A stratum with one unit has no sample variance, so the square of that unit's amount is used.
        spread = np.where(self.sampled > 1, spread, means**2)
        return float((self.population * (self.weights - 1) * spread).sum())

    def _influence(self, residuals: Floats) -> tuple[Ints, Floats]:
        """Each unit's influence on a ratio, up to a common factor, for each of the two variances that `_beta` sums."""
        weights, means = self.weights[self.strata], divide(self._by_stratum(residuals), self.sampled)[self.strata]
        spreads = np.sqrt(weights * self.copies) * [residuals, np.sqrt(weights - 1) * (residuals - means)]
        return np.arange(spreads.size), spreads.ravel()

    def _by_stratum(self, amounts: Floats) -> Floats:
        return add_by(self.strata, amounts * self.copies, len(self.population))

    def _total(self, amounts: Floats) -> float:
        return float(self.weights @ self._by_stratum(amounts))

    def _one_more(self, amounts: Floats, cells: list[int]) -> float:
        """What one more unit with this outcome could add to its total."""
        if not self.copies @ amounts:  # the outcome was never seen, so allow for all of a unit's counts
            amounts = self.counts.sum(axis=1)
        usual = divide(self.copies @ amounts, self.copies @ (amounts > 0))
        return float(self.weights[self._possible[:, cells].any(axis=1)].max(initial=0) * max(float(usual), 1))

    def _beta(self, hits: Floats, misses: Floats, more_hits: float = 0, more_misses: float = 0) -> tuple[float, float]:
        """The beta distribution that has the ratio's value and linearised variance, with one more unit added."""
        hit_total = self._total(hits) + more_hits
        total = hit_total + self._total(misses) + more_misses
        share = hit_total / total
        residuals = hits * (1 - share) - misses * share
        # The corpus is itself a sample of notes like these, so rating all of it still leaves an interval.
        variance = self._total(residuals**2) + self.sampling_variance(residuals)
        variance += (more_hits * (1 - share)) ** 2 + (more_misses * share) ** 2
        effective_size = share * (1 - share) * total**2 / variance if variance else 1
        return share * effective_size, (1 - share) * effective_size


def _quantile(shapes: list[tuple[float, float]], level: float) -> float:
    """Of an even mixture of beta distributions. One with a shape of 0 lies wholly at an end."""

    def excess(share: float) -> float:
        below = [float(scipy.special.betainc(a, b, share)) if a and b else float(not a) for a, b in shapes]
        return sum(below) / len(below) - level

    if excess(0) >= 0 or excess(1) <= 0:
        return float(excess(0) < 0)
    return round(float(scipy.optimize.brentq(excess, 0, 1)), 9)
