"""Score intervals: the values that lie within 1.96 of their own standard errors from the estimate.

Each takes `scale`, the reciprocal of the effective sample size.
"""

import numpy as np
import scipy

from assertion.stats.arrays import Floats, divide

Z = 1.959963984540054  # the 97.5th percentile of the normal distribution


def t_quantile(df: Floats | float) -> Floats:
    """The 97.5th percentile of Student's t."""
    return np.asarray(scipy.special.stdtrit(df, 0.975))


def wilson(share: Floats, scale: Floats) -> tuple[Floats, Floats]:
    """Wilson's (1927) interval for a proportion."""
    pull = Z**2 * scale
    centre = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return centre - margin, centre + margin


class KappaModel:
    """How kappa varies between samples of two raters who both use the labels in the given `shares`.

    With two labels the variance is Bloch and Kraemer's (1989). It grows quickly with kappa where a label is rare,
    which is why "estimate ± 1.96 standard errors" fails there.
    """

    def __init__(self, shares: Floats) -> None:
        chance = (shares**2).sum(axis=-1)
        self._rare = np.clip(1 - shares.max(axis=-1), 0, 1)
        self._room = divide(1, 1 - chance)
        self._skew = 2 * ((shares**3).sum(axis=-1) - chance**2) * self._room**2

    def variance(self, kappa: Floats) -> Floats:
        """For a sample of one mention. The model covers kappa >= 0; below that, the variance falls to 0 at -1."""
        gap = 1 - np.maximum(kappa, 0)
        taper = 1 - np.minimum(kappa, 0) ** 2
        return np.asarray(np.maximum(gap * (self._room - gap - self._skew * gap**2) * taper, 0))

    def interval(self, kappa: Floats, scale: Floats) -> tuple[Floats, Floats]:
        """Both bounds, by bisection. Where the rarer labels have a share r, kappa can't be below -r / (1 - r)."""
        inside = np.stack([kappa, kappa])
        step = np.stack([-1 - kappa, 1 - kappa])
        pull = Z**2 * scale
        for _ in range(36):
            step = step / 2
            trial = inside + step
            inside = np.where((trial - kappa) ** 2 <= pull * self.variance(trial), trial, inside)
        rare = np.minimum(wilson(self._rare, scale)[1], 0.5)
        return np.maximum(inside[0], -rare / (1 - rare)), inside[1]
