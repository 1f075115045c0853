from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from assertion.stats.spans import SpanAgreement, Spans, find_spans, partners

spans = st.sets(st.tuples(st.integers(0, 1), st.integers(0, 12), st.integers(1, 5)), max_size=12)


@settings(derandomize=True, deadline=None)
@given(spans, spans)
def test_exact_matches_come_first_and_then_as_many_overlaps_as_can_be(gold, found):
    sides = [Spans(*np.array([(o, s, s + n) for o, s, n in side]).reshape(-1, 3).T) for side in (gold, found)]
    touching = [a == b and s < t + m and t < s + n for a, s, n in gold - found for b, t, m in found - gold]
    matrix = np.array(touching).reshape(len(gold - found), len(found - gold))
    extra = matrix[linear_sum_assignment(matrix, maximize=True)].sum()
    for overlapping, tp in (False, len(gold & found)), (True, len(gold & found) + extra):
        score = find_spans(*sides, [0, 1], overlapping=overlapping)
        assert score[:3] == (tp, len(found) - tp, len(gold) - tp)
        assert score.f1.value == (pytest.approx(2 * tp / (len(gold) + len(found))) if gold or found else None)


def test_raters_are_compared_on_the_items_that_both_finished():
    tasks = {"items": [0, 0, 0, 1], "raters": [5, 3, 8, 5], "clusters": [0, 0, 0, 1]}
    marked = Spans([0, 0, 1, 1, 3], [0, 10, 0, 12, 0], [4, 15, 4, 15, 4])
    raters = SpanAgreement(marked, **tasks)
    assert {pair: f1.value for pair, f1 in raters.pairs().items()} == {(3, 5): 0.5, (3, 8): 0, (5, 8): 0}
    assert raters.f1().value == pytest.approx(2 / 8)
    assert raters.pairs(overlapping=True)[3, 5].value == 1
    nobody = SpanAgreement(Spans([], [], []), [], [], [])
    assert (nobody.f1().value, nobody.pairs()) == (None, {})


few = st.lists(st.tuples(st.integers(0, 9), st.integers(1, 6)).map(lambda s: (s[0], sum(s))), max_size=4, unique=True)


@settings(derandomize=True, deadline=None)
@given(few, few)
def test_of_the_largest_matchings_the_one_that_shares_most_characters_is_taken(gold, found):
    def merit(chosen):
        pairs = [(one, found[row]) for one, row in zip(gold, chosen, strict=True) if row >= 0]
        shared = [min(one[1], other[1]) - max(one[0], other[0]) for one, other in pairs]
        return all(each > 0 for each in shared), sum(one == other for one, other in pairs), len(pairs), sum(shared)

    sides = [Spans([0] * len(side), [s for s, _ in side], [e for _, e in side]) for side in (gold, found)]
    ways = set(permutations([*range(len(found)), *[-1] * len(gold)], len(gold)))
    chosen = tuple(partners(*sides, overlapping=True).tolist())
    assert chosen in ways
    assert merit(chosen) == max(map(merit, ways))
