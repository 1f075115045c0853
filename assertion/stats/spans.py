"""How well spans match: an algorithm's against the gold's, or one rater's against another's."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from assertion.stats.arrays import MISSING, Bools, Ints, bound, codes, expand, pairs_within, renumber, runs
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


def partners(gold: Spans, predicted: Spans, *, overlapping: bool = False) -> Ints:
    """For each gold span, the predicted row that it is matched with, or MISSING. A span matches at most one other.

    With `overlapping`, the spans that have no exact match are then paired, as many as can be, with ones that share a
    character. Of the ways to do so, the one that shares the most characters is taken.
    """
    matching = _Matching(gold.table(), predicted.table())
    partner = matching.partners(overlapping)[~matching.is_second]
    return np.where(partner == MISSING, MISSING, partner - len(partner))


def find_spans(gold: Spans, predicted: Spans, clusters: ArrayLike, *, overlapping: bool = False) -> SpanScore:
    """Score concept finding. `clusters[owner]` is each document's or item's cluster.

    Spans are matched as in `partners`. Give only the predicted spans of items that have gold.
    """
    matching, cluster = _Matching(gold.table(), predicted.table()), codes(clusters, "clusters")
    tally = matching.tally(overlapping, cluster, np.zeros_like(cluster), 1)
    tp, fn, fp = tally.counts.tolist()
    precision = proportion(tally, BOTH, BOTH + SECOND).pick(0, "the algorithm found no span")
    recall = proportion(tally, BOTH, BOTH + FIRST).pick(0, "the gold has no span")
    f1 = _f1(tally).pick(0, "neither the gold nor the algorithm has a span")
    matched = matching.partners(overlapping) != MISSING
    return SpanScore(tp, fp, fn, precision, recall, f1, matched[~matching.is_second], matched[matching.is_second])


class SpanAgreement:
    """Span F1 between raters, matched as in `partners`.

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
    """The spans of two sides, the first side's rows first, and each one's partner on the other side."""

    def __init__(self, first: Ints, second: Ints) -> None:
        self.owner, start, end = np.concatenate([first, second], axis=1)
        self.is_second = np.arange(len(start)) >= first.shape[1]
        # Shift each text's offsets past those of the text before, so that all the spans can be sorted together.
        shift = self.owner * bound(end)
        self._start, self._length = start + shift, end - start
        longest = bound(self._length)
        place = self._start if bound(self._start) * longest < 2**63 else renumber(self._start)[1]
        key = place * longest + self._length
        self._order = np.argsort(key, kind="stable")
        # If one side gives a span twice, only one of the two finds a partner.
        twins = np.flatnonzero((np.diff(key[self._order]) == 0) & np.diff(self.is_second[self._order]))
        one, other = self._order[twins], self._order[twins + 1]
        self._exact = np.full(len(start), MISSING)
        self._exact[one], self._exact[other] = other, one

    @cached_property
    def _overlapping(self) -> Ints:
        partner, rest = self._exact.copy(), self._order[self._exact[self._order] == MISSING]
        pairs = _match_overlaps(self._start[rest], self._start[rest] + self._length[rest], self.is_second[rest])
        one, other = rest[pairs]
        partner[one], partner[other] = other, one
        return partner

    def partners(self, overlapping: bool) -> Ints:
        return self._overlapping if overlapping else self._exact

    def tally(self, overlapping: bool, cluster: Ints, subset: Ints, subsets: int) -> Tally:
        """`cluster` and `subset` have an entry for each owner."""
        matched = self.partners(overlapping) != MISSING
        once = ~(matched & self.is_second)  # a matched pair counts once
        owner, cell = self.owner[once], ~matched[once] * (1 + self.is_second[once])
        return tally_cells(cell, 3, cluster[owner], subset[owner], subsets)


def _match_overlaps(start: Ints, end: Ints, side: Bools) -> Ints:
    """The matched pairs, a column each, among spans in order of their starts."""
    apart = np.ones(len(start), dtype=bool)
    apart[1:] = start[1:] >= np.maximum.accumulate(end)[:-1]
    chain = np.cumsum(apart) - 1  # spans that touch, directly or through others
    firsts, sizes = runs(chain)
    seconds = np.bincount(chain[side], minlength=len(firsts))
    mixed = (seconds > 0) & (seconds < sizes)
    couples = firsts[mixed & (sizes == 2)]
    pairs = [np.stack([couples, couples + 1])]
    for first, size in zip(firsts[mixed & (sizes > 2)].tolist(), sizes[mixed & (sizes > 2)].tolist(), strict=True):
        spans = np.arange(first, first + size)
        one, other = spans[~side[spans]], spans[side[spans]]
        shared = (np.minimum.outer(end[one], end[other]) - np.maximum.outer(start[one], start[other])).clip(min=0)
        # One more pair is worth more than all the shared characters together.
        rows, columns = scipy.optimize.linear_sum_assignment(shared + (shared > 0) * shared.sum(), maximize=True)
        pairs.append(np.stack([one[rows], other[columns]])[:, shared[rows, columns] > 0])
    return np.concatenate(pairs, axis=1)
