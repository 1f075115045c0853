"""What an edit to a rule set does on the development part."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from annotator.audit.recording import audit
from annotator.studies.access import Access
from annotator.workbench.bench import Place, TermEdits, bench_for
from annotator.workbench.quoting import Example, example
from annotator.workbench.versioning import rules_named, vocabulary_of
from assertion import ATTRIBUTES
from assertion.rules import RuleSet
from assertion.stats import MISSING, Estimate
from assertion.stats.accuracy import Evaluation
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

_parse = lru_cache(2)(RuleSet.parse)  # paging through a list sends the same text again


class RuleComparison:
    """The rules of the algorithm named `base`, against the edited `source`."""

    def __init__(self, access: Access, base: str, source: str) -> None:
        self.access, self.before = access, rules_named(access, base)
        self.after = self.before if source == self.before.source else _parse(source)
        self.bench = bench_for(access)
        self.sides = self.before, self.after
        vocabulary = vocabulary_of(access.study)
        self.terms = [TermEdits.of(rules, vocabulary) for rules in self.sides]

    @cached_property
    def lists(self) -> dict[str, list[Place]]:
        """A mention with one label fixed and another broken is in both lists."""
        bench = self.bench
        # Where rules don't predict an attribute, a reader takes it to be the ordinary value.
        was_wrong, is_wrong = (
            (bench.gold != MISSING) & (bench.gold != bench.labels(rules).clip(min=0)) for rules in self.sides
        )
        old, new = map(bench.found, self.terms) if self.terms[0] != self.terms[1] else (set(), set())

        def places(chosen: Bools) -> list[Place]:
            return [bench.places[row] for row in np.flatnonzero(chosen.any(axis=1))]

        return {
            "broken": places(is_wrong & ~was_wrong),
            "fixed": places(was_wrong & ~is_wrong),
            "found": sorted(new - old),
            "lost": sorted(old - new),
            "wrong": places(is_wrong & (bench.labels(self.after) != MISSING)),
        }

    def summary(self) -> dict[str, Any]:
        return {
            "mentions": len(self.bench.places),
            "sampled": self.bench.part.sampled,
            "changed": self.before.fingerprint != self.after.fingerprint,
            "counts": {name: len(places) for name, places in self.lists.items()},
            "scores": self._scores(),
            "concepts": self._concepts(),
        }

    def _scores(self) -> list[dict[str, Any]]:
        """For each label that the gold or the rules give."""
        bench, rows = self.bench, []
        for column, (attribute, values) in enumerate(ATTRIBUTES.items()):
            if attribute not in self.before.attributes + self.after.attributes:
                continue
            before, after = (
                Evaluation(bench.gold[:, column], bench.labels(rules)[:, column], bench.clusters, n_labels=len(values))
                for rules in self.sides
            )
            for code, value in enumerate(values):
                if any(before.counts(code)[:3] + after.counts(code)[:3]):
                    pairs = {name: _pair(before.measure(name, code), after.measure(name, code)) for name in MEASURES}
                    rows.append({"attribute": attribute, "label": value, **pairs})
        return rows

    def _concepts(self) -> dict[str, Any] | None:
        if not self.bench.searched:
            return None
        before, after = map(self.bench.finding, self.terms)
        return {
            "sensitivity": _pair(before.recall, after.recall),
            "ppv": _pair(before.precision, after.precision),
            "f1": _pair(before.f1, after.f1),
        }

    def examples(self, places: list[Place]) -> list[Example]:
        """These places' sentences, on the record: the person can't judge their items blind afterwards."""
        shown = [example(*self.bench.items[item], (start, end), *self.sides) for item, start, end in places]
        if items := sorted({each.item for each in shown}):
            self.access.saw(items, answers=True, runs=True)
            audit(self.access, "viewed sentences in the workbench", f"items {', '.join(map(str, items))}")
        return shown


def _pair(before: Estimate, after: Estimate) -> dict[str, Any]:
    change = None if before.value is None or after.value is None else after.value - before.value
    return {"before": before.to_json(), "after": after.to_json(), "change": change}
