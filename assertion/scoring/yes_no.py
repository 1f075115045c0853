"""The scores for one yes-or-no claim, such as "the patient has gout", and the units behind each count."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from assertion.records import Mention, Quote
from assertion.scoring.notes import Level, PairedNote, Sampling
from assertion.scoring.systems import label_json
from assertion.stats.accuracy import Counts, Evaluation
from assertion.stats.arrays import MISSING, Bools, Ints, encode
from assertion.stats.estimate import Estimate
from assertion.stats.weighted import WeightedEvaluation


class Evidence(NamedTuple):
    """The mentions in one note that bear on the claim, whether or not they make it positive."""

    note: PairedNote
    gold: list[Mention]
    system: list[Mention | Quote]


class DrawnUnits:
    """The drawn patient, note or item that each note belongs to. A unit counts once its drawn notes all have gold."""

    def __init__(self, sampling: Sampling, notes: Sequence[PairedNote], has_gold: Bools) -> None:
        self.sampling = sampling
        by_patient = sampling.level == Level.PATIENT
        unit = encode(note.group for note in notes)[0] if by_patient else np.arange(len(notes))
        stratum = np.array([MISSING if note.stratum is None else note.stratum for note in notes], dtype=np.int64)
        drawn = stratum != MISSING
        complete = drawn & ~np.isin(unit, unit[drawn & ~has_gold])
        _, first, number = np.unique(unit[complete], return_index=True, return_inverse=True)
        self.strata: Ints = stratum[complete][first]
        self.of_note = np.full(len(notes), MISSING)
        self.of_note[complete] = number
        # A note imported after the draw has no weight of its own, but counts towards its patient's result.
        self.of_patient = np.full(len(notes), MISSING)
        self.of_patient[unit[complete]] = number
        self.of_patient = self.of_patient[unit]


@dataclass(frozen=True, eq=False)
class YesNoScores:
    """One label of `evaluation` against the rest. Its rows are mentions, notes or patients, as `level` says."""

    level: Level
    evaluation: Evaluation  # unweighted; for `paired_test` and `difference`
    label: int
    note_of: Ints  # for each row, one of its notes
    evidence_of: Callable[[int], list[Evidence]]  # for a row
    drawn: DrawnUnits | None = None
    calls: Sequence[bool] | None = None
    not_judged: int = 0  # units that the system calls positive only on mentions that no rater could judge

    @property
    def counts(self) -> Counts:
        """Unweighted, even in a stratified sample."""
        return self.evaluation.counts(self.label)

    def units(self, cell: str, chosen: slice = slice(None)) -> list[list[Evidence]]:
        """The units counted as "tp", "fp", "fn" or "tn", each as the evidence in its notes that have gold."""
        rows = np.flatnonzero(self.evaluation.rows(cell, self.label))[chosen]
        return [self.evidence_of(row) for row in rows.tolist()]

    def unweighted(self, name: str) -> Estimate:
        """One of MEASURES or "prevalence", among the units that have gold, with an interval that respects groups."""
        return self._estimate(self.evaluation, name)

    def measure(self, name: str) -> Estimate:
        """As `unweighted`, but a stratified sample is weighted so that it stands for the corpus."""
        if self.drawn is None:
            return self.unweighted(name)
        if not self.drawn.sampling.level.holds(self.level):
            return Estimate.undefined(f"the sample is not of whole {self.level}s, so it cannot stand for the corpus's")
        return self._estimate(self._weighted, name)

    def _estimate(self, scores: Evaluation, name: str) -> Estimate:
        return scores.share(self.label) if name == "prevalence" else scores.measure(name, self.label)

    @cached_property
    def _weighted(self) -> WeightedEvaluation:
        assert self.drawn
        sampling = self.drawn.sampling
        units = (self.drawn.of_patient if self.level == Level.PATIENT else self.drawn.of_note)[self.note_of]
        calls = self.calls if sampling.level == self.level != Level.MENTION else None
        return WeightedEvaluation(
            self.evaluation, units, self.drawn.strata, population=sampling.population, calls=calls
        )

    def to_json(self) -> dict[str, Any]:
        return label_json(self.evaluation, self.label, self.measure)
