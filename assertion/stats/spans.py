"""How well spans match: an algorithm's against the gold's, or one rater's against another's."""

from bisect import bisect_right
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
    first, second, cluster = gold.table(), predicted.table(), codes(clusters, "clusters")
    found, right = _match(first, second, overlapping)
    tally = _tally(first[0], second[0], found, right, cluster, np.zeros_like(cluster), 1)
    tp, fn, fp = tally.counts.tolist()
    precision = proportion(tally, BOTH, BOTH + SECOND).pick(0, "the algorithm found no span")
    recall = proportion(tally, BOTH, BOTH + FIRST).pick(0, "the gold has no span")
    f1 = _f1(tally).pick(0, "neither the gold nor the algorithm has a span")
    return SpanScore(tp, fp, fn, precision, recall, f1, found, right)


class SpanAgreement:
    """Span F1 between raters, matched as in `find_spans`.

    `items`, `raters` and `clusters` have a row for each finished task, be it empty of spans. A span's `owner` is
    the position of its task's row. Two raters are compared on the items that both finished.
    """

    def __init__(
        self, spans: Spans, items: ArrayLike, raters: ArrayLike, clusters: ArrayLike, *, overlapping: bool = False
    ) -> None:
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

        first, second = side(one), side(other)
        self._matches = first[0], second[0], *_match(first, second, overlapping), cluster[one]
        self._raters = bound(rater)
        self._pairs, self._pair = renumber(rater[one] * self._raters + rater[other])

    def f1(self) -> Estimate:
        """Over all pairs of raters together."""
        return _f1(_tally(*self._matches, np.zeros_like(self._pair), 1)).pick(0, NO_SPANS)

    def pairs(self) -> dict[tuple[int, int], Estimate]:
        """For each pair of raters who share an item, the lower code first."""
        scores = _f1(_tally(*self._matches, self._pair, len(self._pairs)))
        return {divmod(pair, self._raters): scores.pick(i, NO_SPANS) for i, pair in enumerate(self._pairs.tolist())}


def _tally(first: Ints, second: Ints, found: Bools, right: Bools, cluster: Ints, subset: Ints, subsets: int) -> Tally:
    owner = np.concatenate([first, second[~right]])
    cell = np.concatenate([~found, np.full(len(owner) - len(first), 2)])
    return tally_cells(cell, 3, cluster[owner], subset[owner], subsets)


def _f1(tally: Tally) -> Estimates:
    return f_score(proportion(tally, np.tile(BOTH, tally.subsets), np.ones(3 * tally.subsets)))


def _match(first: Ints, second: Ints, overlapping: bool) -> tuple[Bools, Bools]:
    """Which spans of each side are matched."""
    owner, start, end = np.concatenate([first, second], axis=1)
    is_second = np.arange(len(owner)) >= first.shape[1]
    # Lay the texts end to end, so that a position alone says which text it is in.
    start, end = start + owner * bound(end), end + owner * bound(end)
    longest = bound(end - start)
    place = start if bound(start) * longest < 2**63 else renumber(start)[1]
    key = place * longest + (end - start)
    order = np.argsort(key, kind="stable")
    twins = np.flatnonzero(np.diff(key[order]) == 0)
    if (is_second[order[twins]] == is_second[order[twins + 1]]).any():
        raise ValueError("the same span is given twice")
    matched = np.zeros(len(owner), dtype=bool)
    matched[order[twins]] = matched[order[twins + 1]] = True
    if overlapping:
        rest = order[~matched[order]]
        matched[rest] = _match_overlaps(start[rest], end[rest], is_second[rest])
    return matched[~is_second], matched[is_second]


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
