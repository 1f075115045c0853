"""Which notes and patients the gold covers, and which units of a stratified sample."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotator.adjudication.evidence import BLANK
from annotator.adjudication.models import Outcome
from annotator.assignment.stratifying import SampleUnit
from annotator.reports.tabulating import Evidence
from assertion.stats import MISSING
from assertion.stats.accuracy import Evaluation
from assertion.stats.arrays import Bools, Ints, add_by, bound
from assertion.stats.weighted import WeightedEvaluation


class Drawn(NamedTuple):
    """The drawn items, notes or patients that are fully rated.

    An excluded one is among them, with nothing to count: it stands for the others like it that were not drawn.
    """

    of_item: Ints  # each item's drawn unit, as a position in `strata`, or MISSING
    of_patient: Ints  # the same, but a note imported after the draw also counts with its drawn patient
    strata: Ints
    population: list[int]

    def weighted(self, scores: Evaluation, units: Ints, calls: Sequence[bool] | None = None) -> WeightedEvaluation:
        return WeightedEvaluation(scores, units, self.strata, population=self.population, calls=calls)


class Coverage:
    """Which notes have gold. Of the items `in_part`, `scored` marks those with gold for what is being scored.

    A note has gold once none of its items is left to rate or settle. An excluded item holds up nothing.
    """

    def __init__(self, evidence: Evidence, in_part: Bools, scored: Bools) -> None:
        self.evidence, self.note, state = evidence, evidence.items["note"], evidence.items["state"]
        self._blank: Bools = in_part & (state == BLANK)
        self._scored = scored | self._blank
        self._done: Bools = self._scored | (in_part & (state == Outcome.State.EXCLUDED.value))
        self._settled: Bools = ~evidence.notes["unrated"] & ~self._having(~self._done)  # for each note
        self.items: Bools = self._scored & self._settled[self.note]  # the scored items of the notes that have gold
        self.notes: Bools = self._having(self.items)

    def _having(self, items: Bools) -> Bools:
        return np.bincount(self.note[items], minlength=len(self.evidence.notes["key"])) > 0

    def _per_patient(self, notes: Bools) -> Ints:
        """For each note, how many of the given notes its patient has."""
        patient = self.evidence.note_clusters
        return np.asarray(add_by(patient, notes, bound(patient))[patient], dtype=np.int64)

    def patients(self, notes: Bools | None = None) -> int:
        """How many patients have a note with gold, among `notes` if given."""
        return len(np.unique(self.evidence.note_clusters[self.notes if notes is None else self.notes & notes]))

    @property
    def partial_patients(self) -> int:
        """How many patients have gold for some notes, and other notes still to be rated."""
        return self.patients(
            self._per_patient(self._settled & self._having(~self._blank)) < self.evidence.patient_notes
        )

    @property
    def partial_notes(self) -> int:
        """How many notes have gold for only some of their sentences."""
        return int((self._having(self._scored & ~self._blank) & ~self.notes).sum())

    @property
    def blank_notes(self) -> int:
        """How many notes count as negative without being read, since they have no fixed mention."""
        return int((self.notes & ~self._having(~self._blank)).sum())

    @property
    def half_rated(self) -> bool:
        """Whether the drawn notes with nothing to rate count for too much, since others are still to be rated."""
        return self.evidence.record.sample_unfinished and self.blank_notes > 0

    @cached_property
    def drawn(self) -> Drawn | None:
        """None unless the sample needs weights that hold, and every stratum has a unit with all its gold."""
        evidence, sample = self.evidence, self.evidence.record.design["sample"]
        if not evidence.record.needs_weights or evidence.record.sampling.get("outdated") or self.half_rated:
            return None
        number = {each["name"]: position for position, each in enumerate(sample)}
        stratum = np.array([number.get(name, MISSING) for name in evidence.items["stratum"]], dtype=np.int64)
        drawn = stratum != MISSING
        if evidence.record.sampled_unit == SampleUnit.PATIENT:
            whole = self._per_patient(self._settled & self._having(drawn)) >= evidence.drawn_notes
            unit, complete = evidence.clusters, drawn & whole[self.note]
        elif evidence.record.sampled_unit == SampleUnit.NOTE:
            unit, complete = self.note, drawn & self._settled[self.note]
        else:
            unit, complete = np.arange(len(drawn)), drawn & self._done
        units, first = np.unique(unit[complete], return_index=True)
        strata = stratum[complete][first]
        sizes = np.bincount(strata, minlength=len(sample)).tolist()
        with_gold = set(stratum[complete & self._scored].tolist())
        if any(each["population"] and place not in with_gold for place, each in enumerate(sample)):
            return None
        position = np.full(bound(unit), MISSING)
        position[units] = np.arange(len(units))
        # Grouping the notes by another field after the draw can make more units than were counted then.
        population = [max(each["population"], size) for each, size in zip(sample, sizes, strict=True)]
        return Drawn(np.where(complete, position[unit], MISSING), position[unit], strata, population)
