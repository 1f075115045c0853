"""How well spans match: an algorithm's against the gold's, or one rater's against another's."""

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from assertion.stats.arrays import Bools, Ints, bound, codes, expand, pairs_within, renumber, runs
from assertion.stats.clustering import Estimates, f_score, proportion
from assertion.stats.estimate import Estimate
from assertion.stats.tally import Tally, tally_cells

NO_SPANS = "no span was marked on an item that two raters finished"
# The kinds of a span tally: a matched pair, a span of the first side alone, and one of the second alone.
BOTH, FIRST, SECOND = np.eye(3)


class Spans(NamedTuple):
    """A row a span. `owner` says whose text it is in: a document or an item, or for SpanAgreement a task."""

    owner: ArrayLike
    start: ArrayLike
    end: ArrayLike

    def table(self) -> Ints:
        owner = codes(self.owner, "owner")
        start, end = codes(self.start, "start", like=owner), codes(self.end, "end", like=owner)
        if (end <= start).any():
            raise ValueError("a span must end after it starts")
        return np.stack([owner, start, end])


class SpanScore(NamedTuple):
    """`found` says which gold rows were matched, and `right` which predicted rows."""

    tp: int
    fp: int
    fn: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    found: Bools
    right: Bools


def find_spans(gold: Spans, predicted: Spans, clusters: ArrayLike, *, overlapping: bool = False) -> SpanScore:
    """Score concept finding. `clusters[owner]` is each document's or item's cluster.

    A span matches at most one other. With `overlapping`, the spans that have no exact match are then paired, as
    many as can be, with ones that share a character. Give only the predicted spans of items that have gold.
    """
    matching, cluster = _Matching(gold.table(), predicted.table()), codes(clusters, "clusters")
    tally = matching.tally(overlapping, cluster, np.zeros_like(cluster), 1)
    tp, fn, fp = tally.counts.tolist()
    precision = proportion(tally, BOTH, BOTH + SECOND).pick(0, "the algorithm found no span")
    recall = proportion(tally, BOTH, BOTH + FIRST).pick(0, "the gold has no span")
    f1 = _f1(tally).pick(0, "neither the gold nor the algorithm has a span")
    matched = matching.matched(overlapping)
    return SpanScore(tp, fp, fn, precision, recall, f1, matched[~matching.is_second], matched[matching.is_second])


class SpanAgreement:
    """Span F1 between raters, matched as in `find_spans`.

    `items`, `raters` and `clusters` have a row for each finished task, be it empty of spans. A span's `owner` is
    the position of its task's row. Two raters are compared on the items that both finished.
    """

    def __init__(self, spans: Spans, items: ArrayLike, raters: ArrayLike, clusters: ArrayLike) -> None:
        item = codes(items, "items")
        rater, cluster = codes(raters, "raters", like=item), codes(clusters, "clusters", like=item)
        order = np.lexsort((rater, item))
        one, other = (order[side] for side in pairs_within(item[order]))
        if (rater[one] == rater[other]).any():
            raise ValueError("a rater has two tasks on the same item")

        table = spans.table()
        marked = np.bincount(codes(table[0], "owner", below=len(item)), minlength=len(item))
        by_task = np.argsort(table[0], kind="stable")

        def side(tasks: Ints) -> Ints:
            """The spans of these tasks, each now owned by its comparison."""
            rows = table.take(by_task[expand((np.cumsum(marked) - marked)[tasks], marked[tasks])], axis=1)
            rows[0] = np.repeat(np.arange(len(tasks)), marked[tasks])
            return rows

        self._matching, self._cluster = _Matching(side(one), side(other)), cluster[one]
        self._raters = bound(rater)
        self._pairs, self._pair = renumber(rater[one] * self._raters + rater[other])

    def f1(self, *, overlapping: bool = False) -> Estimate:
        """Over all pairs of raters together."""
        return _f1(self._matching.tally(overlapping, self._cluster, np.zeros_like(self._pair), 1)).pick(0, NO_SPANS)

    def pairs(self, *, overlapping: bool = False) -> dict[tuple[int, int], Estimate]:
        """For each pair of raters who share an item, the lower code first."""
        scores = _f1(self._matching.tally(overlapping, self._cluster, self._pair, len(self._pairs)))
        return {divmod(pair, self._raters): scores.pick(i, NO_SPANS) for i, pair in enumerate(self._pairs.tolist())}


def _f1(tally: Tally) -> Estimates:
    return f_score(proportion(tally, np.tile(BOTH, tally.subsets), np.ones(3 * tally.subsets)))


class _Matching:
    """The spans of two sides, the first side's rows first, and which of them have a partner on the other side."""

    def __init__(self, first: Ints, second: Ints) -> None:
        self.owner, start, end = np.concatenate([first, second], axis=1)
        self.is_second = np.arange(len(start)) >= first.shape[1]
        # Lay the texts end to end, so that a position alone says which text it is in.
        shift = self.owner * bound(end)
        self._start, self._length = start + shift, end - start
        longest = bound(self._length)
        place = self._start if bound(self._start) * longest < 2**63 else renumber(self._start)[1]
        key = place * longest + self._length
        self._order = np.argsort(key, kind="stable")
        twins = np.flatnonzero(np.diff(key[self._order]) == 0)
        one, other = self._order[twins], self._order[twins + 1]
        if (self.is_second[one] == self.is_second[other]).any():
            raise ValueError("the same span is given twice")
        self._exact = np.zeros(len(start), dtype=bool)
        self._exact[one] = self._exact[other] = True

    @cached_property
    def _overlapping(self) -> Bools:
        matched, rest = self._exact.copy(), self._order[~self._exact[self._order]]
        matched[rest] = _match_overlaps(self._start[rest], self._start[rest] + self._length[rest], self.is_second[rest])
        return matched

    def matched(self, overlapping: bool) -> Bools:
        return self._overlapping if overlapping else self._exact

    def tally(self, overlapping: bool, cluster: Ints, subset: Ints, subsets: int) -> Tally:
        """`cluster` and `subset` have an entry for each owner."""
        matched = self.matched(overlapping)
        once = ~(matched & self.is_second)  # a matched pair counts once
        owner, cell = self.owner[once], ~matched[once] * (1 + self.is_second[once])
        return tally_cells(cell, 3, cluster[owner], subset[owner], subsets)


def _match_overlaps(start: Ints, end: Ints, side: Bools) -> Bools:
    """A largest one-to-one matching between the sides, for spans in order of their starts."""
    apart = np.ones(len(start), dtype=bool)
    apart[1:] = start[1:] >= np.maximum.accumulate(end)[:-1]
    firsts, sizes = runs(np.cumsum(apart))
    matched = np.zeros(len(start), dtype=bool)
    couples = firsts[sizes == 2]
    matched[couples] = matched[couples + 1] = side[couples] != side[couples + 1]

    # In a longer chain, the span that ends first loses nothing by taking the partner that ends first.
    spans = expand(firsts[sizes > 2], sizes[sizes > 2])
    spans = spans[np.argsort(end[spans], kind="stable")]
    waiting: tuple[list[int], list[int]] = [], []  # each side's unmatched spans, by their ends
    ends = end.tolist()
    for span, begins, own in zip(spans.tolist(), start[spans].tolist(), side[spans].tolist(), strict=True):
        others = waiting[not own]
        partner = bisect_right(others, begins, key=ends.__getitem__)
        if partner < len(others):
            matched[span] = matched[others.pop(partner)] = True
        else:
            waiting[own].append(span)
    return matched
