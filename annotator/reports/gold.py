"""The gold that a reader may see, and each algorithm's scores on it."""

from functools import cached_property

import numpy as np

from annotator.corpus.models import Split, Stratum
from annotator.reports.derived.kinds import GOLD, answers_name, found_name
from annotator.reports.facets import Facet
from annotator.reports.layers import UNAIDED, Items, Layer
from annotator.reports.options import ALL
from annotator.reports.systems import System
from assertion import ATTRIBUTES
from assertion.papers.negex_repeats import merge_repeated_gold, merge_repeated_predictions
from assertion.stats import MISSING
from assertion.stats.accuracy import Evaluation, stratum_weights
from assertion.stats.arrays import Bools, Floats, Ints, bound, renumber
from assertion.stats.spans import Spans, SpanScore, find_spans

WEIGHTED = "weighted"
GROUPS = ["With a negation phrase", "Without"]


class Gold(Layer):
    """A view is all of it, its unaided items alone, or its stratified sample weighted back to the corpus."""

    def __init__(self, items: Items, part: str) -> None:
        self.items, self.part, self.rows = items, part, items.tables[GOLD.name]
        self.in_part: Bools = (items.test == (part == Split.TEST)) | (part == ALL)
        self.chosen: Bools = items["gold"] & self.in_part & ~items.hidden  # for each item
        item = items.holding(self.rows)
        self.kept = np.flatnonzero(self.chosen[item])
        self.item = item[self.kept]
        self._scores: dict[tuple[str, str], dict[str, Evaluation]] = {}
        self._labels: dict[str, Ints] = {}

    @property
    def aided(self) -> Bools:
        return self.items["suggested"]

    @cached_property
    def sentences(self) -> Ints:
        starts = self["sentence"].astype(np.int64)
        return renumber(self.item * bound(starts) + starts)[1]

    @cached_property
    def group_sizes(self) -> list[int]:
        """How many of its mentions' sentences are in each of the GROUPS."""
        return [len(renumber(self.sentences[self["negating"] == side])[0]) for side in (True, False)]

    @cached_property
    def attributes(self) -> list[str]:
        """Those that the study asks for and that have gold."""
        return [name for name in ATTRIBUTES if name in self.items.study.attributes and (self[name] != MISSING).any()]

    def _merges(self, attribute: str) -> bool:
        return attribute == "status" and self.items.study.merge_repeated_terms

    def labels(self, attribute: str) -> Ints:
        if attribute not in self._labels:
            labels = self[attribute].astype(np.int64)
            if self._merges(attribute):
                labels = merge_repeated_gold(labels, self.sentences, self.facet("term").codes)
            self._labels[attribute] = labels
        return self._labels[attribute]

    def predictions(self, system: System, attribute: str) -> Ints:
        labels = self.items.tables[answers_name(system)][attribute][self.kept].astype(np.int64)
        if self._merges(attribute):
            return merge_repeated_predictions(labels, self.sentences, self.facet("term").codes)
        return labels

    def predicts(self, system: System, attribute: str) -> bool:
        """A run that found nothing has missed everything. It has not declined an attribute."""
        rows = self.items.tables[found_name(system) if system.imported else answers_name(system)]
        return not len(rows) or bool((rows[attribute] != MISSING).any())

    @cached_property
    def strata(self) -> list[Stratum]:
        """Those of a stratified sample."""
        strata = list(self.items.study.strata.order_by("pk"))
        return strata if len(strata) > 1 else []

    @cached_property
    def weights(self) -> Floats | None:
        """Each mention's, and 0 outside the sample. None unless every stratum of a stratified sample has gold."""
        stratum = np.full(len(self.chosen), len(self.strata))
        for index, each in enumerate(self.strata):
            stratum[self.items["stratum"] == each.pk] = index
        sampled = np.bincount(stratum[self.chosen], minlength=len(self.strata) + 1)
        if not self.strata or not sampled[:-1].all():
            return None
        population = [*(each.population for each in self.strata), 0]
        return stratum_weights(stratum[self.item], population=population, sampled=sampled)

    @cached_property
    def views(self) -> dict[str, Bools]:
        """Each view's mentions."""
        views = {ALL: np.ones(len(self.kept), dtype=bool)}
        if self.aided[self.chosen].any():
            views[UNAIDED] = ~self.aided[self.item]
        if self.weights is not None:
            views[WEIGHTED] = self.weights > 0
        return views

    def scores(self, system: System, attribute: str) -> dict[str, Evaluation]:
        """By view."""
        if (system.name, attribute) not in self._scores:
            rows = self.labels(attribute), self.predictions(system, attribute), self.clusters
            n_labels, predicts = len(ATTRIBUTES[attribute]), self.predicts(system, attribute)
            scores = {ALL: Evaluation(*rows, n_labels=n_labels, predicts=predicts)}
            if UNAIDED in self.views:
                scores[UNAIDED] = scores[ALL].where(self.views[UNAIDED])
            if self.weights is not None:
                weights = np.where(self.views[WEIGHTED], self.weights, 1)
                weighted = Evaluation(*rows, n_labels=n_labels, predicts=predicts, weights=weights)
                scores[WEIGHTED] = weighted.where(self.views[WEIGHTED])
            self._scores[system.name, attribute] = scores
        return self._scores[system.name, attribute]

    def by_arm(self, system: System, attribute: str) -> list[Evaluation]:
        """Its scores on the aided items, and on those drawn to be unaided."""
        scores, arms = self.scores(system, attribute)[ALL], self.arms[self.item]
        parts = scores.by(arms)
        return [parts.get(side) or scores.where(arms == side) for side in (0, 1)]

    def facet(self, by: str) -> Facet:
        return Facet((~self["negating"]).astype(np.int64), GROUPS) if by == "group" else super().facet(by)

    def phrases(self, system: System) -> Facet:
        """The words of the cue that gave each mention its status."""
        codes, names = self.items.tables[answers_name(system)].words("phrase")
        return Facet(codes[self.kept], [name or "(no cue)" for name in names])

    def spans(self, system: System, view: str) -> tuple[Spans, Spans]:
        """The gold's spans and those that the algorithm finds by itself, each owned by its item's position."""
        searched = self.chosen & self.items["searched"] & ~(self.aided & (view == UNAIDED))
        found = self.items.tables[found_name(system)]
        owner = self.items.holding(found)
        ours, theirs = searched[self.item], searched[owner]
        return (
            Spans(self.item[ours], self["start"][ours], self["end"][ours]),
            Spans(owner[theirs], found["start"][theirs], found["end"][theirs]),
        )

    def finding(self, system: System, view: str, *, overlapping: bool) -> SpanScore:
        return find_spans(*self.spans(system, view), self.items.clusters, overlapping=overlapping)
