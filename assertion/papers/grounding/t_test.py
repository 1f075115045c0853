"""Comparing two algorithms over the folds of a cross-validation."""

import math
from collections.abc import Sequence
from statistics import fmean, variance
from typing import NamedTuple

from scipy.special import stdtr

from assertion.stats.estimate import Estimate
from assertion.stats.intervals import t_quantile


class TTest(NamedTuple):
    """`difference.n` counts folds. Where `t` and `p_value` are None, `difference.reason` says why."""

    difference: Estimate
    t: float | None = None
    p_value: float | None = None


def corrected_t_test(
    first: Sequence[float | None], second: Sequence[float | None], *, test_share: float | None = None
) -> TTest:
    """Nadeau and Bengio's (2003) two-sided paired t-test of `first` minus `second`, each a score for each fold.

    Folds share training data, so the variance of their mean is (1/k + test size / training size) * s², not s² / k.
    `test_share` is the share of the data that a fold tests on: by default 1/k, as in one k-fold cross-validation.
    A fold in which either score is None or NaN is left out.
    """
    if test_share is not None and not 0 < test_share < 1:
        raise ValueError("test_share must lie between 0 and 1")
    leads = [a - b for a, b in zip(first, second, strict=True) if a is not None and b is not None]
    leads = [float(lead) for lead in leads if not math.isnan(lead)]
    folds = len(leads)
    if folds < 2:
        return TTest(Estimate(leads[0] if leads else None, None, None, folds, "fewer than two folds have both scores"))
    share = test_share or 1 / len(first)
    lead, error = fmean(leads), math.sqrt((1 / folds + share / (1 - share)) * variance(leads))
    if error < 1e-12:
        return TTest(Estimate(lead, None, None, folds, "the difference is the same in every fold"))
    margin = float(t_quantile(folds - 1)) * error
    p_value = 2 * float(stdtr(folds - 1, -abs(lead / error)))
    return TTest(Estimate(lead, lead - margin, lead + margin, folds), lead / error, p_value)
