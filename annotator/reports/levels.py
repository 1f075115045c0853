"""A system's scores on one concept or one answer: by mention, note or patient."""

from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from annotator.adjudication.evidence import BLANK
from annotator.adjudication.systems import System
from annotator.assignment.stratifying import BY_RESULT, SampleUnit
from annotator.reports.covering import Coverage, Drawn
from annotator.reports.grouping import Facet
from annotator.reports.scoring import ALL, WEIGHTED, Gold
from annotator.reports.tabulating import Columns, mention_rows, take
from annotator.studies.models import Study
from assertion import Schema
from assertion.scoring import ConceptResult, Level, Scores, score
from assertion.scoring.units import (
    ConceptMentions,
    UnitScores,
    concept_calls,
    on_fixed_mentions,
    score_mentions,
    score_units,
)
from assertion.stats import MISSING
from assertion.stats.accuracy import MEASURES, Evaluation
from assertion.stats.arrays import Bools, Ints

NOT_ASKED = "raters were not asked for it in any item that has gold"
UNWEIGHTED = "the sample needs its weights, and they can't be used here"
HALF_RATED = "the sample is not fully rated, so its notes with nothing to rate would count for too much"


class Target(NamedTuple):
    """What a mention, note or patient can be positive for: a concept, or one answer to a question."""

    key: str  # a concept's code, or QUESTION=ANSWER
    name: str
    question: str = ""
    answer: str = ""

    def counted_by(self, level: Level) -> Level:
        """The level at which this is counted. A question is about a whole note, so it is never counted by mention."""
        return Level.NOTE if self.question and level == Level.MENTION else level


class TargetScores(NamedTuple):
    views: dict[str, Evaluation]  # the first is the headline
    items: Ints  # for each row, one of its items
    not_judged: int
    matched_rows: Ints | None = None  # by mention: each row's place in `Levels.matched`


class _Mentions:
    """The gold's or a system's mentions, indexed by concept."""

    def __init__(self, table: Columns) -> None:
        self.table, (self._numbers, names) = table, Facet.of(table["code"])
        self.codes = {name: number for number, name in enumerate(names)}

    def of(self, code: str, taking_part: Bools | bool = True) -> ConceptMentions:
        rows = np.flatnonzero((self._numbers == self.codes.get(code, MISSING)) & taking_part)
        return ConceptMentions(rows, self.table["positive"][rows])


class Levels:
    """Scores by concept and by answer, on one part of the gold."""

    def __init__(self, gold: Gold) -> None:
        self.gold, self.evidence, self.record = gold, gold.evidence, gold.evidence.record
        self.scores, self.matched = cache(self._scores), cache(self._matched)
        self.prevalence, self.coverage = cache(self._prevalence), cache(self._coverage)
        self._said = cache(self._said_by)

    @cached_property
    def answers(self) -> list[Target]:
        """Every possible answer to each question that has gold."""
        return [
            Target(f"{question.name}={value}", f"{question.name}: {value}", question.name, value)
            for question in self.record.schema.questions
            if (self.gold.items[f"answer {question.name}"][self.gold.chosen] != MISSING).any()
            for value in question.values
        ]

    def codes(self, systems: Iterable[System]) -> list[str]:
        """The codes of the concepts that the gold or these systems mention, the commonest in the gold first."""
        ours = Counter(self.gold.mentions["code"].tolist())
        theirs = [code for each in systems if self.end_to_end(each) for code in self._said(each).codes]
        return sorted({*ours, *theirs} - {""}, key=lambda code: (-ours[code], code))

    def end_to_end(self, system: System) -> bool:
        """Imported runs must find the mentions themselves, and so must any algorithm if the study has a term list."""
        return (system.imported or bool(system.vocabulary)) and not self.gold.gold_spans

    def predicts(self, system: System, target: Target) -> bool:
        if target.question:
            return bool((self.evidence.answers(system)[f"answer {target.question}"] != MISSING).any())
        return system.listed or not system.imported

    def silent_notes(self, system: System) -> int:
        """How many notes with gold an imported run says nothing of."""
        return len(np.unique(self.gold.items["note"][self.gold.chosen & self.evidence.answers(system)["silent"]]))

    def uncoded(self, system: System) -> int:
        """How many of an imported run's mentions, in the notes with gold, name no concept."""
        return len(self._said(system).of("").rows) if system.imported else 0

    def paired(
        self, systems: Iterable[System], target: Target, level: Level
    ) -> dict[str, tuple[Evaluation, Evaluation]]:
        """Two systems' scores by view, on the units for which both are judged."""
        first, second = (self.scores(system, target, level).views for system in systems)
        if target.counted_by(level) == Level.MENTION:
            return {view: (first[view], second[view]) for view in first}
        both = first[ALL].scored & second[ALL].scored
        return {view: (first[view].where(both), second[view].where(both)) for view in first}

    def facet(self, of_items: Facet, scores: TargetScores, target: Target, level: Level) -> Facet:
        """Turn each item's group into the group of each row of `scores`."""
        if level != Level.PATIENT:
            return Facet(of_items.codes[scores.items], of_items.names)
        items = self.coverage(target).items
        patients, codes = self.evidence.clusters[items], of_items.codes[items]
        groups = np.full(len(scores.items), MISSING)
        groups[patients] = codes
        groups[patients[groups[patients] != codes]] = len(of_items.names)
        return Facet(groups, [*of_items.names, "(several)"])

    def lacking(self, target: Target) -> Bools:
        """The items that have no gold for this question or concept, since it was not asked for there."""
        items = self.gold.items
        if target.question:
            return np.asarray(self.gold.chosen & (items[f"answer {target.question}"] == MISSING))
        blank = items["state"] == BLANK
        unasked = np.isin(items["rated_under"], self.record.unasked_in(target.key))
        unasked |= np.isin(items["fixed_under"], self.record.unfound_in(target.key))
        if self.record.concepts and target.key not in self.record.concepts:
            unasked |= blank & ~items["searched"]
        return np.asarray((self.gold.chosen | (self.gold.in_part & blank)) & unasked)

    def has_fixed_mentions(self, target: Target) -> bool:
        """Whether some of a concept's gold is from items where raters could not add a mention."""
        with_gold = self.coverage(target).items | (self.gold.chosen & ~self.lacking(target))
        return not target.question and bool((with_gold & ~self.gold.items["searched"]).any())

    def units(self, level: Level) -> Ints:
        """Each item's note or patient."""
        return self.evidence.clusters if level == Level.PATIENT else self.gold.items["note"]

    def drawn(self, target: Target, level: Level) -> Drawn | None:
        return self.coverage(target).drawn if self.sample_holds(target.counted_by(level)) else None

    def sample_holds(self, level: Level) -> bool:
        """Whether the sample can be weighted at this level. A sample of notes, say, gives no estimate for patients."""
        sampled, whole_items = self.record.sampled_unit, self.record.design["unit"] == Study.Unit.DOCUMENT
        if sampled == SampleUnit.ITEM:
            sampled = Level.NOTE if whole_items else Level.MENTION
        if sampled == Level.NOTE and not self.record.grouped:  # each note is a patient of its own
            sampled = Level.PATIENT
        return Level(sampled).holds(level)

    @cached_property
    def _truth(self) -> _Mentions:
        return _Mentions(self.gold.mentions)

    def _coverage(self, target: Target) -> Coverage:
        gold, lacking = self.gold, self.lacking(target)
        if not target.question and not lacking.any():
            return gold.coverage
        # An item with no mention is negative for a concept, but has no answer to a question.
        in_part = gold.in_part & (gold.items["state"] != BLANK) if target.question else gold.in_part
        return Coverage(self.evidence, in_part & ~lacking, gold.chosen & ~lacking)

    def _said_by(self, system: System) -> _Mentions:
        table = self.evidence.found(system) if self.end_to_end(system) else self.evidence.output(system)
        return _Mentions(take(table, (self.gold.chosen | self.gold.coverage.items)[table["item"]]))

    def _matched(self, system: System) -> Scores:
        said, unlabelled = self._said(system).table, Schema()
        return score(
            unlabelled,
            mention_rows(unlabelled, self.gold.mentions),
            mention_rows(unlabelled, said),
            self.evidence.clusters,
            end_to_end=self.end_to_end(system),
            searched=self.gold.items["searched"],
            refuted=said["refuted"],
        )

    def _scores(self, system: System, target: Target, level: Level) -> TargetScores:
        level, predicts, rows = target.counted_by(level), self.predicts(system, target), None
        if target.question:
            real, called = (self._giving(target, side) for side in (self.gold.items, self.evidence.answers(system)))
            scores = self._by_unit(target, level, (real, called, called), predicts)
        else:
            matched = self.matched(system)
            asked, said = ~self.lacking(target), self._said(system)
            taking_part = asked[said.table["item"]] & (self.end_to_end(system) or matched.row_of != MISSING)
            sides = self._truth.of(target.key, asked[self.gold.mentions["item"]]), said.of(target.key, taking_part)
            if level == Level.MENTION:
                scores, rows = score_mentions(matched, *sides, predicts=predicts)
            else:
                scores = self._by_unit(target, level, concept_calls(matched, *sides), predicts)
        if self.has_fixed_mentions(target):
            scores = scores._replace(
                evaluation=on_fixed_mentions(scores.evaluation, end_to_end=self.end_to_end(system))
            )
        if level != Level.MENTION and self.coverage(target).half_rated:
            scores = scores._replace(
                evaluation=scores.evaluation.without(("specificity", "npv", "accuracy"), HALF_RATED)
            )
        return self._in_views(scores, target, level, self._calls(system, target, level))._replace(matched_rows=rows)

    def _prevalence(self, target: Target, level: Level) -> TargetScores:
        """Score the gold against itself, so that the true positives are its positive notes or patients."""
        if target.question:
            real = self._giving(target, self.gold.items)
        else:
            rows, positive = self._truth.of(target.key)
            real = self.gold.mentions["item"][rows[positive]]
        scores = self._by_unit(target, level, (real, real, real), True)
        if self.has_fixed_mentions(target):
            scores = scores._replace(evaluation=on_fixed_mentions(scores.evaluation, end_to_end=False))
        return self._in_views(scores, target, level)

    def _in_views(
        self, scores: UnitScores, target: Target, level: Level, calls: list[bool] | None = None
    ) -> TargetScores:
        views: dict[str, Evaluation] = {}
        if self.lacking(target).any() and not (self.gold.chosen & ~self.lacking(target)).any():
            scores = scores._replace(evaluation=scores.evaluation.without([*MEASURES, "accuracy", "share"], NOT_ASKED))
        if drawn := self.drawn(target, level):
            units = drawn.of_patient if level == Level.PATIENT else drawn.of_item
            views[WEIGHTED] = drawn.weighted(scores.evaluation, units[scores.items], calls)
        raw = scores.evaluation.without(["share"], UNWEIGHTED) if self.record.needs_weights else scores.evaluation
        return TargetScores(views | {ALL: raw}, scores.items, scores.not_judged)

    def _by_unit(self, target: Target, level: Level, calls: tuple[Ints, Ints, Ints], predicts: bool) -> UnitScores:
        has_gold = self.coverage(target).items
        return score_units(self.units(level), self.evidence.clusters, has_gold, *calls, predicts=predicts)

    def _giving(self, target: Target, answers: Columns) -> Ints:
        """The items that have the target's answer."""
        question = next(each for each in self.record.schema.questions if each.name == target.question)
        return np.flatnonzero(answers[f"answer {question.name}"] == question.values.index(target.answer))

    def _calls(self, system: System, target: Target, level: Level) -> list[bool] | None:
        """For each stratum, whether the system calls it positive. None unless its results defined the strata."""
        plan, design = self.record.sampling, self.record.design
        drawn_by = tuple(map(plan.get, ("run", "concept", "unit", "not_positive")))
        same = drawn_by == (system.name, target.key, level, design["not_positive"]) and not self.record.strata_outdated
        if not (same and self.end_to_end(system) and plan.get("run_fingerprint") == system.fingerprint):
            return None
        return [each["name"] == BY_RESULT[ConceptResult.POSITIVE] for each in design["sample"]]
