"""One part of the gold, and each system's scores on it. Reports and the workbench both score through this."""

from functools import cached_property

import numpy as np

from annotator.adjudication.models import Outcome
from annotator.adjudication.systems import System, SystemKind
from annotator.corpus.models import Split
from annotator.reports.covering import Coverage
from annotator.reports.grouping import UNAIDED, Facet, arms_of
from annotator.reports.tabulating import NO_CUE, Columns, Evidence, mention_rows, take
from assertion import Schema
from assertion.papers.negex_repeats import merge_repeated_gold, merge_repeated_predictions
from assertion.scoring import Scores, score
from assertion.stats import MISSING
from assertion.stats.accuracy import Evaluation
from assertion.stats.arrays import Bools, Ints, bound, renumber

ALL, WEIGHTED = "all", "weighted"


class Gold:
    """One part of the gold, in up to three views: weighted to the corpus, all of it, and the unaided items alone.

    An imported run is scored end to end, unless `gold_spans` asks for its labels on the gold's spans alone.
    """

    def __init__(self, evidence: Evidence, part: str, *, gold_spans: bool = False) -> None:
        self.evidence, self.schema, self.items, self.gold_spans = evidence, evidence.schema, evidence.items, gold_spans
        self.in_part: Bools = ((evidence.test == (part == Split.TEST)) | (part == ALL)) & ~evidence.hidden
        self._has_gold: Bools = (self.items["state"] == Outcome.State.GOLD.value) & ~evidence.hidden
        self.chosen: Bools = self._has_gold & self.in_part  # for each item
        self.arms = arms_of(evidence, self.items["suggested"])
        self.merges = evidence.record.design["merge_repeated_terms"] and "status" in self.schema.names
        self.mentions = self._chosen(evidence.tables["gold"])
        if self.merges:
            self.mentions["label status"] = merge_repeated_gold(*_repeats(self.mentions))
        self._scores: dict[System, Scores] = {}
        self._views: dict[tuple[System, str], dict[str, Evaluation]] = {}

    def __len__(self) -> int:
        return len(self.mentions["item"])

    def _chosen(self, mentions: Columns) -> Columns:
        return take(mentions, self.chosen[mentions["item"]])

    @cached_property
    def attributes(self) -> list[str]:
        """The attributes that the study asks for and that have gold."""
        return mention_rows(self.schema, self.mentions).labelled

    @cached_property
    def group_sizes(self) -> list[int]:
        """How many sentences with a gold mention have a negation phrase, and how many don't."""
        sentences = _sentences(self.mentions)
        return [len(np.unique(sentences[self.mentions["negating"] == side])) for side in (True, False)]

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.evidence, self.in_part, self.chosen)

    @cached_property
    def views(self) -> dict[str, Bools]:
        """Each view's items. The first is the headline."""
        views = {WEIGHTED: self.chosen & (drawn.of_item != MISSING)} if (drawn := self.coverage.drawn) else {}
        views[ALL] = self.chosen
        if self.items["suggested"][self.chosen].any():
            views[UNAIDED] = self.chosen & ~self.items["suggested"]
        return views

    @property
    def fixed(self) -> int:
        """The number of gold items in which raters could not add a mention."""
        return int((self.chosen & ~self.items["searched"]).sum())

    @property
    def has_unaided(self) -> bool:
        """Whether some of the gold was made with suggestions, and some without."""
        return UNAIDED in self.views and bool(self.views[UNAIDED].any())

    def end_to_end(self, system: System) -> bool:
        return system.imported and not self.gold_spans

    def predicts(self, system: System, attribute: str) -> bool:
        """Whether the system labels this attribute. A run with no mentions counts as one that does, and missed all."""
        if system.imported and not system.listed:  # it only answered questions
            return False
        output = self.evidence.output(system)
        labels = output[f"label {attribute}"][self._has_gold[output["item"]]]
        return not len(labels) or bool((labels != MISSING).any())

    def predicted(self, system: System) -> list[str]:
        """The attributes that have gold and that the system labels."""
        return [name for name in self.attributes if self.predicts(system, name)]

    def output(self, system: System) -> Columns:
        output = self._chosen(self.evidence.output(system))
        # Suggestions are judged as they were on screen.
        if self.merges and system.kind != SystemKind.SUGGESTED:
            output["label status"] = merge_repeated_predictions(*_repeats(output))
        return output

    def scored(self, system: System) -> Scores:
        if system not in self._scores:
            output = self.output(system)
            self._scores[system] = score(
                self.schema,
                mention_rows(self.schema, self.mentions),
                mention_rows(self.schema, output),
                self.evidence.clusters,
                end_to_end=self.end_to_end(system),
                searched=self.items["searched"],
                refuted=output["refuted"],
                predicts=[name for name in self.schema.names if self.predicts(system, name)],
            )
        return self._scores[system]

    def rows(self, system: System) -> Columns:
        """A mention for each row of the system's scores: the gold's, and then the system's that the gold lacks."""
        if not self.end_to_end(system):
            return self.mentions
        output, scored = self.output(system), self.scored(system)
        return {name: scored.per_row(column, output[name]) for name, column in self.mentions.items()}

    def scores(self, system: System, attribute: str) -> dict[str, Evaluation]:
        """The system's scores on an attribute, by view."""
        if (system, attribute) not in self._views:
            scored = self.scored(system)
            whole = scored.attributes[attribute]
            if system.kind == SystemKind.SUGGESTED:  # a span that it didn't suggest can't have anchored a label
                whole = whole.where(scored.partner != MISSING)
            items = scored.per_row(scored.gold.owner, scored.system.owner)
            views: dict[str, Evaluation] = {}
            if drawn := self.coverage.drawn:
                views[WEIGHTED] = drawn.weighted(whole, drawn.of_item[items])
            views[ALL] = whole
            if UNAIDED in self.views:
                views[UNAIDED] = whole.where(self.views[UNAIDED][items])
            self._views[system, attribute] = views
        return self._views[system, attribute]

    def by_arm(self, system: System, attribute: str) -> list[Evaluation]:
        """The system's scores on the aided items, and on those drawn to be unaided."""
        scores, arms = self.scores(system, attribute)[ALL], self.arms[self.rows(system)["item"]]
        parts = scores.by(arms)
        return [parts.get(side) or scores.where(arms == side) for side in (0, 1)]

    def unplaced(self, system: System) -> Columns:
        """An imported run's quotes that are not in their notes."""
        output = self.evidence.output(system)
        return take(output, output["unplaced"] & (self.chosen | self.coverage.items)[output["item"]])

    @cached_property
    def rejected(self) -> Columns:
        """The fixed mentions that the gold turned down."""
        return self._chosen(self.evidence.tables["rejected"])

    def phrases(self, system: System) -> Facet:
        """For each row of the system's scores, the words of the cue that gave the status."""
        scored, phrases = self.scored(system), self.output(system)["phrase"]
        return Facet.of(scored.per_row(np.append(phrases, NO_CUE)[scored.partner], phrases))

    def found(self, system: System, view: str) -> Scores:
        """Score the spans that the system finds by itself, in the items where raters could mark spans."""
        searched, unlabelled = self.views.get(view, self.chosen) & self.items["searched"], Schema()
        ours, theirs = (
            mention_rows(unlabelled, take(table, searched[table["item"]]))
            for table in (self.mentions, self.evidence.found(system))
        )
        return score(unlabelled, ours, theirs, self.evidence.clusters)


def _sentences(mentions: Columns) -> Ints:
    return renumber(mentions["item"] * bound(mentions["sentence"]) + mentions["sentence"])[1]


def _repeats(mentions: Columns) -> tuple[Ints, Ints, Ints]:
    return mentions["label status"], _sentences(mentions), Facet.of(mentions["term"]).codes
