"""What an edit to a rule set does on the development part. The scores are the ones that a report would give."""

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from annotator.adjudication.evidence import StudyRecord, SystemOutput
from annotator.adjudication.gathering import add_layout
from annotator.adjudication.gold import show_items
from annotator.adjudication.systems import System, SystemKind
from annotator.common.garbage import fewer_collections
from annotator.corpus.concept_list import vocabulary_of
from annotator.corpus.engines import labeler
from annotator.reports.scoring import ALL, Gold
from annotator.reports.tabulating import Arrays, Columns, Evidence, output_tables, tabulate
from annotator.studies.access import Access
from annotator.workbench.editing import parse_rules
from annotator.workbench.mending import Fix, MistakeGroup, mistakes_of
from annotator.workbench.quoting import EditedExample, edited_example
from annotator.workbench.sampling import GROUP, SAMPLE, gold_of_part, read_part
from annotator.workbench.versioning import rules_named
from assertion import Labeler, Mention
from assertion.learning.edits import RuledGold
from assertion.rules import RuleSet
from assertion.stats import MISSING, Estimate
from assertion.stats.arrays import Bools

MEASURES = ("sensitivity", "ppv", "f1")
# Each list of sentences that a comparison gives, with its title and meaning.
LISTS = {
    "broken": ("Broken", "A label that was right is now wrong."),
    "fixed": ("Fixed", "A label that was wrong is now right."),
    "found": ("Newly found", "Your terms find these mentions, which were not found before."),
    "lost": ("No longer found", "These mentions were found before your changes to the terms."),
    "wrong": ("Still wrong", "With your rules as they stand, a label differs from the gold."),
}


class Place(NamedTuple):
    item: int  # its position among the items
    start: int
    end: int


class RuleRun(NamedTuple):
    ruled: RuledGold
    system: System
    tables: Arrays


class DevelopmentGold:
    """The development part's gold, kept in memory between edits."""

    def __init__(self, access: Access, rules: RuleSet) -> None:
        self.record = StudyRecord.of(access.study)
        part = read_part(access, most=SAMPLE)
        self.notes, self.sampled = part
        add_layout(access.study, self.notes)
        self.items = [(note, item) for note in self.notes for item in note.items]
        self.tables = tabulate(self.record, self.notes, [])
        self.vocabulary = labeler("baseline", vocabulary_of(access.study)).vocabulary
        self._latest = RuledGold(part.documents(), rules, GROUP)
        # Every edit is compared with the same original, so the original stays in these small caches.
        self.run = lru_cache(4)(self._run)
        self._found: dict[str, list[list[Mention]]] = {}

    def _run(self, rules: RuleSet) -> RuleRun:
        ruled = self._latest = self._latest.under(rules)
        # Most edits leave the terms alone, and finding them costs as much as labelling.
        if not (found := self._found.get(terms := _terms(rules))):
            vocabulary = Labeler(rules=rules, vocabulary=self.vocabulary).vocabulary
            found = [vocabulary.find(note.text) for note in self.notes]
            self._found = {**dict(list(self._found.items())[:1]), terms: found}
        outputs = zip(self.notes, map(SystemOutput, ruled.verdicts, found), strict=True)
        notes = [replace(note, outputs={"": output}) for note, output in outputs]
        system = System("", SystemKind.RULES, rules.fingerprint)
        return RuleRun(ruled, system, output_tables(self.record, notes, system))

    def place_of(self, number: int, index: int) -> Place:
        """Of a note's gold mention, by the indices of both."""
        first = sum(len(note.items) for note in self.notes[:number])
        items = enumerate(self.notes[number].items, first)
        return [Place(position, *mention.span) for position, item in items for mention in item.mentions][index]


@lru_cache(2)
def _ready(access: Access, rules: RuleSet, state: object) -> DevelopmentGold:
    """`state` only extends the cache's key."""
    return DevelopmentGold(access, rules)


class RuleComparison:
    """The rules of the algorithm named `base`, against the edited `source`."""

    @fewer_collections()
    def __init__(self, access: Access, base: str, source: str) -> None:
        self.access, before = access, rules_named(access, base)
        self.sides = before, before if source == before.source else parse_rules(source)
        # Every change to an item's gold changes its stamp.
        stamps = tuple(gold_of_part(access).values_list("stamp", flat=True)[: SAMPLE + 1])
        self.ready = _ready(access, before, (access.study.design_version, stamps))
        old, new = map(self.ready.run, self.sides)
        self.systems, self._ruled = (old.system, new.system), new.ruled
        self.gold = Gold(Evidence(self.ready.record, self.ready.tables | old.tables | new.tables), ALL)
        predicted = {*self.sides[0].attributes, *self.sides[1].attributes}
        self.attributes = [each for each in self.gold.schema.attributes if each.name in predicted]

    @cached_property
    def lists(self) -> dict[str, list[Place]]:
        """A mention with one label fixed and another broken is in both lists."""
        broken, fixed, wrong = (np.zeros(len(self.gold), dtype=bool) for _ in range(3))
        for attribute in self.attributes:
            old, new = (self.gold.scored(system).attributes[attribute.name] for system in self.systems)
            # Rules that don't label an attribute count as giving its default, so a new cue gets no undue credit.
            ordinary = attribute.values.index(attribute.default) if attribute.default else MISSING
            was_wrong, is_wrong = (
                side.scored & (side.gold != np.where(side.predicted == MISSING, ordinary, side.predicted))
                for side in (old, new)
            )
            broken |= is_wrong & ~was_wrong
            fixed |= was_wrong & ~is_wrong
            wrong |= is_wrong & (new.predicted != MISSING)
        differ = _terms(self.sides[0]) != _terms(self.sides[1])
        before, after = (set(_places(self.gold.evidence.found(system)) if differ else ()) for system in self.systems)
        return {
            "broken": _places(self.gold.mentions, broken),
            "fixed": _places(self.gold.mentions, fixed),
            "found": sorted(after - before),
            "lost": sorted(before - after),
            "wrong": _places(self.gold.mentions, wrong),
        }

    def summary(self) -> dict[str, Any]:
        return {
            "mentions": len(self.gold),
            "sampled": self.ready.sampled,
            "changed": self.systems[0] != self.systems[1],
            "counts": {name: len(places) for name, places in self.lists.items()},
            "scores": self._scores(),
            "concepts": self._concepts(),
        }

    def _scores(self) -> list[dict[str, Any]]:
        """For each label that the gold or the rules give."""
        rows = []
        for attribute in self.attributes:
            before, after = (self.gold.scored(system).attributes[attribute.name] for system in self.systems)
            for code, value in enumerate(attribute.values):
                if any(before.counts(code)[:3] + after.counts(code)[:3]):
                    pairs = {name: _pair(before.measure(name, code), after.measure(name, code)) for name in MEASURES}
                    rows.append({"attribute": attribute.name, "label": value, **pairs})
        return rows

    def _concepts(self) -> dict[str, Any] | None:
        if not self.gold.items["searched"].any():
            return None
        before, after = (self.gold.found(system, ALL).finding() for system in self.systems)
        return {
            "sensitivity": _pair(before.recall, after.recall),
            "ppv": _pair(before.precision, after.precision),
            "f1": _pair(before.f1, after.f1),
        }

    @property
    def mistakes(self) -> list[MistakeGroup]:
        """Those of the edited rules, the commonest first."""
        return mistakes_of(self._ruled).kinds

    @fewer_collections()
    def explain(self, mistake: int) -> tuple[Fix | None, list[EditedExample]]:
        """The best fix for one of `mistakes`, and a few of its sentences."""
        fix, places = mistakes_of(self._ruled).explain(mistake)
        return fix, self.examples([self.ready.place_of(*place) for place in places], self.mistakes[mistake].attribute)

    def examples(self, places: list[Place], attribute: str | None = None) -> list[EditedExample]:
        """The sentences at these places. They are recorded as seen, so the person can't rate them blind later."""
        examples = [
            edited_example(*self.ready.items[item], (start, end), *self.sides, attribute) for item, start, end in places
        ]
        shown = show_items(
            self.access, (each.item for each in examples), "viewed sentences in the workbench", runs=True
        )
        return [each for each in examples if each.item in shown]


def _terms(rules: RuleSet) -> str:
    """Equal for rule sets that find the same spans."""
    return repr((rules.added_terms, rules.removed_terms))


def _places(mentions: Columns, chosen: Bools | slice = slice(None)) -> list[Place]:
    return list(map(Place, *(mentions[name][chosen].tolist() for name in Place._fields)))


def _pair(before: Estimate, after: Estimate) -> dict[str, Any]:
    change = None if before.value is None or after.value is None else after.value - before.value
    return {"before": before.to_json(), "after": after.to_json(), "change": change}
