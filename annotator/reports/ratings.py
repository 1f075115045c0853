"""The blind judgments that a reader may see, and the raters' agreement on them."""

from datetime import date, timedelta
from functools import cached_property

import numpy as np
from django.db.models import BigIntegerField, F
from django.db.models.functions import Cast

from annotator.accounts.models import User
from annotator.reports.derived.kinds import JUDGMENTS, TASKS
from annotator.reports.derived.stamps import integers
from annotator.reports.facets import Facet
from annotator.reports.layers import Items, Layer, positions
from assertion import ATTRIBUTES
from assertion.stats import MISSING, Estimate
from assertion.stats.agreement import Agreement
from assertion.stats.arrays import Bools, Ints, bound, renumber
from assertion.stats.means import mean
from assertion.stats.spans import SpanAgreement, Spans

# Where the typical pair of raters shares fewer mentions than this, the mean of their kappas is biased.
FEWEST_SHARED = 30
MOST_DAYS, MOST_WEEKS = 14, 26


class Ratings(Layer):
    def __init__(self, items: Items) -> None:
        self.items, self.tasks, self.rows = items, items.tables[TASKS.name], items.tables[JUDGMENTS.name]
        self.task_item = items.holding(self.tasks)
        # For each task: whether it is of the study proper and may reach the reader, and whether agreement uses it.
        self.eligible: Bools = ~(items.hidden | items["pilot"])[self.task_item]
        self.counted: Bools = self.eligible & self.tasks["blind"]
        task = positions(self.tasks["task"], self.rows["task"])
        self.kept = np.flatnonzero(np.append(self.counted, False)[task])
        self.task = task[self.kept]
        self.item = self.task_item[self.task]
        self.raters: Ints = self.tasks["rater"][self.task].astype(np.int64)
        self._agreements: dict[str, Agreement] = {}

    @property
    def pilot(self) -> int:
        """How many items are left out as the pilot's."""
        return int((self.items["pilot"] & ~self.items.hidden).sum())

    @property
    def exposed(self) -> int:
        """How many tasks are left out since their raters had seen other answers."""
        return int((self.eligible & self.tasks["exposed"] & ~self.tasks["blind"]).sum())

    @cached_property
    def aided(self) -> Bools:
        return np.bincount(self.task_item[self.tasks["run"] > 0], minlength=len(self.items.rows)) > 0

    @cached_property
    def mentions(self) -> Ints:
        """Alike for the judgments of one span."""
        start, end = self["start"].astype(np.int64), self["end"].astype(np.int64)
        place = renumber(self.item * bound(start) + start)[1]
        return renumber(place * bound(end - start) + end - start)[1]

    @cached_property
    def attributes(self) -> list[str]:
        """Those that the study asks for and that any rater has labelled."""
        return [name for name in ATTRIBUTES if name in self.items.study.attributes and (self[name] != MISSING).any()]

    @cached_property
    def names(self) -> dict[int, str]:
        """The raters, in order of name."""
        users = User.objects.filter(pk__in=np.unique(self.tasks["rater"][self.counted]).tolist())
        return dict(sorted(users.values_list("pk", "username"), key=lambda row: row[1].lower()))

    @cached_property
    def shared(self) -> Bools:
        """For each item, whether two or more raters finished it blind."""
        return np.bincount(self.task_item[self.counted], minlength=len(self.items.rows)) > 1

    def agreement(self, attribute: str) -> Agreement:
        if attribute not in self._agreements:
            rows = self.mentions, self.raters, self[attribute], self.clusters
            self._agreements[attribute] = Agreement(*rows, n_labels=len(ATTRIBUTES[attribute]))
        return self._agreements[attribute]

    @cached_property
    def leading(self) -> str:
        """The coefficient to put first."""
        tables = self.agreement(self.attributes[0]).pair_confusions() if self.attributes else {}
        sparse = len(tables) > 3 and np.median([table.sum() for table in tables.values()]) < FEWEST_SHARED
        return "krippendorff_alpha" if sparse else "cohen_kappa"

    @cached_property
    def marking(self) -> Bools:
        """For each task, whether its spans are the rater's own and can be compared with another's."""
        return np.asarray(self.counted & (self.items["searched"] & self.shared)[self.task_item])

    def span_agreement(self) -> SpanAgreement:
        own, item = self.marking[self.task], self.task_item[self.marking]
        spans = Spans((np.cumsum(self.marking) - 1)[self.task[own]], self["start"][own], self["end"][own])
        return SpanAgreement(spans, item, self.tasks["rater"][self.marking], self.items.clusters[item])

    def facet(self, by: str) -> Facet:
        return self._periods() if by == "period" else super().facet(by)

    def _periods(self) -> Facet:
        """The day, week or month in which the last of an item's raters finished it."""
        last = np.zeros(len(self.items.rows), dtype=np.int64)
        np.maximum.at(last, self.task_item[self.counted], self.tasks["day"][self.counted].astype(np.int64))
        ordinals, day = renumber(last[self.item])
        length = int(np.ptp(last[self.shared])) if self.shared.any() else 0

        def period(when: date) -> str:
            if length < MOST_DAYS:
                return when.isoformat()
            return f"Week of {when - timedelta(when.weekday())}" if length < 7 * MOST_WEEKS else f"{when:%Y-%m}"

        names, codes = np.unique([period(date.fromordinal(each)) for each in ordinals.tolist()], return_inverse=True)
        return Facet(codes[day], names.tolist())

    def times(self) -> list[Estimate]:
        """The seconds that a mention took in each of the `arms`. They are read afresh, since any save adds to them."""
        timed = self.items.study.tasks.filter(seconds__gt=0)
        keys, milliseconds = integers(timed.values_list("pk", Cast(F("seconds") * 1000, BigIntegerField())), 2).T
        spent = np.append(milliseconds / 1000, 0)[positions(keys, self.tasks["task"])]
        marked = np.bincount(self.task, minlength=len(spent))
        clusters, arm = self.items.clusters[self.task_item], self.arms[self.task_item]
        sides = (self.counted & (spent > 0) & (arm == side) for side in (0, 1))
        return [mean(spent[side], clusters[side], counts=marked[side]) for side in sides]
