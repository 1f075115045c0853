"""An evaluation whose estimates stand for the corpus that a stratified sample was drawn from."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from assertion.stats.accuracy import INVENTED, Evaluation, confusion_masks
from assertion.stats.arrays import MISSING, Floats, codes
from assertion.stats.estimate import Estimate
from assertion.stats.stratified import StratifiedSample


class WeightedEvaluation(Evaluation):
    """`units` gives each row's drawn unit, as a position in `strata`. A row whose unit is MISSING is left out.

    The counts stay raw. `population` and `calls` are passed to `StratifiedSample`, which makes every estimate.

    >>> rows = Evaluation([1, 1], [1, 0], clusters=[0, 1], n_labels=2)
    >>> WeightedEvaluation(rows, units=[0, 1], strata=[0, 1], population=[10, 90]).measure("sensitivity", 1).value
    0.1
    """

    def __init__(
        self,
        rows: Evaluation,
        units: ArrayLike,
        strata: ArrayLike,
        *,
        population: Sequence[int],
        calls: Sequence[bool] | None = None,
    ) -> None:
        self.strata, self.population, self.calls = codes(strata, "strata"), population, calls
        self.units = codes(units, "units", like=rows.gold, least=MISSING, below=len(self.strata))
        gold = np.where(rows.scored & (self.units != MISSING), rows.gold, MISSING)
        super().__init__(gold, rows.predicted, rows.clusters, n_labels=rows.n_labels, predicts=rows.predicts)
        self.unmeasured = rows.unmeasured

    @cached_property
    def majority(self) -> int:
        """The commonest gold label in the corpus."""
        return int(np.argmax([self.share(label).value or 0 for label in range(self.n_labels)]))

    def _copy(self) -> Self:
        other = super()._copy()
        vars(other).pop("_by_unit", None)
        return other

    @cached_property
    def _by_unit(self) -> Floats:
        """Each unit's confusion table, flattened. The last row is for INVENTED, the last column for MISSING."""
        keep, side = self.scored, self.n_labels + 1
        gold, said = (np.where(labels < 0, self.n_labels, labels)[keep] for labels in (self.gold, self.predicted))
        counts = np.bincount((self.units[keep] * side + gold) * side + said, minlength=len(self.strata) * side**2)
        return counts.reshape(-1, side**2).astype(float)

    def _estimate(self, name: str, label: int | None, why_undefined: str) -> Estimate:
        gold, said = np.indices((self.n_labels + 1,) * 2).reshape(2, -1)
        gold = np.where(gold == self.n_labels, INVENTED, gold)
        tp, fp, fn, tn = confusion_masks(gold, said, label)
        calls, none = self.calls, np.zeros_like(tp)
        if name == "share":
            name, fp = "prevalence", fp & (gold != INVENTED)
        elif name == "accuracy":  # right over right and wrong, which is the form of PPV
            name, calls, (tp, fp, fn, tn) = "ppv", None, (tp | tn, fp | fn, none, none)
        counts = self._by_unit @ np.stack([tp, fp, fn, tn], axis=1).astype(float)
        return StratifiedSample(counts, self.strata, population=self.population, calls=calls).measure(name)
