"""About how wide a study's intervals will be, before its sample is drawn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from assertion.stats.intervals import KappaModel, wilson
from assertion.stats.stratified import StratifiedSample, confusion_cells


class Margins(NamedTuple):
    """Half the width of each 95% interval, to be read as "about ±". None where there is nothing to estimate from."""

    mentions: int
    shared_mentions: int
    sensitivity: float | None
    specificity: float | None
    kappa: float | None


def expected_margins(
    items: int,
    overlap: float,
    *,
    mentions_per_item: float = 1.2,
    items_per_cluster: float = 1.0,
    prevalence: float = 0.25,
    sensitivity: float = 0.8,
    specificity: float = 0.95,
    kappa: float = 0.8,
    correlation: float = 0.1,
) -> Margins:
    """The margins for a sample of `items`, of which the share `overlap` goes to two raters.

    `prevalence` is the share of mentions that have the label of interest, and `correlation` is how alike two
    mentions of one cluster are: m of them are worth m / (1 + (m - 1) * correlation) independent ones. The defaults
    are round figures near the two papers' own.

    >>> round(expected_margins(1000, 0.2).sensitivity, 3)
    0.045
    """
    shares = overlap, prevalence, sensitivity, specificity, kappa, correlation
    if min(items, mentions_per_item, items_per_cluster, *shares) < 0 or max(shares) > 1:
        raise ValueError("sizes must not be negative, and shares must lie between 0 and 1")
    mentions = items * mentions_per_item

    def margin(value: float, part: float, model: KappaModel | None = None) -> float | None:
        if mentions * part < 1:
            return None
        together = mentions_per_item * max(items_per_cluster * part, 1 if model else part)
        scale = (1 + max(together - 1, 0) * correlation) / (mentions * part)
        low, high = (model.interval if model else wilson)(np.array(value), np.array(scale))
        return float(high - low) / 2

    return Margins(
        round(mentions),
        round(mentions * overlap),
        margin(sensitivity, prevalence),
        margin(specificity, 1 - prevalence),
        margin(kappa, overlap if 0 < prevalence < 1 else 0, KappaModel(np.array([prevalence, 1 - prevalence]))),
    )


def expected_sample(
    population: Sequence[int], sizes: Sequence[int], *, sensitivity: float = 0.8, ppv: float = 0.8
) -> StratifiedSample:
    """The average sample from strata by a system's result: positive, mentioned but not positive, and any others.

    Two thirds of the system's misses are taken to be in the second stratum, up to half of that stratum.

    >>> str(expected_sample([400, 2000, 17_600], [100, 100, 200]).measure("ppv"))
    '0.800 (0.713 to 0.870)'
    """
    units = np.array(population)
    found = units[0] * ppv
    missed = found * (1 / sensitivity - 1)
    mentioned = min(missed * 2 / 3, units[1] / 2)
    unmentioned = min((missed - mentioned) / max(units[2:].sum(), 1), 0.5)
    real = np.array([ppv, mentioned / max(units[1], 1), *[unmentioned] * (len(units) - 2)])
    strata = np.tile(np.arange(len(units)), 2)
    return StratifiedSample(
        confusion_cells(np.repeat([True, False], len(units)), strata == 0),
        strata,
        population=units,
        calls=np.arange(len(units)) == 0,
        copies=np.concatenate([real * sizes, (1 - real) * sizes]),
    )
