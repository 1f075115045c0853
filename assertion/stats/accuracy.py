"""One attribute of an algorithm's labels, scored against the gold."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from assertion.stats.arrays import MISSING, Bools, Ints, codes, label_codes, renumber
from assertion.stats.clustering import Estimates, f_score, proportion
from assertion.stats.estimate import Estimate
from assertion.stats.tally import tally_cells

MEASURES = ("sensitivity", "specificity", "ppv", "npv", "f1")
INVENTED = -2  # in place of a gold label: the algorithm has a mention that the gold lacks
NOT_PREDICTED = "the algorithm does not predict this attribute"
NO_GOLD = "no gold mention has this attribute"
UNDEFINED = {
    "sensitivity": "no gold mention has this label",
    "specificity": "no gold mention has another label",
    "ppv": "the algorithm never gave this label",
    "npv": "the algorithm gave this label to every mention",
    "f1": "neither the gold nor the algorithm has this label",
}


class Counts(NamedTuple):
    tp: int
    fp: int
    fn: int
    tn: int


def confusion_masks(gold: Ints, predicted: Ints, label: int | None) -> tuple[Bools, Bools, Bools, Bools]:
    """Which entries are TP, FP, FN and TN for one label against the rest. With None, any right label is a TP.

    An invented mention is never a true negative, or inventing would raise the other labels' specificity.
    """
    genuine = gold != INVENTED
    if label is None:
        return genuine & (gold == predicted), ~genuine, genuine & (gold != predicted), np.zeros_like(genuine)
    real, called = gold == label, predicted == label
    return real & called, ~real & called, real & ~called, genuine & ~real & ~called


class _Confusions:
    """The confusion tables of all the subsets of a breakdown. Each measure is worked out once for all of them."""

    def __init__(self, rows: "Evaluation", subset: Ints, subsets: int, keep: Bools) -> None:
        n_labels = rows.n_labels
        # The last row of a table is for invented mentions, and the last column for those with no prediction.
        side = n_labels + 1
        shape = (subsets, side, side)
        gold, predicted = (np.where(labels < 0, n_labels, labels)[keep] for labels in (rows.gold, rows.predicted))
        self.tally = tally_cells(gold * side + predicted, side**2, rows.clusters[keep], subset, subsets)
        self.confusion: Ints = self.tally.counts.reshape(shape)
        kinds: Ints = np.indices(shape).reshape(3, -1)
        self.gold: Ints = np.where(kinds[1] == n_labels, INVENTED, kinds[1])
        self.predicted: Ints = kinds[2]
        self.known: dict[tuple[str, int | None], Estimates] = {}

    def estimates(self, measure: str, label: int | None) -> Estimates:
        if (measure, label) not in self.known:
            tp, fp, fn, tn = confusion_masks(self.gold, self.predicted, label)
            hit, counted = {
                "sensitivity": (tp, tp | fn),
                "specificity": (tn, tn | fp),
                "ppv": (tp, tp | fp),
                "npv": (tn, tn | fn),
                "f1": (tp, tp | fp | fn),
                "accuracy": (tp | tn, tp | fp | fn | tn),
                "share": (tp | fn, self.gold != INVENTED),
            }[measure]
            result = proportion(self.tally, hit.astype(float), counted.astype(float))
            self.known[measure, label] = f_score(result) if measure == "f1" else result
        return self.known[measure, label]


class Evaluation:
    """Scores from one row a mention: its gold label, its predicted label and its cluster.

    A row whose gold is MISSING is never scored. A MISSING prediction is a miss for the gold's label. A row whose gold
    is INVENTED is a false positive for its predicted label. `predicts` says whether the algorithm predicts this
    attribute at all; by default it does if any row has a prediction. Nothing is computed until it is asked for.

    >>> scores = Evaluation([0, 1, 1, 0], [0, 1, MISSING, 1], clusters=[0, 0, 1, 2], n_labels=2)
    >>> scores.counts(1), scores.measure("ppv", 1).value
    (Counts(tp=1, fp=1, fn=1, tn=1), 0.5)
    """

    def __init__(
        self,
        gold: ArrayLike,
        predicted: ArrayLike,
        clusters: ArrayLike,
        *,
        n_labels: int,
        predicts: bool | None = None,
    ) -> None:
        self.n_labels = n_labels
        self.gold = codes(gold, "gold", least=INVENTED, below=n_labels)
        self.predicted = label_codes(predicted, "predicted", n_labels, self.gold)
        self.clusters = codes(clusters, "clusters", like=self.gold)
        self.predicts = bool((self.predicted != MISSING).any()) if predicts is None else predicts
        self.unmeasured: dict[str, str] = {}  # for each figure that this gold can't give, the reason
        self._within: tuple[Ints, int] | None = None
        self._index = 0

    @property
    def scored(self) -> Bools:
        """Which rows are scored here."""
        labelled: Bools = self.gold != MISSING
        return labelled if self._within is None else labelled & (self._within[0] == self._within[1])

    @cached_property
    def _tables(self) -> _Confusions:
        keep = self.scored
        return _Confusions(self, np.zeros(int(keep.sum()), dtype=np.int64), 1, keep)

    def by(self, subsets: ArrayLike) -> dict[int, Self]:
        """A breakdown in one pass: an evaluation for each code that has scored rows. MISSING rows are left out."""
        given = codes(subsets, "subsets", like=self.gold, least=MISSING)
        given = np.where(self.scored, given, MISSING)
        keep = given != MISSING
        names, subset = renumber(given[keep])
        tables = _Confusions(self, subset, len(names), keep)
        parts = {name: self._copy() for name in names.tolist()}
        for index, (name, part) in enumerate(parts.items()):
            part._tables, part._index, part._within = tables, index, (given, name)
        return parts

    def where(self, chosen: ArrayLike) -> Self:
        """The evaluation of the rows for which `chosen` is true, be there any or none."""
        keep = codes(chosen, "chosen", like=self.gold, below=2).astype(bool)
        return self._with(self.scored & keep, self.predicted, self.predicts)

    def without(self, names: Iterable[str], reason: str) -> Self:
        """A copy in which these figures are undefined: any of MEASURES, "accuracy" and "share"."""
        other = copy(self)
        other.unmeasured = dict.fromkeys(names, reason) | self.unmeasured
        return other

    @cached_property
    def majority(self) -> int:
        """The commonest gold label among all the rows that this evaluation was made from."""
        return int(np.bincount(self.gold[self.gold >= 0], minlength=self.n_labels).argmax())

    def baseline(self) -> Self:
        """The evaluation of always answering `majority`, on the gold's mentions."""
        return self._with(self.scored & (self.gold != INVENTED), np.full_like(self.gold, self.majority), True)

    def _with(self, keep: Bools, predicted: Ints, predicts: bool) -> Self:
        other = self._copy()
        other.predicted, other.predicts, other._within = predicted, predicts, (keep.astype(np.int64), 1)
        return other

    def _copy(self) -> Self:
        """A copy without the cached tables, for scoring other rows."""
        other = copy(self)
        vars(other).pop("_tables", None)
        other._index = 0
        return other

    @property
    def confusion(self) -> Ints:
        """Counts, with a row for each gold label, and a column for each predicted label and then one for none."""
        return np.asarray(self._tables.confusion[self._index, :-1])

    @property
    def invented(self) -> Ints:
        """For each predicted label, how many mentions the gold lacks."""
        return np.asarray(self._tables.confusion[self._index, -1, :-1])

    @property
    def n(self) -> int:
        """How many gold mentions are scored."""
        return int(self.confusion.sum())

    @property
    def missing(self) -> int:
        """How many gold mentions have no prediction."""
        return int(self.confusion[:, -1].sum())

    def counts(self, label: int) -> Counts:
        """One label against the rest."""
        table = self.confusion
        tp, real, called = int(table[label, label]), int(table[label].sum()), int(table[:, label].sum())
        return Counts(tp, called - tp + int(self.invented[label]), real - tp, self.n - real - called + tp)

    def rows(self, cell: str, label: int | None = None) -> Bools:
        """The rows behind a count: one of `Counts`, or all that are "right" or "wrong", about `label` if given."""
        tp, fp, fn, tn = confusion_masks(self.gold, self.predicted, label)
        return self.scored & {"tp": tp, "fp": fp, "fn": fn, "tn": tn, "right": tp | tn, "wrong": fp | fn}[cell]

    def measure(self, name: str, label: int) -> Estimate:
        """One of MEASURES, for one label against the rest. Recall is sensitivity, and precision is PPV."""
        return self._score(name, label, UNDEFINED[name])

    def accuracy(self, label: int | None = None) -> Estimate:
        """The share of mentions that are labelled right, or right as to whether they have `label`."""
        return self._score("accuracy", label, NO_GOLD)

    def share(self, label: int) -> Estimate:
        """The share of the gold that has this label."""
        return self._measured("share", label, NO_GOLD)

    def _score(self, name: str, label: int | None, why_undefined: str) -> Estimate:
        if not self.n and not self.invented.any():
            return Estimate.undefined(self.unmeasured.get(name, NO_GOLD))
        if not self.predicts:
            return Estimate.undefined(NOT_PREDICTED)
        return self._measured(name, label, why_undefined)

    def _measured(self, name: str, label: int | None, why_undefined: str) -> Estimate:
        if name in self.unmeasured:
            return Estimate.undefined(self.unmeasured[name])
        return self._estimate(name, label, why_undefined)

    def _estimate(self, name: str, label: int | None, why_undefined: str) -> Estimate:
        return self._tables.estimates(name, label).pick(self._index, why_undefined)

    def frequent_errors(self, terms: ArrayLike, label: int, *, at_least: int = 10) -> dict[int, Counts]:
        """The counts of each term that occurs `at_least` times, those with the most errors first."""
        given = np.where(self.scored, codes(terms, "terms", like=self.gold, least=MISSING), MISSING)
        _, term = renumber(given + 1)
        frequent = self.by(np.where(np.bincount(term)[term] >= at_least, given, MISSING))
        counts = {name: part.counts(label) for name, part in frequent.items()}
        return dict(sorted(counts.items(), key=lambda row: (-row[1].fp - row[1].fn, -sum(row[1]))))
