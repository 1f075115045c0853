import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.adjudication.comparing import compare
from annotator.adjudication.policy import combine
from assertion import ATTRIBUTES, Mention
from tests.helpers import note


def answers(*marked):
    return [note("n", each).mentions or [] for each in marked]


@pytest.mark.parametrize(
    ("policy", "marked", "expected"),
    [
        ("adjudicated", ["[gout|absent]"], [("absent", "single")]),
        ("adjudicated", ["[gout|absent]", "[gout|absent]"], [("absent", "agreed")]),
        ("adjudicated", ["gout", "gout"], []),
        ("adjudicated", ["[gout|absent]", "[gout|absent]", "[gout]"], None),
        ("adjudicated", ["[gout]", "gout"], None),
        ("adjudicated", ["[gout|]", "[gout|absent]"], [("absent", "single")]),
        ("majority", ["[gout|absent]", "[gout|absent]", "[gout]"], [("absent", "majority")]),
        ("majority", ["[gout|absent]", "[gout]"], None),
        ("majority", ["[gout|absent]", "[gout]", "[gout|ambiguous]"], None),
        ("majority", ["[gout]", "[gout]", "gout"], [("present", "majority")]),
        ("majority", ["[gout]", "gout", "gout"], []),
        ("majority", ["[gout]", "gout"], None),
        ("majority", ["[bad knee pain]", "bad [knee pain]", "bad [knee pain]"], [("present", "majority")]),
        ("majority", ["[bad knee pain]", "bad [knee pain]", "bad knee [pain]"], None),
        ("ambiguous", ["[gout|absent]", "[gout]"], [("ambiguous", "rule")]),
        ("ambiguous", ["[gout|historical]", "[gout]"], None),
        ("ambiguous", ["[gout]", "gout"], None),
    ],
)
def test_what_each_policy_makes_of_the_answers(policy, marked, expected):
    gold = combine(answers(*marked), ATTRIBUTES, policy)
    assert (gold and [(mention.status, source) for mention, source in gold]) == expected


def test_an_attribute_that_is_not_asked_is_neither_compared_nor_kept():
    [(mention, _)] = combine(answers("[gout|historical]", "[gout]"), ["status"], "adjudicated")
    assert mention.labels() == {"status": "present"}


def test_each_kind_of_difference_is_told_apart():
    points = compare(answers("[a] [b|absent] [c] [d e]", "[a] [b] c d [e]"), ATTRIBUTES)
    assert [(point.difference, point.differing) for point in points] == [
        ("none", []),
        ("label", ["status"]),
        ("marked", []),
        ("bounds", []),
    ]
    assert points[1].agreed == {"temporality": "recent", "experiencer": "patient"}


an_answer = st.dictionaries(st.tuples(st.integers(0, 5), st.integers(1, 3)), st.sampled_from(["present", "absent"]))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(an_answer, min_size=1, max_size=4), st.sampled_from(["adjudicated", "majority", "ambiguous"]))
def test_the_screen_loses_no_mention_and_the_order_of_raters_does_not_matter(drawn, policy):
    given = [[Mention(start, start + size, status) for (start, size), status in each.items()] for each in drawn]
    points = compare(given, ["status"])
    for rater, mentions in enumerate(given):
        assert sorted(m.span for point in points for m in point.sides[rater]) == sorted(m.span for m in mentions)
    assert combine(given, ["status"], policy) == combine(given[::-1], ["status"], policy)
    disputed = any(point.difference != "none" for point in points)
    assert (combine(given, ["status"], "adjudicated") is None) == disputed
