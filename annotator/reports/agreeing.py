"""The blind judgments that a reader may see, and the raters' agreement on them."""

from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotator.reports.grouping import Facet, arms_of
from annotator.reports.tabulating import Columns, Evidence, mention_rows, take
from assertion.schema import CODE
from assertion.scoring import agree
from assertion.stats import MISSING, Estimate
from assertion.stats.agreement import Agreement
from assertion.stats.arrays import Bools, Ints, bound, renumber
from assertion.stats.means import mean

# Where the typical pair of raters shares fewer mentions than this, the mean of their kappas is biased.
FEWEST_SHARED = 30
MOST_DAYS, MOST_WEEKS = 14, 26
MOST_CONCEPTS = 40  # the commonest concepts, which get labels of their own when chance agreement is worked out
REJECTED = "(rejected)"  # in place of a concept's code


class Choice(NamedTuple):
    """Agreement on a question's answers or on mentions' concepts. `rows` has the item and span of each rating."""

    agreement: Agreement
    rows: Columns

    def shared(self, *, disputed: bool) -> Ints:
        """One row for each item or mention that has two or more ratings, or, if `disputed`, ratings that differ."""
        rows = np.flatnonzero(self.agreement.labels != MISSING)
        _, first, place, size = np.unique(
            self.agreement.mentions[rows], return_index=True, return_inverse=True, return_counts=True
        )
        labels = self.agreement.labels[rows]
        differ = np.bincount(place, labels != labels[first][place], len(first)) > 0
        return np.asarray(rows[first[differ if disputed else size > 1]])


class Ratings:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.items, self.tasks = evidence, evidence.items, evidence.tables["tasks"]
        item, judgments = self.tasks["item"], evidence.tables["judgments"]
        # For each task: `eligible` if it is outside the pilot and not hidden from the reader; `counted` if blind too.
        self.eligible: Bools = ~(evidence.hidden | self.items["pilot"])[item]
        self.counted: Bools = self.eligible & self.tasks["blind"]
        self.mentions = take(judgments, self.counted[judgments["task"]])
        rater, self.names = Facet.of(self.tasks["rater"])  # raters are numbered by their position in `names`
        rows = mention_rows(evidence.schema, self.mentions, "task")
        self.compared = agree(evidence.schema, rows, item, rater, evidence.clusters[item])
        self.attributes = rows.labelled
        self.aided: Bools = self.per_item(self.tasks["suggested_by"] != "") > 0
        self.arms = arms_of(evidence, self.aided)
        self.shared: Bools = self.per_item(self.counted) > 1  # for each item: two or more raters finished it blind
        # For each task, whether its spans are the rater's own and can be compared with another's.
        self.marking: Bools = self.counted & (self.items["searched"] & self.shared)[item]

    @cached_property
    def choices(self) -> dict[str, Choice]:
        """Each question that has answers; and the concepts, if raters check them or have rejected any mention."""
        item, choices = self.tasks["item"], {}
        for question in self.evidence.schema.questions:
            labels = np.where(self.counted, self.tasks[f"answer {question.name}"], MISSING)
            if (labels != MISSING).any():
                rows = item, self.compared.raters, labels, self.compared.clusters
                choices[question.name] = Choice(Agreement(*rows, n_labels=len(question.values)), {"item": item})
        rejections = take(table := self.evidence.tables["rejections"], self.counted[table["task"]])
        if len(rejections["task"]) or (self.evidence.record.design["asks_concepts"] and self.attributes):
            choices[CODE] = self._concepts(rejections | {"code": np.full(len(rejections["task"]), REJECTED, object)})
        return choices

    def _concepts(self, rejections: Columns) -> Choice:
        rows = {name: np.concatenate([self.mentions[name], column]) for name, column in rejections.items()}
        codes = rows["code"]
        if not self.evidence.record.design["asks_concepts"]:  # raters only kept a mention, or rejected it
            codes = np.where(codes == REJECTED, REJECTED, "")
        label, mention = Facet.of(codes).codes, rows["item"]
        for edge in rows["start"], rows["end"]:
            mention = renumber(mention * bound(edge) + edge)[1]
        # A vocabulary may have thousands of concepts. The rare ones are pooled into two labels, chosen so that two
        # different concepts on one mention still count as a disagreement.
        label = np.argsort(np.argsort(-np.bincount(label), kind="stable"))[label]
        rarest = np.zeros(bound(mention), dtype=np.int64)
        np.maximum.at(rarest, mention, label)
        label = np.where(label < MOST_CONCEPTS, label, MOST_CONCEPTS + (label != rarest[mention]))
        raters, clusters = self.compared.raters[rows["task"]], self.compared.clusters[rows["task"]]
        return Choice(Agreement(mention, raters, label, clusters, n_labels=max(bound(label), 2)), rows)

    def per_item(self, tasks: Bools) -> Ints:
        """How many of these tasks each item has."""
        return np.bincount(self.tasks["item"][tasks], minlength=len(self.items["key"]))

    @property
    def pilot(self) -> int:
        """How many pilot items are left out of agreement."""
        return int((self.items["pilot"] & ~self.evidence.hidden).sum())

    @property
    def exposed(self) -> int:
        """How many tasks are left out since their raters had seen other answers."""
        return int((self.eligible & self.tasks["exposed"] & ~self.tasks["blind"]).sum())

    def agreement(self, attribute: str) -> Agreement:
        return self.compared.attributes[attribute]

    def gave(self, attribute: str, label: int, rater: int | None = None) -> Ints:
        """For each judgment, how many raters gave its mention this label; or whether the one rater did."""
        rows = self.agreement(attribute)
        giving = rows.labels == label
        if rater is not None:
            giving &= self.compared.raters[self.mentions["task"]] == rater
        return np.bincount(rows.mentions[giving], minlength=bound(rows.mentions))[rows.mentions]

    def confused(self, attribute: str, first: int, second: int) -> Bools:
        """The judgments of the mentions to which one rater gave the first label, and another the second."""
        return (self.gave(attribute, first) > (first == second)) & (self.gave(attribute, second) > 0)

    def once(self, attribute: str, judgments: Bools) -> Ints:
        """Of these judgments, one for each mention."""
        firsts = np.unique(self.agreement(attribute).mentions[judgments], return_index=True)[1]
        return np.asarray(np.flatnonzero(judgments)[firsts])

    @cached_property
    def leading(self) -> str:
        """The coefficient to put first."""
        tables = self.agreement(self.attributes[0]).pair_confusions() if self.attributes else {}
        sparse = len(tables) > 3 and np.median([table.sum() for table in tables.values()]) < FEWEST_SHARED
        return "krippendorff_alpha" if sparse else "cohen_kappa"

    def periods(self) -> Facet:
        """For each judgment, the day, week or month in which the last of its item's raters finished it."""
        last = np.zeros(len(self.shared), dtype=np.int64)
        np.maximum.at(last, self.tasks["item"][self.counted], self.tasks["day"][self.counted])
        ordinals, day = renumber(last[self.mentions["item"]])
        length = int(np.ptp(last[self.shared])) if self.shared.any() else 0

        def period(when: date) -> str:
            if length < MOST_DAYS:
                return when.isoformat()
            return f"Week of {when - timedelta(when.weekday())}" if length < 7 * MOST_WEEKS else f"{when:%Y-%m}"

        codes, names = Facet.of([period(date.fromordinal(each)) for each in ordinals.tolist()])
        return Facet(codes[day], names)

    def times(self) -> list[Estimate]:
        """The mean seconds per mention on aided items, and on unaided ones."""
        spent, item = self.tasks["seconds"], self.tasks["item"]
        marked, clusters = np.bincount(self.mentions["task"], minlength=len(spent)), self.evidence.clusters[item]
        sides = (self.counted & (spent > 0) & (self.arms[item] == side) for side in (0, 1))
        return [mean(spent[side], clusters[side], counts=marked[side]) for side in sides]
