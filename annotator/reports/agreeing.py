"""The blind judgments that a reader may see, and the raters' agreement on them."""

from datetime import date, timedelta
from functools import cached_property

import numpy as np

from annotator.reports.grouping import Facet, arms_of
from annotator.reports.tabulating import Evidence, mention_rows, take
from assertion.scoring import agree
from assertion.stats import Estimate
from assertion.stats.agreement import Agreement
from assertion.stats.arrays import Bools, Ints, bound, renumber
from assertion.stats.means import mean

# Where the typical pair of raters shares fewer mentions than this, the mean of their kappas is biased.
FEWEST_SHARED = 30
MOST_DAYS, MOST_WEEKS = 14, 26


class Ratings:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.items, self.tasks = evidence, evidence.items, evidence.tables["tasks"]
        item, judgments = self.tasks["item"], evidence.tables["judgments"]
        # For each task: whether it is of the study proper and may reach the reader, and whether agreement uses it.
        self.eligible: Bools = ~(evidence.hidden | self.items["pilot"])[item]
        self.counted: Bools = self.eligible & self.tasks["blind"]
        self.mentions = take(judgments, self.counted[judgments["task"]])
        rater, self.names = Facet.of(self.tasks["rater"])  # a rater's number is their place among the names
        rows = mention_rows(evidence.schema, self.mentions, "task")
        self.compared = agree(evidence.schema, rows, item, rater, evidence.clusters[item])
        self.attributes = rows.labelled
        self.aided: Bools = self.per_item(self.tasks["suggested_by"] != "") > 0
        self.arms = arms_of(evidence, self.aided)
        self.shared: Bools = self.per_item(self.counted) > 1  # two or more raters finished it blind
        # For each task, whether its spans are the rater's own and can be compared with another's.
        self.marking: Bools = self.counted & (self.items["searched"] & self.shared)[item]

    def per_item(self, tasks: Bools) -> Ints:
        """How many of these tasks each item has."""
        return np.bincount(self.tasks["item"][tasks], minlength=len(self.items["key"]))

    @property
    def pilot(self) -> int:
        """How many items are left out as the pilot's."""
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
        """The seconds that a mention took in each of the `arms`."""
        spent, item = self.tasks["seconds"], self.tasks["item"]
        marked, clusters = np.bincount(self.mentions["task"], minlength=len(spent)), self.evidence.clusters[item]
        sides = (self.counted & (spent > 0) & (self.arms[item] == side) for side in (0, 1))
        return [mean(spent[side], clusters[side], counts=marked[side]) for side in sides]
