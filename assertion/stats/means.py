"""The mean of a positive quantity, such as the time that a mention takes."""

import math

import numpy as np
from numpy.typing import ArrayLike

from assertion.stats.arrays import add_by, codes, exact_sum_by, renumber
from assertion.stats.estimate import Estimate
from assertion.stats.intervals import t_quantile


def mean(amounts: ArrayLike, clusters: ArrayLike, *, counts: ArrayLike | None = None) -> Estimate:
    """sum(amounts) / sum(counts): with a row for each task, its seconds and its mentions give the time a mention.

    Without `counts`, each row counts once. Times are skewed, so the t interval, from the jackknife over clusters, is
    taken on the log scale.

    >>> mean([10, 30, 20], [0, 1, 2], counts=[2, 4, 4]).value
    6.0
    """
    names, cluster = renumber(codes(clusters, "clusters"))
    values = np.asarray(amounts, dtype=float)
    if values.shape != cluster.shape or not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError("amounts must be one non-negative number for each row")
    sizes = add_by(cluster, np.ones_like(cluster) if counts is None else codes(counts, "counts", like=cluster), 0)
    n = int(sizes.sum())
    if not n:
        return Estimate.undefined("nothing was measured")
    totals = exact_sum_by(cluster, values, len(names))
    value = math.fsum(totals.tolist()) / n
    if sizes.max() == n:
        return Estimate(value, None, None, n, "an interval needs more than one document or patient")
    residuals = totals - value * sizes
    error = math.sqrt(math.fsum(((residuals / (n - sizes)) ** 2).tolist()) * (1 - 1 / len(names)))
    if error <= value * 1e-7:
        return Estimate(value, None, None, n, "the measurements do not vary, so they give no interval")
    df = max(n**2 / float((sizes**2).sum()) - 1, 1)
    factor = math.exp(min(float(t_quantile(df)) * error / value, 50))
    return Estimate(value, value / factor, value * factor, n, influence=lambda: (names, residuals / n))
