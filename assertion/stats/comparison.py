"""Whether two algorithms, or two parts of a study, differ."""

import math
from dataclasses import dataclass

import numpy as np

from assertion.stats.accuracy import INVENTED, NO_GOLD, NOT_PREDICTED, Evaluation
from assertion.stats.arrays import Floats, Ints, add_by, renumber
from assertion.stats.estimate import Estimate

EXACT_TEST_STEPS = 20_000_000  # about 20 ms


def difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` minus `second`: two algorithms on the same gold, or one statistic on aided and unaided items.

    They may share any of their mentions and clusters, so long as both number the clusters alike. The interval
    combines their own intervals and their correlation over clusters (MOVER: Newcombe 1998, Zou and Donner 2008).
    Its `n` is the smaller of theirs.
    """
    n = min(first.n, second.n)
    if first.value is None or second.value is None:
        return Estimate.undefined(str(first.reason if first.value is None else second.reason), n)
    value = first.value - second.value
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return Estimate(value, None, None, n, first.reason or second.reason)
    correlation = _correlation(first, second)

    def margin(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * (one * other), 0))

    low = value - margin(first.value - first.low, second.high - second.value)
    return Estimate(value, low, value + margin(first.high - first.value, second.value - second.low), n)


def _correlation(first: Estimate, second: Estimate) -> float:
    if first.influence is None or second.influence is None:
        raise ValueError("only estimates that come straight from their data can be compared")
    (clusters, one), (other_clusters, other) = first.influence(), second.influence()
    one_squares, other_squares = _sum(one**2), _sum(other**2)
    if not one_squares or not other_squares:
        return 0.0
    _, here, there = np.intersect1d(clusters, other_clusters, assume_unique=True, return_indices=True)
    correlation = _sum(one[here] * other[there]) / math.sqrt(one_squares * other_squares)
    # The correlation is capped a little below 1, since two algorithms that never differ in a small sample still might.
    typical = math.sqrt(_sum((one**2) ** 2) * _sum((other**2) ** 2)) / (one_squares * other_squares)
    return min(correlation, 1 - typical)


def _sum(values: Floats) -> float:
    return float(np.sort(values).sum())  # sorted, so that the numbering of clusters cannot change the last bit


@dataclass(frozen=True)
class PairedTest:
    """`only_first` and `only_second` are the rows that only that algorithm gets right."""

    p_value: float | None
    n: int
    only_first: Ints
    only_second: Ints
    reason: str | None = None


def paired_test(first: Evaluation, second: Evaluation, label: int | None = None) -> PairedTest:
    """A two-sided test of whether two algorithms are right equally often, or equally often about `label`.

    It asks how often exchanging the algorithms' answers in whole clusters would give as large a lead. With one
    mention a cluster that is McNemar's exact test. Invented mentions count as errors. Weights play no part.
    """
    ours, theirs = (np.flatnonzero(rows.scored & (rows.gold != INVENTED)) for rows in (first, second))
    if not all(
        map(
            np.array_equal,
            (ours, first.gold[ours], first.clusters[ours]),
            (theirs, second.gold[theirs], second.clusters[theirs]),
        )
    ):
        raise ValueError("a paired test needs both algorithms scored on the same rows")
    n = len(ours)
    if not (n and first.predicts and second.predicts):
        nothing = np.zeros(0, dtype=np.int64)
        return PairedTest(None, n, nothing, nothing, NOT_PREDICTED if n else NO_GOLD)

    one, other = first.rows("wrong", label), second.rows("wrong", label)
    clusters, cluster = renumber(np.concatenate([first.clusters[one], second.clusters[other]]))
    leads = add_by(cluster, np.repeat([-1, 1], [one.sum(), other.sum()]), len(clusters)).astype(np.int64)
    reason = (first.unmeasured | second.unmeasured).get("accuracy")
    p_value = None if reason else _sign_flip_test(leads)
    return PairedTest(p_value, n, ours[other[ours] & ~one[ours]], ours[one[ours] & ~other[ours]], reason)


def _sign_flip_test(leads: Ints) -> float:
    sizes, lead = np.sort(np.abs(leads[leads != 0])), abs(int(leads.sum()))
    total = int(sizes.sum())
    if not lead:
        return 1.0
    if len(sizes) * total > EXACT_TEST_STEPS:
        return math.erfc((lead - 1) / math.sqrt(2 * int((sizes**2).sum())))
    # With random signs, the chance of each total of the negative leads, up to the smaller of the observed totals.
    chances = np.zeros((total - lead) // 2 + 1)
    chances[0] = 1
    for size in sizes.tolist():
        chances[size:] = chances[size:] + chances[:-size]
        chances /= 2
    return min(2 * float(chances.sum()), 1.0)
