from collections import Counter
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.assignment.dealing import Dealer, Slot, choose_overlap, choose_unaided, draw

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def slots_of(count):
    return [
        Slot(n, f"n{n}", 0, n % 2, "test" if n % 7 < 2 else "development", False, False, False, draw(1, "lot", "n", n))
        for n in range(count)
    ]


def deal(slots, team, **options):
    dealer = Dealer(team, slots, **options)
    dealer.fill()
    dealer.level()
    loads = Counter(rater for slot in slots for rater in slot.raters)
    pairs = Counter(pair for slot in slots for pair in combinations(sorted(slot.raters), 2))
    return [loads[rater] for rater in team], [pairs[pair] for pair in combinations(team, 2)]


@quick
@given(st.integers(1, 300), st.integers(2, 8), st.floats(0, 1))
def test_an_overlap_is_exact_and_even_between_raters_and_pairs(count, raters, share):
    slots, team = slots_of(count), list(range(raters))
    choose_overlap(slots, team, share)
    loads, pairs = deal(slots, team)
    assert all(len(set(slot.raters)) == len(slot.raters) in (1, 2) for slot in slots)
    assert abs(sum(pairs) - count * share) <= 0.5
    assert max(loads) - min(loads) <= 1
    assert max(pairs) - min(pairs) <= 2


@quick
@given(st.integers(1, 200), st.integers(2, 8), st.data())
def test_k_raters_an_item_is_exact_and_even(count, raters, data):
    slots, team, k = slots_of(count), list(range(raters)), data.draw(st.integers(1, raters))
    for slot in slots:
        slot.wanted = k
    loads, pairs = deal(slots, team)
    assert all(len(set(slot.raters)) == k for slot in slots)
    assert max(loads) - min(loads) <= 1
    assert max(pairs) - min(pairs) <= 3


@quick
@given(st.integers(1, 400), st.floats(0, 1), st.floats(0, 1))
def test_the_unaided_share_is_even_across_overlap_stratum_and_split(count, overlap, share):
    slots, team = slots_of(count), [0, 1, 2]
    choose_overlap(slots, team, overlap)
    deal(slots, team)
    choose_unaided(slots, share, seed=1)
    assert abs(sum(slot.unaided for slot in slots) - count * share) <= 0.5
    sizes = Counter((len(slot.raters), slot.stratum, slot.split) for slot in slots)
    unaided = Counter((len(slot.raters), slot.stratum, slot.split) for slot in slots if slot.unaided)
    assert all(abs(unaided[cell] - size * share) <= 1 for cell, size in sizes.items())
